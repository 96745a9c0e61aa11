"""A target's candidates on their way through the stages."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..lexicon.base import Reading
from ..types import Target


class Candidate(NamedTuple):
    """A word as the encoder scores it: inflected, in the target's capitalisation."""

    text: str
    lemma: str
    pieces: tuple[int, ...]


@dataclass
class Shortlist:
    target: Target
    # The target's window, as an index into the batch.
    window: int
    reading: Reading = Reading("")
    candidates: list[Candidate] = field(default_factory=list)
    # How many of the first candidates are the pool, which alone may inform others' signals.
    pooled: int = 0
    # The model's share of belief in each word of the pool, until the list is first cut.
    belief: np.ndarray = field(default_factory=lambda: np.zeros(0))
    # One value per candidate, which never depends on the other candidates that were asked about.
    signals: dict[str, np.ndarray] = field(default_factory=dict)
    scores: np.ndarray = field(default_factory=lambda: np.zeros(0))
    # Signals of the target itself, which say how easily it is replaced.
    context: dict[str, float] = field(default_factory=dict)

    def order(self) -> list[int]:
        return np.argsort(-self.scores, kind="stable").tolist()

    def keep(self, rows: Sequence[int]) -> None:
        index = np.array(rows, dtype=np.int64)
        self.candidates = [self.candidates[row] for row in rows]
        self.signals = {name: values[index] for name, values in self.signals.items()}
        self.scores = self.scores[index]
