"""Validation: how little a candidate changes the sentence. Equation 2 of the paper."""

from dataclasses import dataclass

import numpy as np

from ...encoder.backend import Head, ProbingBackend
from ...encoder.probes import Probe
from ..batch import Batch
from ..groups import groups_of
from . import Feature

JUDGEMENT = "judgement"
_TOP_LAYERS = 4


@dataclass(frozen=True)
class Validation(Feature):
    backend: ProbingBackend
    neighbours: int | None
    depth: int
    # Whether to put the dimensions on one scale first, which the paper does not.
    standardise: bool
    # It reads the same probes, and so costs no row.
    judge: Head | None = None

    name = "validation"

    @property
    def signals(self) -> tuple[str, ...]:  # type: ignore[override]
        return (
            *("validation", "word_similarity", "neighbour_change"),
            *("similarity_low", "similarity_middle", "similarity_high"),
            *([JUDGEMENT] if self.judge else []),
        )

    def __call__(self, batch: Batch) -> np.ndarray:
        thirds = [-(-self.depth * third // 3) for third in (1, 2, 3)]
        top = range(max(1, self.depth - _TOP_LAYERS + 1), self.depth + 1)
        judged = self.judge.layers if self.judge else ()
        layers, owners = sorted({*thirds, *top, *judged}), batch.owners.tolist()
        groups = groups_of(batch, self.neighbours)
        places = list(zip(batch.windows, batch.targets, groups))
        probes = [
            Probe(window, target.start, target.end, word.pieces, group.words, group.exact)
            for word, (window, target, group) in zip(batch.words, (places[i] for i in owners))
        ]
        # A row for each candidate, followed by one for each word of its group.
        products, opinions = self.backend.compare(
            batch.sentences(), probes, layers, standardise=self.standardise, head=self.judge
        )
        sizes = np.array([len(group.weights) for group in groups])[batch.owners]
        own = sizes.cumsum() - sizes
        weights = np.concatenate([groups[row].weights for row in owners])
        cosines = _cosine(
            products[:, [layers.index(layer) for layer in top]].sum(1, dtype=np.float64)
        )
        # Words outside the group count as unchanged.
        changes = (1 - cosines) * weights
        change, weight = (np.add.reduceat(each, own) for each in (changes, weights))
        others = (change - changes[own]) / (weight - weights[own] + 1e-9)
        return np.column_stack(
            [
                1 - change,
                cosines[own],
                np.log(np.maximum(others, 0) + 1e-3),
                _cosine(products[own][:, [layers.index(layer) for layer in thirds]]),
                *([opinions] if self.judge else []),
            ]
        )


def _cosine(products: np.ndarray) -> np.ndarray:
    return products[..., 0] / np.sqrt(products[..., 1] * products[..., 2] + 1e-30)
