"""The paper's proposer: the masked LM's best words by one row, in the form that it gives them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from torch import Tensor

from ..batch import Batch, Candidate
from ..groups import groups_of
from ..vocabulary import Vocabulary
from ..wording import Wording
from .rows import Row, proposal_scores

_READING_WORDS = 100


@dataclass(frozen=True)
class PaperProposer:
    """Its evidence is equation 1 for every piece: [targets, vocabulary]."""

    row: Row
    vocabulary: Vocabulary
    wording: Wording
    neighbours: int | None
    # Take the wordnet's words instead, as one of the paper's baselines does.
    from_wordnet: bool

    def propose(self, batch: Batch, n: int) -> Batch:
        # Enough for n to be left when a lemma's other forms and the filtered words are gone.
        batch, scores, best = self._predict(batch, 5 * n + _READING_WORDS)
        if self.from_wordnet:
            related = self.wording.lexicon.neighbours([slot.reading for slot in batch.slots])
            found = map(self.wording.agreeing, batch.targets, batch.slots, related)
            lists = [each[:n] for each in found]
        else:
            lists = list(map(self.wording.as_proposed, batch.targets, batch.slots, best))
        return batch.holding(lists, [0] * len(lists), scores)

    def consider(
        self, batch: Batch, given: Sequence[Sequence[str]], inflect: bool
    ) -> tuple[Batch, list[list[tuple[int, Candidate]]]]:
        batch, scores, _ = self._predict(batch, _READING_WORDS)
        lists = []
        for target, slot, words in zip(batch.targets, batch.slots, given):
            found = [self.wording.given(target, slot, word, inflect=inflect) for word in words]
            # Words that are not lemmas get the lemmas that proposals would.
            lists.append(found if inflect else [self.wording.plain(target, c.text) for c in found])
        return batch.holding(lists, [0] * len(lists), scores), [list(enumerate(c)) for c in lists]

    def _predict(self, batch: Batch, k: int) -> tuple[Batch, Tensor, list[list[str]]]:
        rows = map(self.row, batch.targets, batch.windows)
        probes = [
            row._replace(words=group.words, exact=group.exact)
            for row, group in zip(rows, groups_of(batch, self.neighbours))
        ]
        logits = self.row.backend.predict(batch.sentences(), probes)
        scores = proposal_scores(logits[:, None], batch.targets)[:, 0]
        best = self.vocabulary.best(self.vocabulary.of_words(scores), batch.targets, k)
        return replace(batch, slots=list(map(self.wording.slot, batch.targets, best))), scores, best
