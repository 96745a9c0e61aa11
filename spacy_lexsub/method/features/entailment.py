"""Whether the changed text says what the old one did, as an entailment model reads the two."""

from dataclasses import dataclass

import numpy as np

from ...encoder.backend import Verifier
from ...lexicon.base import Lexicon, Slot
from ..batch import Batch
from . import Feature

_LONGEST_WORD = 40  # characters of a word beside the target, which may be a whole address


@dataclass(frozen=True)
class Entailment(Feature):
    verifier: Verifier
    lexicon: Lexicon

    name = "entailment"
    signals = ("entails_less", "entails_more", "entailment_doubt", "contradiction")

    def __call__(self, batch: Batch) -> np.ndarray:
        pairs = []
        for word, slot in zip(batch.lowered, batch.places):
            old, new = self._text(slot, slot.word), self._text(slot, word)
            pairs += [(old, new), (new, old)]
        # [candidates, both ways, entailment | neutral | contradiction]
        chances = self.verifier.read(pairs).reshape(-1, 2, 3)
        odds = chances[:, :, 0] - np.logaddexp(chances[:, :, 1], chances[:, :, 2])
        doubt = 1 - np.exp(chances[:, :, 0].sum(1))
        return np.column_stack([odds.min(1), odds.max(1), doubt, chances[:, :, 2].max(1)])

    def _text(self, slot: Slot, word: str) -> str:
        before, after = ([each[:_LONGEST_WORD] for each in side] for side in slot[2:4])
        if before and before[-1] in self.lexicon.articles:
            before[-1] = self.lexicon.article(word) or before[-1]
        return " ".join([*before, word, *after])
