"""The labelled sentences as pieces, in batches that need no padding."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..encoder.pieces import Pieces
from .distil_labels import Labels

_BATCH_PIECES = 768


class Sentence(NamedTuple):
    ids: tuple[int, ...]
    # Its targets' numbers among the labels, and their ranges of pieces.
    targets: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


def sentences_of(labels: Labels, pieces: Pieces) -> list[Sentence]:
    """Sentences as pieces. One that is too long for the model is cut into several."""
    sentences = []
    bounds = np.searchsorted(labels.sentences, np.arange(len(labels.texts) + 1))
    for text, first, last in zip(labels.texts, bounds, bounds[1:]):
        ids, offsets = pieces.split(text)
        starts = np.searchsorted(offsets[:, 1], labels.starts[first:last], "right")
        ends = np.searchsorted(offsets[:, 0], labels.ends[first:last])
        for left in range(0, len(ids), pieces.longest_window):
            right, shift = left + pieces.longest_window, len(pieces.prefix) - left
            inside = np.flatnonzero((left <= starts) & (starts < ends) & (ends <= right))
            if len(inside):
                framed = (*pieces.prefix, *ids[left:right], *pieces.suffix)
                ranges = starts[inside] + shift, ends[inside] + shift
                sentences.append(Sentence(framed, first + inside, *ranges))
    return sentences


def batches_of(sentences: list[Sentence], generator: np.random.Generator) -> list[list[Sentence]]:
    """An epoch. Sentences rich in targets tend to come first, in case time runs out."""
    richness = np.array([len(each.targets) / len(each.ids) for each in sentences])
    order = np.argsort(-richness * generator.lognormal(0, 0.4, len(sentences)))
    batches: list[list[Sentence]] = []
    # A batch is a few runs of one length each: attention is quick, and lengths are mixed.
    waiting: dict[int, list[Sentence]] = defaultdict(list)
    size = _BATCH_PIECES
    runs = []
    for sentence in (sentences[i] for i in order):
        length = len(sentence.ids)
        waiting[length].append(sentence)
        if len(waiting[length]) * length >= _BATCH_PIECES // 5:
            runs.append(waiting.pop(length))
    for run in [*runs, *waiting.values()]:
        if size >= _BATCH_PIECES:
            batches.append([])
            size = 0
        batches[-1] += run
        size += len(run) * len(run[0].ids)
    return batches
