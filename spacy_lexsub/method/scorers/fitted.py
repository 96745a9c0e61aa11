"""A fitted stage's score: a small network over signals, calibrated to a chance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from ..batch import Batch

# The signals that a scorer leaves for later ones: how good the pool is, and its own log-odds.
POOL, ODDS = "pool", "odds"


@dataclass(frozen=True)
class Network:
    """A weighted sum of the signals, plus one layer of tanh units over them."""

    signals: Sequence[str]
    # [signals, 1 + units]: the first column is the sum's. The signals' scales are folded in.
    weights: np.ndarray
    biases: np.ndarray  # [1 + units]
    outputs: np.ndarray  # [units]

    def __call__(self, batch: Batch) -> np.ndarray:
        """Each candidate's merit, flat."""
        # By torch, as numpy would wake threads of its own, which then compete with the model's.
        signals = torch.from_numpy(batch.signals(self.signals)).double()
        sums = (signals @ torch.from_numpy(self.weights)).numpy() + self.biases
        return sums[:, 0] + np.tanh(sums[:, 1:]) @ self.outputs


@dataclass(frozen=True)
class FittedScorer:
    network: Network
    # The log-odds: weights of "bias", of the network's "merit" and of the target's signals.
    calibration: Mapping[str, float]
    # A signal that is the chance that no word at all will do.
    discount: str | None = None

    def __call__(self, batch: Batch) -> Batch:
        merits = self.network(batch)
        batch = with_pool(batch, merits)
        known = [name for name in self.calibration if name in batch.names]
        odds = batch.signals(known) @ np.array([self.calibration[name] for name in known])
        odds += self.calibration["merit"] * merits + self.calibration.get("bias", 0)
        chances = np.exp(-np.logaddexp(0, -odds))
        if self.discount:
            chances *= 1 - batch.signal(self.discount)
        return batch.with_signals([ODDS], odds).with_scores(chances)


def with_pool(batch: Batch, merits: np.ndarray) -> Batch:
    """Only the first stage sees the whole pool, so its account of it stands."""
    if POOL in batch.names:
        return batch
    pooled = np.where(batch.pooled, batch.padded(merits), -np.inf)
    return batch.with_signals([POOL], np.logaddexp.reduce(pooled, 1, initial=0)[batch.owners])
