"""Writes judged pairs in the form that the lexicon reads."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from spacy_lexsub.lexicon.en.arrays import as_text, write_archive
from spacy_lexsub.lexicon.en.judgements import FORMAT, SCORE_STEPS, checksum
from spacy_lexsub.lexicon.en.tables import Tables

from .vocabulary import Vocabulary, split

# The values that each chance is rounded to. They lie closer where most pairs or a threshold do.
_CHANCE_LEVELS = (
    [0.01, 0.05, 0.12, 0.25, 0.4, 0.6, 0.85],
    [0.04, 0.12, 0.22, 0.33, 0.44, 0.55, 0.65, 0.76, 0.86, 0.96],
    [0.01, 0.05, 0.12, 0.22, 0.33, 0.45, 0.55, 0.65, 0.75, 0.85, 0.95],
)
_COUNT_LEVELS = np.unique(np.append(0, 1.35 ** np.arange(40)).round())


class Judged(NamedTuple):
    """Columns by pair, in the order of `keys`."""

    keys: np.ndarray
    chances: np.ndarray
    marks: np.ndarray
    scores: np.ndarray
    counts: np.ndarray


def write_judged(
    path: Path, judged: Judged, seen: np.ndarray, vocabulary: Vocabulary, tables: Tables
) -> None:
    """`seen` is how often the teacher saw each word in each part of speech."""
    first, classes, second = split(judged.keys)
    entries, rows = np.unique(first * 4 + classes, return_inverse=True)
    # Numbers and places count from 1 in the file, since 0 stands for what is unknown.
    width = len(vocabulary.words) + 1
    keys = (rows + 1) * width + second + 1
    rounded = [
        np.take(levels, _nearest(levels, chances))
        for levels, chances in zip(_CHANCE_LEVELS, judged.chances.T)
    ]
    chances, guesses = np.unique(np.stack(rounded, 1), axis=0, return_inverse=True)
    spelt = dict.fromkeys(vocabulary.words + vocabulary.in_british())
    unlisted = [word for word in spelt if word not in tables.index]

    def column(values: np.ndarray, dtype: type) -> np.ndarray:
        return np.insert(values, 0, 0, axis=0).astype(dtype)

    arrays = {
        "checksum": np.array(checksum(tables)),
        "numbers": (vocabulary.numbers(tables.words) + 1).astype(np.int32),
        "unlisted": as_text(unlisted),
        "unlisted_numbers": (vocabulary.numbers(unlisted) + 1).astype(np.int32),
        "targets": column(entries + 4, np.int32),
        "seen": column(seen[entries], np.int32),
        "width": np.array(width),
        "key_steps": column(np.diff(keys, prepend=0), np.int32),
        "chances": column(chances, np.float32),
        "guesses": column(guesses + 1, np.uint8 if len(chances) < 256 else np.int32),
        "marks": column(judged.marks, np.uint8),
        "scores": column((judged.scores * SCORE_STEPS).round(), np.uint8),
        "counts": column(_nearest(_COUNT_LEVELS, judged.counts), np.uint8),
        "count_levels": _COUNT_LEVELS.astype(np.float32),
    }
    write_archive(path, FORMAT, arrays)


def _nearest(levels: list[float] | np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.add(levels[:-1], levels[1:]) / 2, values)
