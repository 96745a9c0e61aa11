"""Keeps a student's ranker from overrating words far outside its pool."""

from dataclasses import dataclass

import numpy as np

from ..batch import Batch
from ..cascade import Scorer

# In log-probability below the student's best word: about where a pool ends.
_REACH = 5.0
_SLOPE = 0.25


@dataclass(frozen=True)
class Tapered:
    """A ranker is fitted on proposed words alone, and scores all the unlikely ones about alike."""

    scorer: Scorer

    def __call__(self, batch: Batch) -> Batch:
        batch = self.scorer(batch)
        beyond = np.minimum(batch.signal("student_gap") + _REACH, 0) * ~batch.pooled[batch.mask]
        return batch.with_scores(batch.scores[batch.mask] * np.exp(_SLOPE * beyond))
