"""How English words relate in meaning."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..base import Pairs, Reading, Related
from .dictionary import Dictionary
from .wordnet import WordNet


class Meanings(Dictionary):
    has_relations = True

    @cached_property
    def _wordnet(self) -> WordNet:
        return WordNet(self._tables)

    def neighbours(self, readings: Sequence[Reading]) -> list[list[str]]:
        return self._wordnet.neighbours(readings)

    def relate(self, pairs: Pairs) -> Related:
        return self._wordnet.relate(self._wordnet.batch(pairs))

    def contradicts(self, pairs: Pairs) -> np.ndarray:
        return self._wordnet.antonyms(self._wordnet.batch(pairs))
