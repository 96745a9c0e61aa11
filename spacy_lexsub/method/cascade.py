"""The method: propose words, and then measure, score and cut them, stage after stage."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple, Protocol

import numpy as np
import torch
from spacy_transformers.util import batch_by_length

from ..encoder.backend import Backend
from ..types import MOST_SUBSTITUTES, Substitute, Target, Window
from .batch import Batch, Candidate, leading
from .features import Feature

_DRAW_GROWTH = 8
# The filters see so many words too many, which is cheaper than asking them again.
_SPARE = 3

Filter = Callable[[Batch], np.ndarray]  # which candidates may be offered, flat
Scorer = Callable[[Batch], Batch]
Speller = Callable[[Candidate, Target], Candidate]


class Proposer(Protocol):
    def propose(self, batch: Batch, n: int) -> Batch:
        """The batch with its slots, and with enough candidates to choose n from."""

    def consider(
        self, batch: Batch, given: Sequence[Sequence[str]], inflect: bool
    ) -> tuple[Batch, list[list[tuple[int, Candidate]]]]:
        """The same with the user's words among them, and each one's column and written form."""


@dataclass(frozen=True)
class Stage:
    name: str
    features: Sequence[Feature]
    scorer: Scorer
    keep: int

    def measure(self, batch: Batch) -> Batch:
        # Signals join the batch only when one is needed, as each new batch is a copy.
        waiting: dict[str, np.ndarray] = {}
        for feature in self.features:
            if not waiting.keys().isdisjoint(feature.needs):
                batch, waiting = _joined(batch, waiting), {}
            values = feature(batch) if batch.mask.any() else np.zeros(0)
            waiting.update(zip(feature.signals, values.reshape(-1, len(feature.signals)).T))
        return _joined(batch, waiting)

    def __call__(self, batch: Batch) -> Batch:
        return self.scorer(self.measure(batch))


def _joined(batch: Batch, signals: dict[str, np.ndarray]) -> Batch:
    if not signals:
        return batch
    return batch.with_signals(list(signals), np.array(list(signals.values()), np.float32).T)


class Shortlist(NamedTuple):
    """One target's candidates after the last stage."""

    substitutes: list[Substitute]
    names: tuple[str, ...] = ()
    features: np.ndarray = np.zeros((0, 0))  # [substitutes, names]

    def signal(self, name: str) -> np.ndarray:
        return self.features[:, self.names.index(name)]


@dataclass(frozen=True)
class Cascade:
    backend: Backend
    proposer: Proposer
    filters: Sequence[Filter]
    stages: Sequence[Stage]
    spell: Speller
    # A target left with fewer words than this gets a wider draw.
    at_least: int = 0

    @torch.inference_mode()
    def suggest(self, targets: Sequence[Target]) -> list[Shortlist]:
        """For each target, the candidates that every stage has scored, best first."""
        first, *later = self.stages
        done: dict[int, Shortlist] = {}
        waiting, draw = list(range(len(targets))), first.keep
        while waiting:
            for rows, batch in self.batches([targets[i] for i in waiting]):
                batch = first(self.proposer.propose(batch, draw))
                batch = batch.best(first.keep, self.allowed(batch, first.keep))
                for stage in later:
                    batch = stage(batch).best(stage.keep)
                words = [
                    [self.spell(word, target) for word in row[present]]
                    for target, row, present in zip(batch.targets, batch.candidates, batch.mask)
                ]
                done.update(zip([waiting[row] for row in rows], _shortlists(batch, words)))
            short = [i for i in waiting if len(done[i].substitutes) < self.at_least]
            waiting = short if draw < MOST_SUBSTITUTES else []
            draw = min(draw * _DRAW_GROWTH, MOST_SUBSTITUTES)
        return [done[i] for i in range(len(targets))]

    @torch.inference_mode()
    def rank(
        self, targets: Sequence[Target], given: Sequence[Sequence[str]], *, inflect: bool
    ) -> list[Shortlist]:
        """For each target, the given words as every stage scores them, in the order given."""
        first, *later = self.stages
        done: dict[int, Shortlist] = {}
        for rows, batch in self.batches(targets):
            batch, found = self.proposer.consider(batch, [given[i] for i in rows], inflect)
            present = leading([len(each) for each in found])
            columns = np.zeros(present.shape, dtype=int)
            columns[present] = [column for each in found for column, _ in each]
            batch = first(batch).taking(columns, present)
            for stage in later:
                batch = stage(batch)
            done.update(zip(rows, _shortlists(batch, [[w for _, w in each] for each in found])))
        return [done[i] for i in range(len(targets))]

    def batches(self, targets: Sequence[Target]) -> Iterator[tuple[list[int], Batch]]:
        """The targets in batches, with their indices. A window is encoded once, with its like."""
        members: dict[Window, list[int]] = {}
        for i, target in enumerate(targets):
            members.setdefault(target.window, []).append(i)
        windows, budget = list(members), self.backend.row_budget
        for chosen in batch_by_length([window.ids for window in windows], budget):
            sentences = cache(partial(self.backend.encode, [windows[i] for i in chosen]))
            places = [(i, at) for at, window in enumerate(chosen) for i in members[windows[window]]]
            for part in np.array_split(places, -(-len(places) // self.backend.target_budget)):
                rows, slots = part.T.tolist()
                yield rows, Batch([targets[i] for i in rows], sentences, slots)

    def allowed(self, batch: Batch, n: int) -> np.ndarray:
        """A mask of candidates that pass the filters, which holds each row's n best such.

        Filters cost more than scores do, so they see the best words first, and no more than needed.
        """
        places, sizes = batch.order().argsort(1), batch.mask.sum(1)
        allowed, seen = np.zeros_like(batch.mask), np.zeros_like(sizes)
        while (short := ((missing := n - allowed.sum(1)) > 0) & (seen < sizes)).any():
            reach = seen + short * (missing + _SPARE + seen)
            within = (seen[:, None] <= places) & (places < reach[:, None])
            asked = replace(batch, mask=batch.mask & within)
            passing = np.ones(len(asked.owners), bool)
            for passes in self.filters:
                passing &= passes(asked)
            allowed, seen = allowed | asked.padded(passing), reach
        return allowed


def _shortlists(batch: Batch, words: Sequence[Sequence[Candidate]]) -> Iterator[Shortlist]:
    for row, scores, features in zip(words, batch.scores.tolist(), batch.features):
        found = [Substitute(word.text, score, word.lemma) for word, score in zip(row, scores)]
        yield Shortlist(found, batch.names, features[: len(found)])
