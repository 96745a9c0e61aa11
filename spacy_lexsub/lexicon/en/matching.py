"""Finds the phrasebook's expressions among a sentence's words, inflected and split."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..base import Word
from . import grammar
from .phrasebook import GAP, Entry, Phrasebook

POSSESSIVES = frozenset("my your his her its our their".split())
DETERMINERS = POSSESSIVES | frozenset(
    "a an the this that these those some any no every each all both another".split()
)
# These follow a verb as particles ("give in") or as prepositions ("given in the evening").
TWO_WAY = frozenset("in on over through around round along across about by behind under".split())
PARTICLES = grammar.PARTICLES | TWO_WAY | {"forward", "forth", "together", "ahead"}
_MOTION = frozenset(
    """walk run go come climb drive ride fall jump move swim fly roll slide step head hurry rush
    march crawl sail float wander look""".split()
)
_IN_OBJECTS = (
    DETERMINERS
    | grammar.OBJECT_PRONOUNS
    | frozenset("'s more most other such something anything everything everyone someone".split())
)
_TIMES = frozenset("this next last every today tomorrow yesterday again now soon first".split())
_AUXILIARIES = ("going to", "used to")
_BEFORE_USED_TO = grammar.SUBJECT_PRONOUNS | {"there", "that", "which", "never", "always"}
_LONGEST_GAP = 4
LONGEST = 9  # words from an expression's first to its last


class Facts(NamedTuple):
    """What the dictionary says of a word out of context."""

    # Each way that it can stand in an entry, and the part of speech that this inflects, if any.
    keys: tuple[tuple[str, str], ...]
    # The shares of its uses as each part of speech.
    noun: float
    verb: float
    adjective: float
    finite: bool  # usually a verb in the past tense or the third person
    lemma: str


class Match(NamedTuple):
    members: tuple[int, ...]
    phrase: str
    entry: Entry

    @property
    def is_split(self) -> bool:
        return self.members[-1] - self.members[0] >= len(self.members)


def slots_of(word: str) -> tuple[str, ...]:
    if word in POSSESSIVES:
        return ("one's",)
    if word.endswith(("self", "selves")):
        return ("oneself",)
    return {"an": ("a",), "'": ("'s",)}.get(word, ())


class Matcher:
    def __init__(
        self, words: Sequence[Word], book: Phrasebook, facts_of: Callable[[str], Facts]
    ) -> None:
        self._words, self._book, self._facts_of = words, book, facts_of
        self._texts = [word.text for word in words]
        self._searched = range(0)
        self._by_member: dict[int, list[Match]] = {}

    def holding(self, index: int) -> list[Match]:
        """The expressions that a word is a member of."""
        searched, first = self._searched, max(index - LONGEST + 1, 0)
        if not searched.start <= first <= searched.stop:
            searched, self._by_member = range(first, first), {}
        prefixes = self._book.prefixes
        for start in range(searched.stop, index + 1):
            for key, inflected in self._facts_of(self._texts[start]).keys:
                if key in prefixes:
                    self._extend(key, (start,), (inflected,), start + 1)
        self._searched = range(searched.start, max(searched.stop, index + 1))
        return self._by_member.get(index, [])

    def _extend(
        self, prefix: str, members: tuple[int, ...], inflected: tuple[str, ...], at: int
    ) -> None:
        if at >= len(self._texts) or at - members[0] >= LONGEST:
            return
        book = self._book
        for key, pos, end in self._steps(at):
            phrase = f"{prefix} {key}"
            if phrase in book.entries:
                match = Match((*members, at), phrase, book.entries[phrase])
                if self._agrees(match, (*inflected, pos)) and (kept := self._in_place(match)):
                    for member in kept.members:
                        self._by_member.setdefault(member, []).append(kept)
            if phrase in book.prefixes:
                self._extend(phrase, (*members, at), (*inflected, pos), end)
        if (gapped := f"{prefix} {GAP}") in book.prefixes:
            for end in self._object_ends(at):
                self._extend(gapped, members, inflected, end)

    def _steps(self, at: int) -> list[tuple[str, str, int]]:
        steps = [(key, pos, at + 1) for key, pos in self._facts_of(self._texts[at]).keys]
        if self._texts[at + 1 : at + 2] == ["'s"]:  # "Ana's"
            steps.append(("one's", "", at + 2))
        return steps

    def _object_ends(self, start: int) -> Iterator[int]:
        """Where a short noun phrase, or the start of one, can end."""
        yield start
        for at in range(start, min(start + _LONGEST_GAP, len(self._texts))):
            text = self._texts[at]
            if text in _IN_OBJECTS or text.endswith(("self", "selves")):
                # A determiner after a noun opens another phrase.
                if at > start and text != "'s" and self._texts[at - 1] not in _IN_OBJECTS:
                    return
            elif text in grammar.FUNCTION_WORDS or not text[:1].isalnum():
                return
            if at > start and self._texts[at - 1] not in DETERMINERS and self._is_verb(at):
                return
            yield at + 1

    def _is_verb(self, at: int) -> bool:
        pos = self._words[at].pos
        return pos == "VERB" if pos else self._facts_of(self._texts[at]).verb > 0.9

    def _agrees(self, match: Match, inflected: tuple[str, ...]) -> bool:
        """Only a verb's first word and a noun's head inflect: "by further" is not "by far"."""
        kind, pos, _ = match.entry
        last = len(inflected) - 1
        for i, found in enumerate(inflected):
            verb = found == "VERB" and pos == "VERB" and i == 0
            head = i == last or self._texts[match.members[i + 1]] in grammar.PREPOSITIONS
            noun = found == "NOUN" and head and (pos == "NOUN" or kind == "light")
            if found and not (verb or noun):
                return False
        return True

    def _in_place(self, match: Match) -> Match | None:
        """The match as its neighbours have it read, or None if they rule it out."""
        words, (kind, pos, listed) = self._words, match.entry
        first, last = match.members[0], match.members[-1]
        if kind == "name":
            own = [words[i] for i in match.members if words[i].text not in grammar.FUNCTION_WORDS]
            return match if all(word.capital for word in own) else None
        if pos == "NOUN":
            # "The dog bites" holds no dog bite.
            verbal = words[last].pos == "VERB" and self._facts_of(words[last].text).verb > 0.5
            return None if verbal and not listed else match
        previous = self._texts[first - 1] if first else ""
        if match.phrase in _AUXILIARIES:
            # "I used to swim" has one; "it is used to cut" and "going to town" have none.
            verb = last + 1 < len(words) and self._is_infinitive(last + 1)
            passive = match.phrase == "used to" and previous not in _BEFORE_USED_TO
            return match if verb and not passive else None
        if pos != "VERB":
            # "Kind of odd" is an expression; "this kind of thing" is none.
            nominal = previous in DETERMINERS or previous in ("what", "which", "same")
            return None if pos == "ADV" and nominal and self._texts[last] == "of" else match
        if previous in ("a", "an", "the") or previous in POSSESSIVES - {"her"}:
            # "A step down" is an expression still; "a turn in the road" is none.
            with_object = not DETERMINERS.isdisjoint(self._texts[last + 1 : last + 2])
            if kind != "particle" or match.is_split or self._texts[last] in TWO_WAY or with_object:
                return None
        elif not listed and not self._may_be_verb(first):
            return None
        if kind == "particle" and self._is_preposition(match):
            if match.is_split:
                return None
            return match._replace(entry=Entry("prepositional", pos))
        return match

    def _is_infinitive(self, at: int) -> bool:
        return self._texts[at] in ("be", "have", "do") or self._may_be_verb(at)

    def _may_be_verb(self, at: int) -> bool:
        pos = self._words[at].pos
        return pos in ("VERB", "AUX") or self._facts_of(self._texts[at]).verb > (
            0.6 if pos else 0.1
        )

    def _is_preposition(self, match: Match) -> bool:
        """Whether a verb's particle has an object of its own, as in "walk up the hill"."""
        last = match.members[-1]
        if self._words[last].dep == "prt" or last + 1 == len(self._texts):
            return False
        particle, following = self._texts[last : last + 2]
        if following in _TIMES:
            return False
        determined = following in DETERMINERS or following in grammar.OBJECT_PRONOUNS
        if particle in TWO_WAY:
            facts = self._facts_of(following)
            content = following[:1].isalnum() and following not in grammar.FUNCTION_WORDS
            unknown = not (facts.noun or facts.verb or following.endswith("ly"))
            return determined or (content and (unknown or facts.noun + facts.adjective > 0.3))
        if particle not in ("up", "down", "off", "out"):
            return False
        moving = match.phrase.partition(" ")[0] in _MOTION and match.phrase != "look up"
        return determined and (moving or match.is_split)
