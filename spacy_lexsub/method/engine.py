"""Runs the stages over batches of targets."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Protocol

import torch
from spacy_transformers.util import batch_by_length

from ..encoder.encoder import Encoder
from ..encoder.probes import Sentences
from ..pipeline.presets import Method
from ..types import Target, Window
from .shortlist import Candidate, Shortlist
from .validation import validate
from .words import Offers

FINALISTS = 10
# Scores over the whole vocabulary are held for one target per this many rows of a pass.
_ROWS_PER_TARGET = 8


class Scoring(Protocol):
    """What differs between the paper's equations and a fitted ranker."""

    def propose(self, sentences: Sentences, shortlists: Sequence[Shortlist], n: int) -> None:
        """Give each list n or more candidates, scored before validation."""

    def consider(
        self,
        sentences: Sentences,
        shortlists: Sequence[Shortlist],
        given: Sequence[Sequence[str]],
        inflect: bool,
    ) -> list[list[Candidate]]:
        """Do the same with the user's words, and return them as they are to be written."""

    def rescore(self, shortlist: Shortlist) -> None:
        """Set the final scores, from the signals that the list now has."""


class Batch(NamedTuple):
    sentences: Sentences
    shortlists: list[Shortlist]
    # Where its targets stand among all those asked about.
    indices: list[int]


class Engine:
    def __init__(self, encoder: Encoder, scoring: Scoring, offers: Offers, method: Method) -> None:
        self.encoder, self.scoring, self.offers, self.method = encoder, scoring, offers, method
        depth = method.layers(encoder.n_layers)
        self.depth = 0 if method.rank_by == "proposal" else depth

    @torch.inference_mode()
    def suggest(self, targets: Sequence[Target], top_k: int) -> list[Shortlist]:
        """For each target, the candidates that were scored in full, best first."""
        method = self.method
        n = max(method.n_candidates, top_k if method.elastic else 0)
        finalists = max(FINALISTS, top_k)
        # One-row probes only choose the finalists: every score that a user sees is a full one.
        cascade = method.cascades(n, finalists)
        done: dict[int, Shortlist] = {}
        for batch in self.batches(targets):
            self.scoring.propose(batch.sentences, batch.shortlists, n)
            for shortlist in batch.shortlists:
                self.cut(shortlist, n)
            if cascade:
                self._finish(batch, neighbours=0)
                for shortlist in batch.shortlists:
                    shortlist.keep(shortlist.order()[:finalists])
            self._finish(batch, method.neighbours)
            for shortlist in batch.shortlists:
                shortlist.keep(shortlist.order())
                shortlist.candidates = [
                    self.offers.written(shortlist, c) for c in shortlist.candidates
                ]
            done.update(zip(batch.indices, batch.shortlists))
        return [done[i] for i in range(len(targets))]

    @torch.inference_mode()
    def rank(
        self, targets: Sequence[Target], given: Sequence[Sequence[str]], *, inflect: bool
    ) -> list[Shortlist]:
        """For each target, the given candidates scored in full, in the order given."""
        done: dict[int, Shortlist] = {}
        for batch in self.batches(targets):
            words = [given[i] for i in batch.indices]
            written = self.scoring.consider(batch.sentences, batch.shortlists, words, inflect)
            self._finish(batch, self.method.neighbours)
            for shortlist, candidates in zip(batch.shortlists, written):
                shortlist.candidates = candidates
            done.update(zip(batch.indices, batch.shortlists))
        return [done[i] for i in range(len(targets))]

    def batches(self, targets: Sequence[Target]) -> Iterator[Batch]:
        """Encode each window once, with others of like length, and deal out its targets."""
        members: dict[Window, list[int]] = {}
        for i, target in enumerate(targets):
            members.setdefault(target.window, []).append(i)
        windows, budget = list(members), self.encoder.row_budget
        for chosen in batch_by_length([window.ids for window in windows], budget):
            sentences = self.encoder.encode([windows[i] for i in chosen])
            places = [
                (i, slot) for slot, each in enumerate(sentences.windows) for i in members[each]
            ]
            n_batches = -(-len(places) * _ROWS_PER_TARGET // budget)
            size = -(-len(places) // n_batches)
            for start in range(0, len(places), size):
                part = places[start : start + size]
                yield Batch(
                    sentences,
                    [Shortlist(targets[i], slot) for i, slot in part],
                    [i for i, _ in part],
                )

    def cut(self, shortlist: Shortlist, n: int) -> None:
        """Keep the n best of the candidates that the user may be offered."""
        allowed = (
            i for i in shortlist.order() if self.offers.allows(shortlist, shortlist.candidates[i])
        )
        shortlist.keep(list(islice(allowed, n)))

    def _finish(self, batch: Batch, neighbours: int | None) -> None:
        if self.depth:
            validate(
                self.encoder,
                batch.sentences,
                batch.shortlists,
                neighbours,
                self.depth,
                standardise=self.method.fitted,
            )
        for shortlist in batch.shortlists:
            self.scoring.rescore(shortlist)
