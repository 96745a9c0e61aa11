"""Validation: how little a candidate changes the sentence. Equation 2 of the paper."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..encoder.encoder import Encoder
from ..encoder.probes import Probe, Sentences
from .shortlist import Shortlist

_TOP_LAYERS = 4


class Group(NamedTuple):
    """The words encoded again with a candidate, and the weights w of the target and of each."""

    words: tuple[tuple[int, int], ...]
    weights: np.ndarray
    exact: bool


def group_for(shortlist: Shortlist, sentences: Sentences, neighbours: int | None) -> Group:
    """The `neighbours` words that attend most to the target; None takes them all."""
    target = shortlist.target
    others = [(a, b) for a, b in target.window.words if b <= target.start or a >= target.end]
    attention = sentences.attention[shortlist.window][:, target.start : target.end].sum(1)
    running = np.concatenate([[0], attention.cumsum(dtype=np.float64)])
    starts, ends = np.array([(target.start, target.end), *others]).T
    weights = (running[ends] - running[starts]) / (ends - starts)
    weights /= weights.sum()
    chosen = np.argsort(-weights[1:], kind="stable")[:neighbours]
    # With no neighbours a probe stays one row, even in a sentence of one word.
    exact = neighbours != 0 and len(chosen) == len(others)
    return Group(tuple(others[i] for i in chosen), weights[[0, *(chosen + 1)]], exact)


def validate(
    encoder: Encoder,
    sentences: Sentences,
    shortlists: Sequence[Shortlist],
    neighbours: int | None,
    depth: int,
    *,
    standardise: bool,
) -> None:
    """Probe every candidate through `depth` layers, and add the signals of validation."""
    thirds = [-(-depth * third // 3) for third in (1, 2, 3)]
    top = range(max(1, depth - _TOP_LAYERS + 1), depth + 1)
    layers = sorted({*thirds, *top})
    groups = [group_for(shortlist, sentences, neighbours) for shortlist in shortlists]
    probes = [
        Probe(each.window, each.target.start, each.target.end, c.pieces, group.words, group.exact)
        for each, group in zip(shortlists, groups)
        for c in each.candidates
    ]
    products = (
        encoder.compare(sentences, probes, layers, standardise=standardise)
        if probes
        else np.zeros((0, len(layers), 3))
    )
    done = 0
    for shortlist, group in zip(shortlists, groups):
        shape = (len(shortlist.candidates), len(group.weights))
        own = products[done : (done := done + shape[0] * shape[1])].reshape(*shape, len(layers), 3)
        cosines = _cosine(own[:, :, -len(top) :].sum(2, dtype=np.float64))
        by_layer = _cosine(own[:, 0])
        # Words outside the group count as unchanged.
        shortlist.signals["validation"] = 1 - (1 - cosines) @ group.weights
        shortlist.signals["word_similarity"] = cosines[:, 0]
        for name, layer in zip(("similarity_low", "similarity_middle", "similarity_high"), thirds):
            shortlist.signals[name] = by_layer[:, layers.index(layer)]
        if neighbours != 0:
            weights = group.weights[1:]
            change = (1 - cosines[:, 1:]) @ weights / (weights.sum() + 1e-9)
            shortlist.signals["neighbour_change"] = np.log(np.maximum(change, 0) + 1e-3)


def _cosine(products: np.ndarray) -> np.ndarray:
    return products[..., 0] / np.sqrt(products[..., 1] * products[..., 2] + 1e-30)
