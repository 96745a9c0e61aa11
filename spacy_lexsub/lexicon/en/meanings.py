"""How English words relate in meaning."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from ..base import Pairs, Reading, Related
from .dictionary import Dictionary
from .tables import BASE_TAG
from .wordnet import Relations, WordNet


class Meanings(Dictionary):
    has_relations = True

    def __init__(self) -> None:
        super().__init__()
        self._relations = lru_cache(1000)(lambda lemma, pos: Relations(self._wordnet, lemma, pos))

    @cached_property
    def _wordnet(self) -> WordNet:
        return WordNet(self._tables)

    def relations(self, reading: Reading) -> Relations | None:
        return self._relations(reading.lemma, reading.pos) if reading.pos in BASE_TAG else None

    def neighbours(self, readings: Sequence[Reading]) -> list[list[str]]:
        return [found.neighbours if found else [] for found in map(self.relations, readings)]

    def contradicts(self, pairs: Pairs) -> np.ndarray:
        found = list(map(self.relations, pairs.readings))
        owned = zip((found[owner] for owner in pairs.owners), pairs.lemmas)
        return np.array([bool(each and each.is_antonym(lemma)) for each, lemma in owned], bool)

    def relate(self, pairs: Pairs) -> Related:
        found = list(map(self.relations, pairs.readings))
        senses = max([1, *(len(each.priors) for each in found if each)])
        priors = np.zeros((len(found), senses), np.float32)
        described = np.zeros((len(pairs.lemmas), 3 + senses), np.float32)
        for row, each in zip(priors, found):
            if each:
                row[: len(each.priors)] = each.priors
        for row, owner, lemma in zip(described, pairs.owners, pairs.lemmas):
            if (each := found[owner]) and len(each.priors):
                row[: 3 + len(each.priors)] = each.describe(lemma)
        return Related(described[:, :3], described[:, 3:], priors)
