"""The fitted presets' proposer: the model's words and the lexicon's, inflected to agree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ..batch import Batch, Candidate
from ..vocabulary import Vocabulary
from ..wording import Wording
from .rows import Row, proposal_scores

# The vocabulary is searched by the proposal row's score plus these shares of the others.
_MASKED_WEIGHT, _EMBEDDING_WEIGHT = 0.5, 25.0


class PoolSizes(NamedTuple):
    """The most words that a pool takes from each source. The defaults are the first release's."""

    model: int = 70
    wordnet: int = 50
    labelled: int = 0


class Evidence(NamedTuple):
    scores: Tensor  # [targets, 2, vocabulary]: equation 1 by the proposer's row and a masked one
    directions: Tensor  # [targets, width]: of the targets' embeddings
    # From rows and pieces, the cosine of each piece's embedding with its target's.
    likeness_at: Callable[[np.ndarray, np.ndarray], np.ndarray]


def mix(proposal: np.ndarray, masked: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    """What the vocabulary is searched by."""
    return proposal + _MASKED_WEIGHT * masked + _EMBEDDING_WEIGHT * likeness


@dataclass(frozen=True)
class PoolProposer:
    row: Row
    vocabulary: Vocabulary
    wording: Wording
    # Leave out the model's words.
    from_wordnet: bool
    sizes: PoolSizes

    def propose(self, batch: Batch, n: int) -> Batch:
        size = self.sizes.model
        wider = 2 * n > size and not self.from_wordnet
        batch, evidence, best, pools = self._pools(batch, 4 * n if wider else size)
        lists, wording = pools, self.wording
        if wider:
            more = map(wording.lemmas, batch.slots, (words[size:] for words in best))
            lists = list(map(wording.agreeing, batch.targets, batch.slots, more, pools))
        return batch.holding(lists, list(map(len, pools)), evidence)

    def consider(
        self, batch: Batch, given: Sequence[Sequence[str]], inflect: bool
    ) -> tuple[Batch, list[list[tuple[int, Candidate]]]]:
        batch, evidence, _, pools = self._pools(batch, self.sizes.model)
        written = (
            [self.wording.given(target, slot, word, inflect=inflect) for word in words]
            for target, slot, words in zip(batch.targets, batch.slots, given)
        )
        lists, places = zip(*map(self.wording.among, batch.targets, pools, written))
        return batch.holding(lists, list(map(len, pools)), evidence), list(places)

    def _pools(
        self, batch: Batch, k: int
    ) -> tuple[Batch, Evidence, list[list[str]], list[list[Candidate]]]:
        """The batch with its slots, and the evidence, each target's k best words and its pool."""
        targets, wording = batch.targets, self.wording
        evidence, best = self._search(batch, k)
        slots = list(map(wording.slot, targets, best))
        model, wordnet, labelled = self.sizes
        related = wording.lexicon.neighbours([slot.reading for slot in slots], wordnet)
        if self.from_wordnet:
            model = labelled = 0
        lemmas = (
            wording.lemmas(slot, words[:model]) + wording.labelled(slot, labelled) + near
            for slot, words, near in zip(slots, best, related)
        )
        pools = list(map(wording.agreeing, targets, slots, lemmas))
        return replace(batch, slots=slots), evidence, best, pools

    def _search(self, batch: Batch, k: int) -> tuple[Evidence, list[list[str]]]:
        backend, vocabulary, targets = self.row.backend, self.vocabulary, batch.targets
        rows = (self.row, Row(backend))
        probes = [row(*place) for place in zip(targets, batch.windows) for row in rows]
        logits = backend.predict(batch.sentences(), probes).unflatten(0, (-1, 2))
        scores = proposal_scores(logits, targets)
        own = vocabulary.directions([t.window.ids[t.start : t.end] for t in targets])
        likeness = vocabulary.likeness(own)
        # This is `mix` with few copies, as fresh memory costs more than the arithmetic does.
        mixed = vocabulary.of_words(scores[:, 0].add(scores[:, 1], alpha=_MASKED_WEIGHT))
        best = vocabulary.best(mixed.add_(likeness, alpha=_EMBEDDING_WEIGHT), targets, k)
        return Evidence(scores, own, partial(vocabulary.likeness_at, own, likeness)), best
