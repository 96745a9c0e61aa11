"""Proposal: what the masked LM would put in a target's place. Equation 1 of the paper."""

import hashlib
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ..encoder.encoder import Encoder
from ..encoder.probes import Probe
from ..pipeline.presets import Method
from ..types import Target
from .shortlist import Shortlist


def dropout_mask(target: Target, width: int, rate: float, seed: int) -> np.ndarray:
    """Ones, with zeros at a share of the dimensions that depends only on these arguments.

    A hash stands in for a generator, as its stream cannot change between library versions.
    """
    key = repr((seed, target.start, target.end, target.window.ids)).encode()
    draws = np.frombuffer(hashlib.shake_128(key).digest(8 * width), dtype="<u8")
    mask = np.ones(width, dtype=np.float32)
    mask[np.argsort(draws)[: round(rate * width)]] = 0
    return mask


def proposal_probe(shortlist: Shortlist, encoder: Encoder, method: Method, seed: int) -> Probe:
    """The one row that stands for the target: dropped out, kept or masked."""
    target = shortlist.target
    place = (shortlist.window, target.start, target.end)
    if method.proposer == "mask":
        return Probe(*place, (encoder.pieces.mask_id,))
    rate = 0 if method.proposer == "keep" else method.dropout
    mask = dropout_mask(target, encoder.embeddings.shape[1], rate, seed)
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
    total = logits.logsumexp(-1, keepdim=True)
    logits[rows, :, pieces] = own
    return logits.sub_(total)


def scores_at(scores: Tensor, pieces: Sequence[Sequence[Sequence[int]]]) -> list[np.ndarray]:
    """For each target, its candidates' mean scores over their pieces: [candidates, rows]."""
    places = [(i, piece) for i, words in enumerate(pieces) for word in words for piece in word]
    rows, columns = torch.from_numpy(np.array(places, dtype=np.int64).reshape(-1, 2).T).to(
        scores.device
    )
    values = scores[rows, :, columns].cpu().numpy()
    lengths = np.array([len(word) for words in pieces for word in words], dtype=np.int64)
    if len(lengths) < len(values):
        values = np.add.reduceat(values, lengths.cumsum() - lengths) / lengths[:, None]
    return per_target(values, pieces)


def per_target(values: np.ndarray, candidates: Sequence[Sequence]) -> list[np.ndarray]:
    return np.split(values, np.cumsum([len(each) for each in candidates])[:-1])
