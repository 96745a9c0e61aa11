"""What a student learns by counting: its lemmas, and what the teacher gives for each."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..encoder.student_network import TEMPERATURE, Entries, Table, strength_of
from ..types import PARTS_OF_SPEECH
from .distil_labels import Labels

_MOST_ROWS = 40_000
# The rarest lemmas get no row, as long as they make up no more than this share of the labels.
_NEGLECTED = 0.01
_FORWARD_ENTRIES = 64
_BACKWARD_ENTRIES = 32


@dataclass(frozen=True)
class Counts:
    """One part of speech. Its lemmas are its rows; `len(lemmas)` stands for any other."""

    lemmas: list[str]
    # How often each row was a target, and how much of the labels went to it.
    seen: Tensor
    mass: Tensor
    # A lemma's substitutes, and the lemmas that it is a substitute for.
    forward: Table
    backward: Table
    # Each forward entry's sum of shares, and each row's largest sum that found no room.
    sums: Tensor
    cutoffs: Tensor

    def without_own(self, rows: Tensor, substitutes: Tensor, shares: Tensor) -> Entries:
        """The forward entries as they would be had these targets not been counted.

        Otherwise a rare lemma's entries give away its labels, and the student trusts them too far.
        """
        owners, places = self.forward.places(rows)
        found = self.forward.rows[places].long()
        own = (shares[owners] * (substitutes[owners] == found[:, None])).sum(1)
        sums = self.sums[places] - own
        kept = sums > self.cutoffs[rows][owners] + 1e-5
        means = sums[kept] / (self.seen[rows][owners[kept]] - 1).clamp(min=1)
        return Entries(owners[kept], found[kept], strength_of(means))


@dataclass(frozen=True)
class Lessons:
    """The labels in terms of rows."""

    counts: list[Counts]
    rows: Tensor  # [targets]
    substitutes: Tensor  # [targets, substitutes]
    shares: Tensor  # [targets, substitutes], 0 for padding and for lemmas without a row
    levels: Tensor  # [targets]


def count(labels: Labels) -> Lessons:
    scores = torch.from_numpy(labels.scores)
    odds = torch.where(scores > 0, (scores.logit(1e-3) / TEMPERATURE).exp(), 0)
    totals = odds.sum(1).clamp(min=1e-4)
    shares = odds / totals[:, None]
    rows = torch.zeros(len(scores), dtype=torch.long)
    substitutes = torch.zeros(scores.shape, dtype=torch.int32)
    counts = []
    for index, chosen in enumerate(_choose_lemmas(labels)):
        row_of = torch.full((len(labels.words),), len(chosen))
        row_of[chosen] = torch.arange(len(chosen))
        here = labels.classes == index
        own, others = row_of[labels.lemmas[here]], row_of[labels.substitutes[here]]
        parts = shares[here] * ((others < len(chosen)) & (others != own[:, None]))
        rows[here], substitutes[here], shares[here] = own, others.int(), parts
        counts.append(_tabulate([labels.words[i] for i in chosen], own, others, parts))
    return Lessons(counts, rows, substitutes, shares, TEMPERATURE * totals.log())


def _choose_lemmas(labels: Labels) -> list[np.ndarray]:
    size, classes = len(labels.words), len(PARTS_OF_SPEECH)
    offsets = labels.classes.astype(np.int64) * size
    given = (labels.substitutes + offsets[:, None])[labels.scores > 0]
    uses = np.bincount(given, minlength=classes * size)
    # A target brings a whole list of substitutes, which is lost if it has no row.
    uses += 4 * np.bincount(labels.lemmas + offsets, minlength=classes * size)
    order = np.argsort(-uses, kind="stable")
    enough = np.searchsorted(uses[order].cumsum(), (1 - _NEGLECTED) * uses.sum())
    kept = np.flatnonzero(uses >= uses[order[enough]])
    kept = np.intersect1d(kept, order[:_MOST_ROWS])
    return [kept[kept // size == index] % size for index in range(classes)]


def _tabulate(lemmas: list[str], own: Tensor, others: Tensor, shares: Tensor) -> Counts:
    size = len(lemmas)
    seen = torch.bincount(own, minlength=size + 1).float()
    seen[size] = 0
    mass = torch.bincount(others.flatten(), shares.flatten(), minlength=size + 1)[:size]
    counted = (shares > 0) & (own < size)[:, None]
    pairs, inverse = (own[:, None] * (size + 1) + others)[counted].unique(return_inverse=True)
    sums = torch.zeros(len(pairs), dtype=torch.float64)
    sums = sums.index_add_(0, inverse, shares[counted].double()).float()
    keys, rows = pairs // (size + 1), pairs % (size + 1)

    order, ranks = _rank(keys, sums)
    cutoffs, first_out = torch.zeros(size + 1), order[ranks == _FORWARD_ENTRIES]
    cutoffs[keys[first_out]] = sums[first_out]
    kept = order[ranks < _FORWARD_ENTRIES]
    forward = Table.of(keys[kept], rows[kept], (sums / seen[keys])[kept], size)

    cautious = sums / (seen[keys] + 1)
    order, ranks = _rank(rows, cautious)
    back = order[ranks < _BACKWARD_ENTRIES]
    backward = Table.of(rows[back], keys[back], cautious[back], size)
    return Counts(lemmas, seen, mass.float(), forward, backward, sums[kept], cutoffs)


def _rank(keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
    """The order by key and then by falling value, and each one's rank within its key."""
    order = torch.from_numpy(np.lexsort((-values.numpy(), keys.numpy())))
    return order, torch.arange(len(keys)) - torch.searchsorted(keys[order], keys[order])
