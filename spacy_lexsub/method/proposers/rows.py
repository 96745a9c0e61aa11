"""The row that stands for a target, and what the masked LM would put there: equation 1."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ...encoder.backend import ProbingBackend
from ...encoder.kernels import log_totals
from ...encoder.probes import Probe
from ...types import Target


def dropout_mask(target: Target, width: int, rate: float, seed: int) -> np.ndarray:
    """Ones, with zeros at a share of the dimensions that depends only on these arguments.

    A hash stands in for a generator, as its stream cannot change between library versions.
    """
    key = repr((seed, target.start, target.end, target.window.ids)).encode()
    draws = np.frombuffer(hashlib.shake_128(key).digest(8 * width), dtype="<u8")
    mask = np.ones(width, dtype=np.float32)
    dropped = round(rate * width)
    mask[np.argpartition(draws, dropped - 1)[:dropped]] = 0
    return mask


@dataclass(frozen=True)
class Row:
    """A target's embedding with a share of it dropped out; with no share, the mask's."""

    backend: ProbingBackend
    dropout: float | None = None
    seed: int = 0

    def __call__(self, target: Target, window: int) -> Probe:
        place = (window, target.start, target.end)
        if self.dropout is None:
            return Probe(*place, (self.backend.pieces.mask_id,))
        mask = dropout_mask(target, self.backend.embeddings.shape[1], self.dropout, self.seed)
        return Probe(*place, target.window.ids[target.start : target.end], blend=mask)


def proposal_scores(logits: Tensor, targets: Sequence[Target]) -> Tensor:
    """log(P(c) / (1 - P(target))), as the softmax over all other pieces.

    Both are [targets, rows, vocabulary]. P(target) itself can round to 1, so it is never formed.
    A target of several pieces has no entry in the vocabulary, and so a denominator of 1.
    """
    single = [(i, t.window.ids[t.start]) for i, t in enumerate(targets) if t.end - t.start == 1]
    rows, pieces = torch.tensor(single, dtype=torch.long, device=logits.device).reshape(-1, 2).T
    own = logits[rows, :, pieces]
    logits[rows, :, pieces] = -torch.inf
    total = log_totals(logits)[..., None]
    logits[rows, :, pieces] = own
    return logits.sub_(total)
