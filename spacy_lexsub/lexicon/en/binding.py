"""The chance that an English word is only a part of a term, name or idiom."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from ..base import Phrasing, Reading, Word
from . import grammar
from .matching import Facts, Match, Matcher
from .phrasebook import GAP, Phrasebook

FORMAT = 1
WEIGHTS = Path(__file__).parent / "data" / "binding.json"
SIGNALS = (
    # The known expressions that hold it.
    "fixed",
    "light",
    "prepositional",
    # Signs of an unknown one.
    "attraction",
    "function_attraction",
    "modifies_noun",
    "modified_noun",
    "before_particle",
    "light_verb",
    "capital",
    "beside_capital",
    # A parser's.
    "compound",
    "particle",
)
# The weights are fitted on reviews, whose annotators leave many terms unmarked. A word of a
# known term or idiom is not left to them.
LEAST_IF_FIXED = 0.8
_LIGHT_VERBS = frozenset("make take give get do have go come keep put".split())
_NOTHING = Word(".")

Weights = Mapping[str, float]


def read_weights() -> dict[str, Weights]:
    """For "tagged" and "untagged" text: a "bias", and a weight for each signal."""
    stored = json.loads(WEIGHTS.read_text("utf-8"))
    if stored.pop("format") != FORMAT:
        raise ValueError(f"{WEIGHTS} is from another release. Reinstall spacy_lexsub.")
    return stored


def chance(signals: Mapping[str, float], weights: Weights) -> float:
    """The logistic model's chance, beyond that of a word with no sign of an expression.

    That much is common to all words, and so already in the chance that a substitute is fine.
    """
    evidence = sum(weights[name] * value for name, value in signals.items())
    free = (1 + math.exp(weights["bias"])) / (1 + math.exp(weights["bias"] + evidence))
    return max(1 - free, LEAST_IF_FIXED * signals.get("fixed", 0))


def _membership(match: Match) -> str:
    return match.entry.kind if match.entry.kind in ("light", "prepositional") else "fixed"


class EnglishPhrasing(Phrasing):
    def __init__(
        self,
        words: Sequence[Word],
        book: Phrasebook,
        facts_of: Callable[[str], Facts],
        is_entry: Callable[[str, str], bool],
        weights: Mapping[str, Weights],
    ) -> None:
        self._words, self._book, self._facts_of, self._is_entry = words, book, facts_of, is_entry
        self._matcher = Matcher(words, book, facts_of)
        self._weights = weights["tagged" if any(word.pos for word in words) else "untagged"]

    def bound(self, start: int, end: int) -> float:
        return chance(self.signals(start, end), self._weights) if start < end else 0.0

    def whole(self, start: int, end: int) -> Reading | None:
        if (match := self._exact(start, end)) is None:
            edges = {self._words[start].text, self._words[end - 1].text}
            return Reading("") if edges <= grammar.PREPOSITIONS else None  # "in breach of"
        lemma, pos = match.phrase.replace(f"{GAP} ", "").replace(" 's", "'s"), match.entry.pos
        one_verb = match.entry.kind in ("particle", "phrasal")
        if pos is not None and not match.is_split and (one_verb or self._is_entry(lemma, pos)):
            return Reading(lemma, pos)
        # Substitutes for a phrase that the dictionary lacks would be those of one of its words.
        return Reading(lemma)

    def phrasal_verb(self, index: int) -> tuple[int, int] | None:
        found = [
            match.members
            for match in self._matcher.holding(index)
            if match.entry.kind in ("particle", "phrasal") and not match.is_split
        ]
        if not found:
            return None
        members = max(found, key=len)
        return members[0], members[-1] + 1

    def _exact(self, start: int, end: int) -> Match | None:
        found = [
            match
            for match in self._matcher.holding(start)
            if (match.members[0], match.members[-1]) == (start, end - 1)
        ]
        return max(found, key=lambda m: (m.entry.listed, m.entry.pos == "VERB"), default=None)

    def signals(self, start: int, end: int) -> dict[str, float]:
        """Those of SIGNALS that are not zero."""
        is_whole = end - start > 1 and self._exact(start, end) is not None
        signals = {
            _membership(match): 1.0
            for index in range(start, end)
            for match in self._matcher.holding(index)
            if match.members[0] < start or match.members[-1] >= end
            # An expression is whole even if a chance neighbour makes another with one word of it.
            if not is_whole or {start, end - 1} <= set(match.members)
        }
        if "fixed" in signals:
            signals = {"fixed": 1.0}
        if not is_whole:
            left = self._words[start - 1] if start else _NOTHING
            right = self._words[end] if end < len(self._words) else _NOTHING
            first, last = self._words[start], self._words[end - 1]
            self._add_pair(signals, left, first, left, "modified_noun")
            self._add_pair(signals, last, right, right, "modifies_noun")
            self._add_own(signals, last, right, parsed=end - start == 1)
        return signals

    def _add_pair(
        self, signals: dict[str, float], one: Word, other: Word, outer: Word, compound: str
    ) -> None:
        """The signs that two adjacent words belong together; `outer` is the target's neighbour."""
        if pull := self._book.attraction.get(f"{one.text} {self._facts_of(other.text).lemma}"):
            name = "function_attraction" if outer.text in grammar.FUNCTION_WORDS else "attraction"
            signals[name] = max(pull, signals.get(name, 0))
        if other.capital == "inner" and one.capital in ("inner", "opening"):
            signals["beside_capital"] = 1.0
        # A plural is seldom a modifier: more likely "prices rise" is a clause.
        both = self._noun(other) * self._noun(one)
        if both and (one.pos or self._facts_of(one.text).lemma == one.text):
            signals[compound] = both

    def _add_own(self, signals: dict[str, float], word: Word, right: Word, *, parsed: bool) -> None:
        facts = self._facts_of(word.text)
        if verb := float(word.pos == "VERB") if word.pos else facts.verb:
            if right.text in grammar.PARTICLES:
                signals["before_particle"] = verb
            if any(key in _LIGHT_VERBS for key, _ in facts.keys):
                signals["light_verb"] = verb
        if word.capital == "inner":
            signals["capital"] = 1.0
        if parsed and word.dep:
            deps = (word.dep, *word.child_deps)
            if "compound" in deps:
                signals["compound"] = 1.0
            if "prt" in deps or "fixed" in deps:
                signals["particle"] = 1.0

    def _noun(self, word: Word) -> float:
        return float(word.pos in ("NOUN", "PROPN")) if word.pos else self._facts_of(word.text).noun
