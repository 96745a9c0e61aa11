"""How English words relate in meaning."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..base import Pairs, Reading, Related
from .classes import ClosedClasses
from .dictionary import Dictionary
from .judgements import Judgements
from .wordnet import WordNet


class Meanings(Dictionary):
    has_relations = True

    @cached_property
    def _wordnet(self) -> WordNet:
        return WordNet(self._tables)

    @cached_property
    def _judgements(self) -> Judgements:
        return Judgements(self._tables)

    @cached_property
    def _classes(self) -> ClosedClasses:
        return ClosedClasses(self)

    def is_quantity(self, word: str) -> bool:
        return word in self._classes.quantities

    def neighbours(self, readings: Sequence[Reading], n: int | None = None) -> list[list[str]]:
        return self._wordnet.neighbours(readings, n)

    def candidate_signals(self, pairs: Pairs) -> np.ndarray:
        batch = self._wordnet.batch(pairs)
        signals = self._measured(batch.words, batch.classes.take(batch.owners))
        for i in np.flatnonzero(batch.words < 0).tolist():
            signals[i] = self.word_signals(pairs.lemmas[i], pairs.readings[pairs.owners[i]].pos)
        return signals

    def relate(self, pairs: Pairs) -> Related:
        return self._wordnet.relate(self._wordnet.batch(pairs))

    def judge_pairs(self, pairs: Pairs) -> np.ndarray:
        return self._judgements.signals(pairs, self._wordnet.batch(pairs))

    def contradicts(self, pairs: Pairs) -> np.ndarray:
        batch = self._wordnet.batch(pairs)
        verdicts, closed = self._judgements.verdicts(pairs, batch), self._classes.compare(pairs)
        inferred = self._wordnet.antonyms(batch) | self._wordnet.rivals(batch)
        inferred = inferred & ~verdicts.likely_same | verdicts.surely_other
        # What is written down outranks what is inferred.
        return (closed < 0) | verdicts.other | inferred & ~verdicts.same & (closed == 0)
