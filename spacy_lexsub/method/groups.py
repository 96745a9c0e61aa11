"""Which words are encoded again beside a candidate, and how much each one counts."""

from typing import NamedTuple

import numpy as np

from ..types import Target
from .batch import Batch


class Group(NamedTuple):
    words: tuple[tuple[int, int], ...]
    # The paper's w, of the target and then of each word.
    weights: np.ndarray
    # Whether that is every word of the window.
    exact: bool


def groups_of(batch: Batch, neighbours: int | None) -> list[Group]:
    """For each target, the `neighbours` words that attend to it most; None takes them all."""
    attention = batch.sentences().attention
    return [_group(t, attention[at], neighbours) for t, at in zip(batch.targets, batch.windows)]


def _group(target: Target, attention: np.ndarray, neighbours: int | None) -> Group:
    others = [(a, b) for a, b in target.window.words if b <= target.start or a >= target.end]
    received = attention[:, target.start : target.end].sum(1)
    running = np.concatenate([[0], received.cumsum(dtype=np.float64)])
    starts, ends = np.array([(target.start, target.end), *others]).T
    weights = (running[ends] - running[starts]) / (ends - starts)
    weights /= weights.sum()
    chosen = np.argsort(-weights[1:], kind="stable")[:neighbours]
    # With no neighbours a probe stays one row, even in a sentence of one word.
    exact = neighbours != 0 and len(chosen) == len(others)
    return Group(tuple(others[i] for i in chosen), weights[[0, *(chosen + 1)]], exact)
