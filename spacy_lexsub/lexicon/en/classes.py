"""Closed classes, such as weekdays and kin, whose members exclude each other."""

from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np

from ..base import Lexicon, Pairs
from .tables import BASE_TAG

CLASSES = Path(__file__).parent / "data" / "classes.txt"
# One member of each class of times, dates, units and numbers.
_MEASURES = frozenset(
    """hour today daily monday january summer christmas gallon kilogram byte watt celsius dollar
    hundred first twice""".split()
)


class ClosedClasses:
    def __init__(self, lexicon: Lexicon) -> None:
        # For each word: the parts of speech of a class, its words, and those for the same thing.
        self._places: dict[str, list[tuple[list[str], set[str], set[str]]]] = defaultdict(list)
        for paragraph in CLASSES.read_text("utf-8").split("\n\n")[1:]:
            classes, _, things = paragraph.partition(":")
            members: set[str] = set()
            for thing in things.split(","):
                names = _written(lexicon, thing.strip().split("="), "NOUN" in classes)
                members |= names
                for name in names:
                    self._places[name].append((classes.split(), members, names))
        self.quantities = frozenset(
            word for each in _MEASURES for _, members, _ in self._places[each] for word in members
        )
        self._around = cache(self._find)

    def _find(self, lemma: str, pos: str | None) -> dict[str, int]:
        # Taggers call many of these words names or numbers.
        places = [each for each in self._places[lemma] if pos in each[0] or pos not in BASE_TAG]
        others = {word: -1 for _, members, _ in places for word in members}
        return others | {word: 1 for _, _, names in places for word in names}

    def compare(self, pairs: Pairs) -> np.ndarray:
        """For each pair: 1 if it names one member of a class, -1 if two, and otherwise 0."""
        found = np.zeros(len(pairs.lemmas), np.int8)
        for owner, reading in enumerate(pairs.readings):
            if reading.lemma in self._places:
                around = self._around(reading.lemma, reading.pos)
                own = np.flatnonzero(np.equal(pairs.owners, owner)).tolist()
                found[own] = [around.get(pairs.lemmas[i], 0) for i in own]
        return found


def _written(lexicon: Lexicon, names: list[str], nouns: bool) -> set[str]:
    """In both spellings, and in the plural, since "hours" and "hundreds" pass for lemmas too."""
    words = {*names, *(lexicon.respell(name, "british") or name for name in names)}
    return words | {lexicon.inflect(word, "NNS") or word for word in words if nouns}
