"""What is known of pairs of words apart from any sentence: labels, and a model's guesses."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..base import PAIR_SIGNALS, Pairs
from .arrays import Archive
from .tables import Tables
from .wordnet import NO_CLASS, Batch

FORMAT = 1
JUDGED = Path(__file__).parent / "data" / "pairs.npz"
LABELLED = JUDGED.with_suffix(".txt")

# The same meaning, the same in one sense, the same kind, opposite, other.
LABELS = "MSKOX"
# What each means for the chances of (the same meaning, the same sense, another thing).
OUTCOMES = np.array([[1, 1, 0], [0, 1, 0], [0, 0, 1], [0, 0, 1], [0, 0, 0]], np.float32)
# A pair's mark is 0, or its label counted from 1, or after those its mirror image's label.
_MARK_OUTCOMES = np.concatenate([np.zeros((1, 3), np.float32), OUTCOMES, OUTCOMES])
_LABELLED = np.array([0] + [1] * len(LABELS) + [0.5] * len(LABELS), np.float32)
# Labels err too, so the model keeps a say.
_TRUST = 0.8 * _LABELLED
SCORE_STEPS = 16
# A target seen this often is as well known as any.
_WELL_KNOWN = 1000
# How sure the model must be to call a pair different things, and to overrule WordNet.
SURELY_OTHER, _LIKELY_SAME = 0.7, 0.7


class Verdicts(NamedTuple):
    # By label.
    same: np.ndarray
    other: np.ndarray
    # By the model.
    likely_same: np.ndarray
    surely_other: np.ndarray


def checksum(tables: Tables) -> int:
    return zlib.crc32("\n".join(tables.words[::100]).encode(), len(tables.words))


class Judgements:
    def __init__(self, tables: Tables, path: Path = JUDGED) -> None:
        archive = Archive(path, FORMAT)
        if archive["checksum"] != checksum(tables):
            raise ValueError(f"{path} was built for another lexicon. Reinstall spacy_lexsub.")
        # Words have numbers of their own here, which both spellings share. 0 is any other word.
        self._numbers = np.append(archive["numbers"], np.int32(0))
        self._unlisted = dict(zip(archive.lines("unlisted"), archive["unlisted_numbers"].tolist()))
        # By target: number * 4 + part of speech. Like each array of keys, it opens with a 0.
        self._targets, self._seen = archive["targets"], archive["seen"]
        # By pair: the target's place * width + the candidate's number.
        self._width = int(archive["width"])
        self._keys = archive["key_steps"].cumsum(dtype=np.int64)
        self._guesses, self._chances = archive["guesses"], archive["chances"]
        self._marks, self._scores = archive["marks"], archive["scores"]
        self._counts, self._count_levels = archive["counts"], archive["count_levels"]

    def _number(self, listed: np.ndarray, words: Sequence[str]) -> np.ndarray:
        numbers = self._numbers.take(listed)
        if unlisted := np.flatnonzero(listed < 0).tolist():
            numbers[unlisted] = [self._unlisted.get(words[i], 0) for i in unlisted]
        return numbers

    def _find(self, pairs: Pairs, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """The place of each pair's target and of the pair, or 0."""
        numbers = self._number(batch.targets, [reading.lemma for reading in pairs.readings])
        wanted = (numbers * 4 + batch.classes) * (batch.classes != NO_CLASS)
        targets = _places(self._targets, wanted.astype(np.int32)).take(batch.owners)
        wanted = targets * self._width + self._number(batch.words, pairs.lemmas)
        return targets, _places(self._keys, wanted)

    def signals(self, pairs: Pairs, batch: Batch) -> np.ndarray:
        targets, places = self._find(pairs, batch)
        marks, seen = self._marks.take(places), self._seen.take(targets)
        guesses = self._chances[self._guesses.take(places)]
        signals = np.empty((len(places), len(PAIR_SIGNALS)), np.float32)
        signals[:, :3] = guesses + _TRUST[marks, None] * (_MARK_OUTCOMES[marks] - guesses)
        signals[:, 3] = _LABELLED.take(marks)
        signals[:, 4] = places > 0
        signals[:, 5] = self._scores.take(places) / SCORE_STEPS
        # One sighting of a rare target is no certainty; the root spreads the many small shares.
        signals[:, 6] = np.sqrt(self._count_levels.take(self._counts.take(places)) / (seen + 1))
        signals[:, 7] = np.log1p(seen) / np.log1p(_WELL_KNOWN)
        return signals.clip(0, 1, out=signals)

    def verdicts(self, pairs: Pairs, batch: Batch) -> Verdicts:
        _, places = self._find(pairs, batch)
        marks = self._marks.take(places)
        _, same, other = _MARK_OUTCOMES[marks].T > 0
        guesses = self._chances[self._guesses.take(places)]
        return Verdicts(same, other, guesses[:, 1] >= _LIKELY_SAME, guesses[:, 2] >= SURELY_OTHER)


def _places(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    places = keys.searchsorted(wanted)
    return places * (keys.take(places, mode="clip") == wanted)
