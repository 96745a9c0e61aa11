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
    # The surest known expression that holds it.
    "fixed",
    "light",
    "loose",
    "prepositional",
    # Signs of an unknown one.
    "attraction",
    "function_attraction",
    "modifies_noun",
    "modified_noun",
    "classified",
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
_MEMBERSHIP = SIGNALS[:4]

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
    kind = match.entry.kind
    if kind in ("light", "prepositional"):
        return kind
    return "loose" if kind == "plain" else "fixed"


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
        kinds = {
            _membership(match)
            for index in range(start, end)
            for match in self._matcher.holding(index)
            if match.members[0] < start or match.members[-1] >= end
            # An expression is whole even if a chance neighbour makes another with one word of it.
            if not is_whole or {start, end - 1} <= set(match.members)
        }
        signals = {name: 1.0 for name in _MEMBERSHIP if name in kinds}
        if "fixed" in signals:
            signals = {"fixed": 1.0}
        if not is_whole:
            signals |= self._of_neighbours(start, end)
        return {name: float(value) for name, value in signals.items() if value}

    def _of_neighbours(self, start: int, end: int) -> dict[str, float]:
        words, nothing = self._words, Word(".")
        first, last = words[start], words[end - 1]
        left = words[start - 1] if start else nothing
        right = words[end] if end < len(words) else nothing
        signals = {"attraction": 0.0, "function_attraction": 0.0}
        for one, other, outer in ((left, first, left), (last, right, right)):
            strength = self._book.attraction.get(
                f"{one.text} {self._facts_of(other.text).lemma}", 0
            )
            name = "function_attraction" if outer.text in grammar.FUNCTION_WORDS else "attraction"
            signals[name] = max(signals[name], strength)
        classifiers, facts = self._book.classifiers, self._facts_of(last.text)
        verb = last.pos == "VERB" if last.pos else facts.verb
        named = first.capital == "inner"
        parsed = end - start == 1
        return signals | {
            "modifies_noun": self._compound(last, right),
            "modified_noun": self._compound(left, first),
            "classified": max(
                (last.text in classifiers) * self._noun(right),
                (left.text in classifiers) * self._noun(first),
            ),
            "before_particle": verb * (right.text in grammar.PARTICLES),
            "light_verb": verb * any(key in _LIGHT_VERBS for key, _ in facts.keys),
            "capital": named,
            "beside_capital": (first.capital in ("inner", "opening") and right.capital == "inner")
            or (named and left.capital == "inner"),
            "compound": parsed and (first.dep == "compound" or "compound" in first.child_deps),
            "particle": parsed and not {"prt", "fixed"}.isdisjoint((first.dep, *first.child_deps)),
        }

    def _noun(self, word: Word) -> float:
        if word.pos:
            return word.pos in ("NOUN", "PROPN")
        return self._facts_of(word.text).noun

    def _compound(self, modifier: Word, head: Word) -> float:
        # A plural is seldom a modifier: more likely "prices rise" is a clause.
        if not modifier.pos and self._facts_of(modifier.text).lemma != modifier.text:
            return 0.0
        return self._noun(modifier) * self._noun(head)
