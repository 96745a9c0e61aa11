"""Many targets and their candidates, as one value that each step turns into the next."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import numpy as np

from ..lexicon.base import Pairs, Slot
from ..types import Target

# A signal that, where it is present, orders the candidates in place of their scores.
PRIORITY = "priority"


class Candidate(NamedTuple):
    """A word as the encoder scores it: inflected, in the target's capitalisation."""

    text: str
    lemma: str
    pieces: tuple[int, ...]


def _nothing() -> np.ndarray:
    return np.zeros((0, 0))


@dataclass(frozen=True)
class Batch:
    """Rows are targets, and columns their candidates, padded to one width.

    "Flat" values have one entry for each candidate that is present, row after row.
    """

    targets: Sequence[Target]
    # The backend's encoding of the targets' windows, made on first use, and each one's place in it.
    sentences: Callable[[], Any]
    windows: Sequence[int]
    # All else comes from a proposer, and then from the stages.
    slots: Sequence[Slot] = ()
    candidates: np.ndarray = field(default_factory=_nothing)  # [targets, candidates] of Candidate
    mask: np.ndarray = field(default_factory=_nothing)  # which are present
    # The pool is the same however a target is asked about, so it alone may inform other words.
    pooled: np.ndarray = field(default_factory=_nothing)
    features: np.ndarray = field(default_factory=_nothing)  # [targets, candidates, names]
    names: tuple[str, ...] = ()
    scores: np.ndarray = field(default_factory=_nothing)
    # What the proposer found out, for the features that go with it.
    evidence: Any = None

    def holding(
        self, lists: Sequence[Sequence[Candidate]], pool_sizes: Sequence[int], evidence: Any
    ) -> "Batch":
        """The batch with these candidates, of which each list's first few are its pool."""
        mask = leading([len(each) for each in lists])
        candidates = np.empty(mask.shape, dtype=object)
        candidates[mask] = np.fromiter(chain.from_iterable(lists), dtype=object)
        return replace(
            self,
            candidates=candidates,
            mask=mask,
            pooled=np.arange(mask.shape[1]) < np.array(pool_sizes)[:, None],
            features=np.zeros((*mask.shape, 0), dtype=np.float32),
            names=(),
            scores=np.zeros(mask.shape),
            evidence=evidence,
        )

    @cached_property
    def owners(self) -> np.ndarray:
        """Each candidate's row, flat."""
        return np.nonzero(self.mask)[0]

    @cached_property
    def words(self) -> list[Candidate]:
        """The candidates, flat."""
        return self.candidates[self.mask].tolist()

    @cached_property
    def lowered(self) -> list[str]:
        """Their texts in lower case, flat."""
        return list(map(str.lower, map(attrgetter("text"), self.words)))

    @cached_property
    def first_pieces(self) -> tuple[np.ndarray, np.ndarray]:
        """Each one's first piece, and whether that is all of it."""
        pieces = list(map(attrgetter("pieces"), self.words))
        firsts = np.fromiter(map(itemgetter(0), pieces), int, len(pieces))
        return firsts, np.fromiter(map(len, pieces), int, len(pieces)) == 1

    @cached_property
    def pairs(self) -> Pairs:
        readings = [slot.reading for slot in self.slots]
        return Pairs(readings, self.owners, list(map(attrgetter("lemma"), self.words)))

    @cached_property
    def places(self) -> list[Slot]:
        """The place that each would take, flat."""
        return list(map(self.slots.__getitem__, self.owners.tolist()))

    def _with(self, **values: Any) -> "Batch":
        """A copy with other signals or scores, which keeps the flat views above."""
        changed = copy(self)
        vars(changed).update(values)
        return changed

    def signals(self, names: Sequence[str]) -> np.ndarray:
        """[flat, names]"""
        return self.features.take([self.names.index(name) for name in names], 2)[self.mask]

    def signal(self, name: str) -> np.ndarray:
        return self.features[:, :, self.names.index(name)][self.mask]

    def padded(self, flat: np.ndarray, padding: float = 0) -> np.ndarray:
        """[flat, ...] as [targets, candidates, ...]."""
        values = np.full((*self.mask.shape, *flat.shape[1:]), padding, dtype=flat.dtype)
        values[self.mask] = flat
        return values

    def with_signals(self, names: Sequence[str], flat: np.ndarray) -> "Batch":
        """The batch with [flat, names], in place of any earlier signals of those names."""
        kept = [i for i, name in enumerate(self.names) if name not in names]
        old = self.features if len(kept) == len(self.names) else self.features[:, :, kept]
        new = self.padded(np.asarray(flat, dtype=np.float32).reshape(-1, len(names)))
        return self._with(
            features=np.concatenate([old, new], axis=2),
            names=(*(self.names[i] for i in kept), *names),
        )

    def with_scores(self, flat: np.ndarray) -> "Batch":
        return self._with(scores=self.padded(flat.astype(np.float64)))

    def order(self) -> np.ndarray:
        """Each row's columns from the best down, with the padding last."""
        keys = self.padded(self.signal(PRIORITY)) if PRIORITY in self.names else self.scores
        return np.argsort(np.where(self.mask, -keys, np.inf), axis=1, kind="stable")

    def taking(self, columns: np.ndarray, present: np.ndarray) -> "Batch":
        """The batch with each row's chosen columns. Both are [targets, new width]."""
        at = np.arange(len(columns))[:, None], columns
        return replace(
            self,
            candidates=self.candidates[at],
            mask=present,
            pooled=self.pooled[at] & present,
            features=self.features[at],
            scores=self.scores[at],
        )

    def best(self, n: int, among: np.ndarray | None = None) -> "Batch":
        """The n best of each row, in order, of all or of those that a mask picks."""
        batch = self if among is None else replace(self, mask=among)
        present = leading(np.minimum(batch.mask.sum(1), n))
        return batch.taking(batch.order()[:, : present.shape[1]], present)


def leading(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    """A mask whose rows begin with so many ones, at least one column wide."""
    counts = np.array(lengths)
    return np.arange(counts.max(initial=1)) < counts[:, None]
