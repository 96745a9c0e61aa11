"""How often each word was seen with each kind of phrase beside it, in running text."""

import zlib
from collections.abc import Iterable
from functools import cached_property
from itertools import repeat
from pathlib import Path

import numpy as np

from .contexts import FOLLOWING, OBJECTS, PRECEDING
from .lists import DATA

FORMAT = 1
USAGE = DATA / "usage.npz"
KINDS = (*(f"+{kind}" for kind in FOLLOWING), *(f"-{kind}" for kind in PRECEDING))
# Pairs of words are kept as one bit each, so about one unseen pair in fifteen reads as seen.
PAIR_BITS = 1 << 23
# A word's counts are smoothed with this many uses that are typical of its class.
_TYPICAL_USES = 6


def pair_bits(pairs: Iterable[str]) -> np.ndarray:
    """Each pair is two words with a space between them."""
    encoded = map(str.encode, pairs, repeat("utf-8"), repeat("replace"))
    return np.fromiter(map(zlib.crc32, encoded), np.int64) % PAIR_BITS


class Usage:
    """The counts for one part of speech. A passive participle counts as an adjective."""

    def __init__(self, words: list[str], counts: np.ndarray) -> None:
        self._words, self._counts = words, counts
        self._rows = dict(zip(words, range(len(words))))
        self._totals = counts[:, : len(FOLLOWING)].sum(axis=1)
        self._typical = (counts.sum(axis=0) + 1) / self._totals.sum()

    @cached_property
    def _profiles(self) -> tuple[np.ndarray, np.ndarray]:
        """The log of each kind's chance, and the following kinds' roots. Unseen words are last."""
        counts, totals = np.pad(self._counts, [(0, 1), (0, 0)]), np.append(self._totals, 0)
        chances = (counts + _TYPICAL_USES * self._typical) / (totals[:, None] + _TYPICAL_USES)
        chances = chances.astype(np.float32)
        return np.log(chances), np.sqrt(chances[:, : len(FOLLOWING)])

    def rows(self, words: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self._rows.get, words, repeat(-1)), np.intp)

    def compare(self, new: np.ndarray, old: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        """For pairs of rows: the log-ratio of two kinds' chances, and how alike what follows is."""
        logs, roots = self._profiles
        ratios = logs[new[:, None], kinds] - logs[old[:, None], kinds]
        return np.column_stack([ratios, np.vecdot(roots.take(new, 0), roots.take(old, 0))])

    def seen_with(self, *kinds: str, times: int, share: float) -> frozenset[str]:
        """The words that had those kinds at least so often, and in that share of their uses."""
        counts = self._sum(kinds)
        return self._where((counts >= times) & (counts >= share * self._totals))

    def seen_without(self, *kinds: str, uses: int, share: float) -> frozenset[str]:
        """The words with at least so many uses, of which less than that share had those kinds."""
        return self._where((self._totals >= uses) & (self._sum(kinds) < share * self._totals))

    def _sum(self, kinds: tuple[str, ...]) -> np.ndarray:
        return self._counts[:, [KINDS.index(kind) for kind in kinds]].sum(axis=1)

    def _where(self, chosen: np.ndarray) -> frozenset[str]:
        return frozenset(self._words[row] for row in np.flatnonzero(chosen).tolist())


class Corpus:
    """A usage file, loaded."""

    ANY_OBJECT = tuple(f"+{kind}" for kind in OBJECTS)

    def __init__(self, path: Path = USAGE) -> None:
        with np.load(path, allow_pickle=False) as arrays:
            if arrays["format"] != FORMAT or tuple(arrays["kinds"]) != KINDS:
                raise ValueError(f"{path} is from another release. Reinstall spacy_lexsub.")
            self.of = {
                pos: Usage(arrays[f"{pos}_words"].tobytes().decode().split("\n"), arrays[pos])
                for pos in ("NOUN", "VERB", "ADJ", "ADV")
            }
            self._pairs = arrays["pairs"]

    def has_pairs(self, pairs: Iterable[str]) -> np.ndarray:
        bits = pair_bits(pairs)
        return self._pairs[bits >> 3] >> (bits & 7) & 1
