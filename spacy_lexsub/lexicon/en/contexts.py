"""Names the kind of phrase on each side of a word, from the words alone.

The same names are counted in running text and looked up for a target, so their mistakes cancel.
"""

from collections.abc import Sequence

from . import grammar
from .neighbourhood import Neighbourhood

# The prepositions that a word can govern.
GOVERNED = tuple("about against as at by for from in into of on to upon with".split())
OBJECTS = (
    "object",
    "object infinitive",
    "object bare",
    "object that",
    "two objects",
    *(f"object {preposition}" for preposition in GOVERNED),
)
FOLLOWING = (
    *GOVERNED,
    *OBJECTS,
    *("infinitive", "gerund", "bare", "that", "question", "noun", "adjective", "adverb"),
    *("particle", "preposition", "verb", "conjunction", "end", "other"),
)
PRECEDING = (
    *("a", "the", "possessive", "many", "much", "no determiner", "very", "more", "be", "have"),
    *("to", "modal", "subject", "preposition", "noun", "verb", "adjective", "adverb"),
    *("start", "other"),
)

_SINGULAR = frozenset(["a", "an", "each", "every", "another", "one"])
_MANY = frozenset("many several few these those both two three four five six ten".split())
_DEGREE = frozenset(["very", "too", "so", "how", "extremely", "fairly", "quite", "rather"])
_QUESTIONS = frozenset(["what", "how", "why", "whether", "if", "where", "who"])
_SUBJECTS = frozenset(["i", "he", "she", "we", "they", "there"])
_PRONOUNS = grammar.OBJECT_PRONOUNS | frozenset(
    """her myself yourself himself herself itself ourselves themselves someone something anyone
    anything everyone everything nothing""".split()
)
_AUXILIARIES = grammar.BE | grammar.HAVE | grammar.MODALS | {"do", "does", "did"}
# "Arrived this morning" has no object.
_TIMES = frozenset(
    """morning afternoon evening night day week weekend month year time moment minute second hour
    while summer winter spring autumn way lot bit little days weeks months years minutes hours
    today yesterday tomorrow tonight home""".split()
)


