"""The paper's scores, with nothing fitted."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..batch import Batch


@dataclass(frozen=True)
class WeightedSum:
    """Equation 3 is {"validation": 1, "proposal": alpha}."""

    weights: Mapping[str, float]

    def __call__(self, batch: Batch) -> Batch:
        weights = np.array(list(self.weights.values()), dtype=np.float64)
        return batch.with_scores(batch.signals(list(self.weights)) @ weights)
