"""Which words allow which frames, from written tables, WordNet and counts in running text."""

from functools import cache
from typing import NamedTuple

from .lists import entries, read_lists
from .usage import Corpus

Words = frozenset[str]

# The kinds of following phrase, and the list that holds the verbs which take each.
_CLAUSES = {
    "infinitive": "infinitive",
    "gerund": "gerund",
    "that": "that",
    "bare": "bare",
    "adjective": "adjective",
    "object infinitive": "object_infinitive",
    "object bare": "object_bare",
    "object that": "object_that",
    "two objects": "two_objects",
}
# Running text vouches for a word in a frame if it was seen there so often, and in this share of
# its uses. Less would let in "assist to the end", where the phrase belongs to no verb.
_SEEN = (3, 0.08)
_SEEN_WITH_NOUN = (2, 0.03)
# These kinds are too often misread for the counts to vouch for anything.
_MISREAD = ("bare", "object bare", "adjective", "two objects", "object that")


class Frame(NamedTuple):
    owners: Words = frozenset()  # the words that it surely belongs to, when it follows them
    takers: Words = frozenset()  # all the words that allow it


def _frame(line: str) -> Frame:
    owners, _, others = line.partition("|")
    return Frame(entries(owners), entries(owners) | entries(others))


class Valency:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._written, self._wordnet = read_lists("frames"), read_lists("frames-wordnet")
        self.frame = cache(self._find_frame)
        self.listed = cache(lambda table, name: entries(self._written[table][name]))
        self.after, self.measures, self.counted_for = (
            {key: entries(words) for key, words in table.items()}
            for table in (
                self._written["after"],
                self._written["measures"],
                self._written["nouns"]["counted_for"],
            )
        )
        nouns, verbs, adjectives = (corpus.of[pos] for pos in ("NOUN", "VERB", "ADJ"))
        objects = Corpus.ANY_OBJECT
        with_object = verbs.seen_with(*objects, times=3, share=0.3)
        self.intransitive = self.listed("verbs", "intransitive") | (
            entries(self._wordnet["intransitive"]) - with_object
        )
        self.transitive = self.listed("verbs", "transitive") | (
            entries(self._wordnet["transitive"]) & verbs.seen_with(*objects, times=5, share=0.6)
        )
        self.with_object = (with_object | self.transitive) - self.intransitive
        self.mass = self.listed("nouns", "mass")
        bare = nouns.seen_with("-no determiner", "-much", times=2, share=0.04)
        counted = nouns.seen_with("-a", times=4, share=0.1)
        self.count = self.listed("nouns", "count") | (counted - bare - self.mass)
        self.uncounted = self.mass | (
            nouns.seen_with("-no determiner", "-much", times=5, share=0.2)
            & nouns.seen_without("-a", uses=15, share=0.03)
        )
        before_nouns = adjectives.seen_with("+noun", times=3, share=0.2)
        self.predicative = self.listed("adjectives", "predicative") | (
            entries(self._wordnet["predicative"]) - before_nouns
        )
        self.graded = frozenset().union(
            *(
                corpus.of[pos].seen_with("-very", "-more", times=1, share=0.02)
                for pos in ("ADJ", "ADV")
            )
        )

    def _find_frame(self, pos: str, kind: str) -> Frame:
        """The frame of a kind of following phrase. "PASSIVE" counts as a part of speech."""
        written = self._written
        if pos == "PASSIVE":  # "linked to" has the frame of "link it to"
            return self.frame("VERB", f"object {kind}")
        if pos == "VERB":
            table, name = "verb", kind
            if kind in _CLAUSES:
                table, name = "clause", _CLAUSES[kind]
            elif kind.startswith("object "):
                table, name = "object", kind.removeprefix("object ")
        else:
            table, name = {"NOUN": "noun", "ADJ": "adjective"}.get(pos, ""), kind
            if kind == "infinitive":
                table, name = "clause", f"{table}_infinitive"
        if name not in written.get(table, ()):
            return Frame()
        owners, takers = _frame(written[table][name])
        if table == "clause":
            # WordNet gives one frame to a whole synset, so "enjoy" has that of "love to".
            refuted = self._corpus.of[pos].seen_without(f"+{kind}", uses=40, share=0.02)
            takers |= entries(self._wordnet.get(name, "")) - refuted
        if kind not in _MISREAD:
            times, share = _SEEN_WITH_NOUN if pos == "NOUN" else _SEEN
            takers |= self._corpus.of[pos].seen_with(f"+{kind}", times=times, share=share)
        return Frame(owners, takers)