class Contexts(Neighbourhood):
    def sides(
        self, before: Sequence[str], after: Sequence[str], pos: str | None, tag: str | None
    ) -> tuple[str, str]:
        """The kinds of phrase before and after a word, from PRECEDING and FOLLOWING."""
        preceding, following = self._preceding(before, pos), self._following(after, pos)
        # Only a singular that heads its phrase shows whether the noun is counted.
        headless = pos == "NOUN" and (tag == "NNS" or following == "noun")
        if headless and preceding in ("a", "much", "no determiner", "start"):
            preceding = "other"
        return preceding, following

    def _following(self, after: Sequence[str], pos: str | None) -> str:
        if not after or not (after[0][:1].isalnum() or after[0] in "'s$-\"“"):
            return "end"
        word = after[0]
        if word == "to" and self._opens_verb(after[1:], 0.3):
            return "infinitive"
        if word in GOVERNED:
            return word
        if word in _SUBJECTS or (word == "that" and self._opens_clause(after[1:])):
            return "that"
        if word in _QUESTIONS:
            return "question"
        if word in grammar.PARTICLES:
            return "particle"
        if word in grammar.PREPOSITIONS:
            return "preposition"
        if word in grammar.CONJUNCTIONS:
            return "conjunction"
        if pos == "VERB":
            if self._share(word, "VBG") > 0.6:
                return "gerund"
            if self._share(word, "VB") > 0.8:
                return "bare"
            if length := self._noun_phrase(after):
                return self._after_object(after[:length], after[length:])
        if word in _AUXILIARIES:
            return "verb"
        if pos != "VERB" and self._is_modified_noun(after, pos):
            return "noun"
        kinds = {"NOUN": "noun", "ADJ": "adjective", "ADV": "adverb", "VERB": "verb"}
        return kinds.get(self._class_of(word) or "", "other")

    def _is_modified_noun(self, after: Sequence[str], pos: str | None) -> bool:
        if pos == "ADJ":
            return bool(self._nouns_opening(after)) and after[0] not in ("today", "tonight")
        return after[0] in ("-", "'s") and pos == "NOUN"

    def _opens_verb(self, words: Sequence[str], share: float) -> bool:
        if not words:
            return False
        if words[0] in ("be", "have", "do") or self._share(words[0], "VB") > share:
            return True
        if len(words) > 1 and self._is_adverb(words[0]):
            return self._opens_verb(words[1:], share)
        has_object = not (grammar.DETERMINERS | grammar.OBJECT_PRONOUNS).isdisjoint(words[1:2])
        return has_object and self._share(words[0], "VB") > 0

    def _opens_clause(self, words: Sequence[str]) -> bool:
        """After "that", which may as well be a determiner or a pronoun."""
        if not words:
            return False
        first = words[0]
        if first in grammar.SUBJECT_PRONOUNS or first in grammar.DETERMINERS or first in _SUBJECTS:
            return True
        length = self._noun_phrase(words)
        finite = length and not _AUXILIARIES.isdisjoint(words[length : length + 1])
        return bool(finite) or self._share(first, "NNS") > 0.5 or first in ("if", "when", "all")

    def _noun_phrase(self, words: Sequence[str]) -> int:
        """The length of the noun phrase that some words open with, or 0."""
        first = words[0]
        if first in _PRONOUNS and not (first == "her" and self._nouns_opening(words[1:])):
            return 1
        determined = first in grammar.DETERMINERS or first == "that" or first.isdigit()
        nouns = self._nouns_opening(words[determined:])
        if not nouns:
            return 1 if determined else 0
        # A plural ends the phrase: in "helps children work" the last word is a verb.
        last = next((noun for noun in nouns if self._share(noun, "NNS") > 0.5), nouns[-1])
        return list(words).index(last) + 1

    def _after_object(self, phrase: Sequence[str], rest: Sequence[str]) -> str:
        if phrase[-1] in _TIMES:
            return "adverb"
        if not rest:
            return "object"
        word = rest[0]
        whole = phrase[-1] not in grammar.DETERMINERS or phrase[-1] == "her"
        if not whole:
            return "object"
        if word in _AUXILIARIES and word not in ("be", "do", "been", "being", "'s"):
            return "that"
        if word == "to" and self._opens_verb(rest[1:], 0.3):
            return "object infinitive"
        if word in GOVERNED:
            return f"object {word}"
        is_pronoun = phrase[-1] in _PRONOUNS
        closed = is_pronoun or self._share(phrase[-1], "NNS") > 0.5
        if not self._is_adverb(word) and self._opens_verb(rest, 0.25 if closed else 0.85):
            return "object bare"
        if word == "that" and self._opens_clause(rest[1:]) or is_pronoun and word in _SUBJECTS:
            return "object that"
        if word in grammar.DETERMINERS and (is_pronoun or word in ("a", "an")):
            return "object" if not _TIMES.isdisjoint(rest[1:3]) else "two objects"
        return "object"

    def _preceding(self, before: Sequence[str], pos: str | None) -> str:
        if pos == "NOUN":
            return self._determiner(before)
        word = before[-1] if before else "."
        for kind, words in (
            ("a", _SINGULAR),
            ("the", ("the", "this")),
            ("possessive", grammar.POSSESSIVES),
            ("very", _DEGREE),
            ("more", ("more", "most", "less", "least")),
            ("be", grammar.BE),
            ("have", grammar.HAVE),
            ("to", ("to",)),
            ("modal", grammar.MODALS),
            ("subject", grammar.SUBJECT_PRONOUNS),
            ("preposition", grammar.PREPOSITIONS),
        ):
            if word in words:
                return kind
        if not word[:1].isalnum():
            return "start"
        kinds = {"NOUN": "noun", "ADJ": "adjective", "ADV": "adverb", "VERB": "verb"}
        return kinds.get(self._class_of(word) or "", "other")

    def _determiner(self, before: Sequence[str]) -> str:
        """What determines a noun, looking back past its modifiers."""
        for at in reversed(range(len(before))):
            word = before[at]
            if word == "much" or (word == "little" and before[at - 1 : at] == ("very",)):
                return "much"
            if word in _SINGULAR:
                return "a"
            if word in _MANY or word.isdigit():
                return "many"
            if word in grammar.POSSESSIVES or word in ("'s", "'"):
                return "possessive"
            if word in ("the", "this", "that", "no", "any", "what", "which"):
                return "the"
            if word == "of" and not {"kind", "sort", "type", "form"}.isdisjoint(
                before[at - 1 : at]
            ):
                return "other"
            if word in grammar.PREPOSITIONS or word in _AUXILIARIES or word in _PRONOUNS:
                return "no determiner"
            if word in ("some", "more", "less", "enough"):
                return "no determiner"
            if word == "-" or word in _DEGREE or self._is_adverb(word):
                continue
            if self._class_of(word) == "VERB" and grammar.DETERMINERS.isdisjoint(
                before[max(at - 1, 0) : at]
            ):
                return "no determiner"
            if not self._shares(word):
                return "other"
        return "start" if len(before) < 6 else "other"

    def is_passive(self, tag: str | None, before: Sequence[str]) -> bool:
        """Whether a verb is a past participle with no "have" before it."""
        if tag != "VBN":
            return False
        for word in reversed(before):
            if word in grammar.HAVE or word == "'s":
                return False
            if not (self._is_adverb(word) or word in grammar.SUBJECT_PRONOUNS):
                break
        return True
