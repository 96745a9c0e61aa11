"""Scoring by a fitted ranker, over the model's words and the lexicon's."""

from collections.abc import Sequence

from ..encoder.encoder import Encoder
from ..encoder.probes import Sentences
from ..pipeline.presets import Method
from .evidence import Evidence, Witness
from .ranker import Ranker
from .shortlist import Candidate, Shortlist
from .signals import add_signals
from .words import Words

# With the lexicon's neighbours, these are the pool: the same for every way of asking.
_VOCABULARY_WORDS = 70


class FittedScoring:
    def __init__(
        self, encoder: Encoder, words: Words, method: Method, seed: int, ranker: Ranker
    ) -> None:
        self._witness = Witness(encoder, words, method, seed)
        self._words, self._method, self._ranker = words, method, ranker

    def propose(self, sentences: Sentences, shortlists: Sequence[Shortlist], n: int) -> None:
        wanted = _VOCABULARY_WORDS if 2 * n <= _VOCABULARY_WORDS else 4 * n
        evidence, best = self._pool(sentences, shortlists, wanted)
        for shortlist, words in zip(shortlists, best):
            if self._method.proposer != "wordnet" and wanted > _VOCABULARY_WORDS:
                shortlist.candidates = self._words.agreeing(shortlist, words[_VOCABULARY_WORDS:])
        self._score(evidence, shortlists)

    def consider(
        self,
        sentences: Sentences,
        shortlists: Sequence[Shortlist],
        given: Sequence[Sequence[str]],
        inflect: bool,
    ) -> list[list[Candidate]]:
        evidence, _ = self._pool(sentences, shortlists, _VOCABULARY_WORDS)
        written = [self._words.given(*each, inflect=inflect) for each in zip(shortlists, given)]
        for shortlist, candidates in zip(shortlists, written):
            shortlist.candidates += self._words.as_scored(shortlist, candidates)
        self._score(evidence, shortlists)
        for shortlist in shortlists:
            shortlist.keep(range(shortlist.pooled, len(shortlist.candidates)))
        return written

    def rescore(self, shortlist: Shortlist) -> None:
        if shortlist.candidates:
            shortlist.scores = self._ranker.acceptance(shortlist)

    def _pool(
        self, sentences: Sentences, shortlists: Sequence[Shortlist], k: int
    ) -> tuple[Evidence, list[list[str]]]:
        evidence = self._witness.hear(sentences, shortlists)
        best = self._words.best(evidence.mixed, [each.target for each in shortlists], k)
        for shortlist, words in zip(shortlists, best):
            shortlist.reading = self._words.read(shortlist.target, words)
            proposed = [] if self._method.proposer == "wordnet" else words[:_VOCABULARY_WORDS]
            shortlist.candidates = self._words.agreeing(shortlist, proposed)
            shortlist.pooled = len(shortlist.candidates)
        return evidence, best

    def _score(self, evidence: Evidence, shortlists: Sequence[Shortlist]) -> None:
        self._witness.add_signals(evidence, shortlists)
        for shortlist in shortlists:
            if shortlist.candidates:
                add_signals(shortlist, self._words.lexicon)
                self._ranker.score_pool(shortlist)
