"""Examples of each common word in use, with the substitutes that were labelled fine there.

An example holds no sentence. Its cues are the words that a strong preset proposed in that place,
which tell one sense or construction from another whatever the model.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from pathlib import Path

import numpy as np

from ..base import Pairs, Precedents, Reading
from .arrays import Archive, among, join, keys, ranges
from .dictionary import Dictionary
from .lists import DATA

FORMAT = 1
EXAMPLES = DATA / "examples.npz"


class Examples:
    """An examples file, loaded. A target is a "lemma|POS", and -1 is any that is unknown."""

    def __init__(self, path: Path = EXAMPLES) -> None:
        archive = Archive(path, FORMAT)
        self._words, targets = archive.lines("words"), archive.lines("targets")
        self._numbers = dict(zip(self._words, range(len(self._words))))
        self.targets = dict(zip(targets, range(len(targets))))
        # By target. The words that were ever fine have the most often fine first.
        self._sizes = np.append(archive["sizes"], 0)
        self._starts = self._sizes.cumsum() - self._sizes
        self._ever, self._never = archive.table("ever"), archive.table("never")
        # By example. The best of the fine words is first.
        self._fine, self._cues = archive.table("fine"), archive.table("cues")

    def ever_fine(self, target: int) -> list[str]:
        return [self._words[word] for word in self._ever[target]] if target >= 0 else []

    def precedents(self, targets: np.ndarray, pairs: Pairs, beliefs: np.ndarray) -> Precedents:
        words = np.fromiter(map(self._numbers.get, pairs.lemmas, repeat(-1)), np.int64)
        wanted = keys(pairs.owners, words)
        owners, examples = ranges(self._starts.take(targets), self._sizes.take(targets))
        cues, fine = self._cues.gather(examples), self._fine.gather(examples)
        cued, cells = join(wanted, keys(owners.take(cues.rows), cues.values))
        shared = np.bincount(cues.rows.take(cells), np.sqrt(beliefs.take(cued)), len(examples))
        accepted, cells = join(wanted, keys(owners.take(fine.rows), fine.values))
        refused = np.zeros(len(words), bool)
        refused[among(wanted, keys(*self._never.gather(targets)))] = True
        return Precedents(
            owners,
            shared / np.sqrt(self._cues.lengths.take(examples).clip(1)),
            self._fine.lengths.take(examples) > 0,
            accepted,
            fine.rows.take(cells),
            np.diff(fine.rows, prepend=-1).take(cells) > 0,
            refused,
        )


class Exemplified(Dictionary):
    @cached_property
    def _examples(self) -> Examples:
        return Examples()

    def _example_target(self, reading: Reading) -> int:
        lemma = self.respell(reading.lemma, "american") or reading.lemma
        return self._examples.targets.get(f"{lemma}|{reading.pos}", -1)

    def ever_fine(self, reading: Reading) -> Sequence[str]:
        return self._examples.ever_fine(self._example_target(reading))

    def precedents(self, pairs: Pairs, beliefs: np.ndarray) -> Precedents:
        targets = np.fromiter(map(self._example_target, pairs.readings), np.int64)
        return self._examples.precedents(targets, pairs, beliefs)
