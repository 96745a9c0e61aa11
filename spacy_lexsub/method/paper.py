"""Scoring by the paper's equations, with nothing fitted."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from ..encoder.encoder import Encoder
from ..encoder.probes import Sentences
from ..pipeline.presets import Method
from .proposal import proposal_probe, proposal_scores, scores_at
from .shortlist import Candidate, Shortlist
from .validation import group_for
from .words import Words


class PaperScoring:
    def __init__(self, encoder: Encoder, words: Words, method: Method, seed: int) -> None:
        self._encoder, self._words, self._method, self._seed = encoder, words, method, seed

    def propose(self, sentences: Sentences, shortlists: Sequence[Shortlist], n: int) -> None:
        # Enough for n to be left when a lemma's other forms and the excluded words are gone.
        scores, best = self._predict(sentences, shortlists, 5 * n + 100)
        for shortlist, words in zip(shortlists, best):
            if self._method.proposer == "wordnet":
                shortlist.candidates = self._words.agreeing(shortlist, [])[:n]
            else:
                shortlist.candidates = self._words.as_proposed(shortlist, words)
        self._score(scores, shortlists)

    def consider(
        self,
        sentences: Sentences,
        shortlists: Sequence[Shortlist],
        given: Sequence[Sequence[str]],
        inflect: bool,
    ) -> list[list[Candidate]]:
        scores, _ = self._predict(sentences, shortlists, 100)
        for shortlist, words in zip(shortlists, given):
            shortlist.candidates = self._words.given(shortlist, words, inflect=inflect)
            if not inflect:  # the same lemmas as for proposals
                shortlist.candidates = [
                    self._words.plain(shortlist, c.text) for c in shortlist.candidates
                ]
        self._score(scores, shortlists)
        return [shortlist.candidates for shortlist in shortlists]

    def rescore(self, shortlist: Shortlist) -> None:
        signals = shortlist.signals
        if self._method.rank_by == "combined":  # equation 3
            shortlist.scores = signals["validation"] + self._method.alpha * signals["proposal"]
        else:
            shortlist.scores = signals[self._method.rank_by]

    def _predict(
        self, sentences: Sentences, shortlists: Sequence[Shortlist], k: int
    ) -> tuple[Tensor, list[list[str]]]:
        probes = []
        for shortlist in shortlists:
            group = group_for(shortlist, sentences, self._method.neighbours)
            probe = proposal_probe(shortlist, self._encoder, self._method, self._seed)
            probes.append(probe._replace(words=group.words, exact=group.exact))
        targets = [shortlist.target for shortlist in shortlists]
        scores = proposal_scores(self._encoder.predict(sentences, probes)[:, None], targets)
        best = self._words.best(scores[:, 0], targets, k)
        for shortlist, words in zip(shortlists, best):
            shortlist.reading = self._words.read(shortlist.target, words)
        return scores, best

    def _score(self, scores: Tensor, shortlists: Sequence[Shortlist]) -> None:
        pieces = [[c.pieces for c in shortlist.candidates] for shortlist in shortlists]
        for shortlist, found in zip(shortlists, scores_at(scores, pieces)):
            shortlist.scores = shortlist.signals["proposal"] = found[:, 0].astype(np.float64)
