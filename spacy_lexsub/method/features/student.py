"""What a student makes of each candidate. It goes with the student's proposer."""

from dataclasses import dataclass

import numpy as np

from ...encoder.student import SIGNALS, Student
from ..batch import Batch
from . import Feature


@dataclass(frozen=True)
class StudentScores(Feature):
    student: Student

    name = "student"
    signals = (*SIGNALS, "target_faith", "belief")

    def __call__(self, batch: Batch) -> np.ndarray:
        opinions, kinds, places, faith = batch.evidence
        owners, lemmas = batch.owners, np.array(batch.pairs.lemmas, dtype=object)
        values = np.empty((len(owners), len(SIGNALS)), dtype=np.float32)
        for opinion in opinions:
            if (chosen := kinds[owners] == opinion.kind).any():
                asked = (places[owners[chosen]], lemmas[chosen].tolist())
                values[chosen] = self.student.signals(opinion, *asked)
        belief = np.exp(values[:, 0]) * batch.pooled[batch.mask]
        return np.column_stack([values, faith[owners], belief])
