"""How often a candidate was fine in labelled examples of its target, above all in like ones."""

from dataclasses import dataclass

import numpy as np

from ...lexicon.base import Lexicon
from ..batch import Batch
from . import Feature

# An example's weight falls by this many e-folds for each unit of likeness below the nearest one's.
_SHARPNESS, _NEAREST_WEIGHT = 25, 3
# Every rate is smoothed with one example in which a word is fine so often, and some word is.
_PRIOR, _PRIOR_ANY = 0.15, 0.6


@dataclass(frozen=True)
class Precedent(Feature):
    lexicon: Lexicon

    name = "precedent"
    signals = (
        *("fine_rate", "fine_odds", "best_rate", "target_fine_rate"),
        *("near_fine_rate", "near_fine_odds", "near_best_rate", "target_near_fine_rate"),
        *("ever_fine", "never_fine", "target_examples", "target_nearest"),
    )
    needs = ("belief",)

    def __call__(self, batch: Batch) -> np.ndarray:
        found = self.lexicon.precedents(batch.pairs, batch.signal("belief"))
        owners, n = batch.owners, len(batch.targets)
        nearest = np.zeros(n)
        np.maximum.at(nearest, found.owners, found.likeness)
        near = _NEAREST_WEIGHT * np.exp(_SHARPNESS * (found.likeness - nearest[found.owners]))
        columns = []
        for weights in (np.ones_like(near), near):
            totals = np.bincount(found.owners, weights, n)[owners] + 1
            answered = np.bincount(found.owners, weights * found.answered, n)[owners]
            votes = weights[found.examples]
            fine = (np.bincount(found.pairs, votes, len(owners)) + _PRIOR) / totals
            best = np.bincount(found.pairs, votes * found.best, len(owners)) / totals
            columns += [fine, np.log(fine / (1 - fine)), best, (answered + _PRIOR_ANY) / totals]
        ever = np.bincount(found.pairs, minlength=len(owners)) > 0
        sizes = np.log1p(np.bincount(found.owners, minlength=n))
        return np.column_stack([*columns, ever, found.refused, sizes[owners], nearest[owners]])
