"""The whole words of a masked LM's vocabulary: searching them, and their embeddings."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from ..encoder.backend import ProbingBackend
from ..encoder.pieces import script_of
from ..encoder.probes import mean_rows
from ..lexicon.base import Lexicon, is_letters
from ..types import Target


class Vocabulary:
    """About half of a vocabulary's pieces are whole words, and a search leaves the rest out."""

    def __init__(self, backend: ProbingBackend, lexicon: Lexicon) -> None:
        self._backend, self._lexicon = backend, lexicon
        self._written = {
            piece: word
            for piece, word in backend.pieces.words.items()
            if is_letters(word) and lexicon.is_word(word.lower())
        }
        self._words = [word.lower() for word in self._written.values()]
        self._pieces = torch.tensor(list(self._written), dtype=torch.long, device=backend.device)
        # Each piece's place among the words, or -1.
        self._columns = np.full(len(backend.embeddings), -1)
        self._columns[list(self._written)] = range(len(self._words))
        self._barred = lru_cache(16)(self._bar)

    def _bar(self, script: str, lower: bool) -> Tensor:
        allowed = [
            column
            for column, (word, written) in enumerate(zip(self._words, self._written.values()))
            if (script == "LATIN" and word.isascii() or _in_script(word, script))
            and (len(word) > 1 or script == "UNSPACED" or self._lexicon.has_relations)
            # A capital in a cased vocabulary marks a name, or in German a noun.
            and (not lower or written == word)
        ]
        barred = torch.full([len(self._words)], -torch.inf)
        barred[allowed] = 0
        return barred.to(self._backend.device)

    def of_words(self, scores: Tensor) -> Tensor:
        """[..., vocabulary] as [..., words]."""
        return scores.flatten(0, -2).index_select(1, self._pieces).unflatten(0, scores.shape[:-1])

    def best(self, scores: Tensor, targets: Sequence[Target], k: int) -> list[list[str]]:
        """Each target's k best words in its script, from [targets, words], which it spoils."""
        for row, target in zip(scores, targets):
            row += self._barred(script_of(target.text), target.case == "lower")
        values, columns = scores.topk(min(k, len(self._words)))
        rows = columns.masked_fill_(values.isinf(), -1).tolist()
        return [[self._words[column] for column in row if column >= 0] for row in rows]

    @cached_property
    def _centre(self) -> Tensor:
        """Embeddings share a direction that says nothing about meaning: cosines leave it out."""
        weights = torch.zeros(len(self._columns), device=self._backend.device)
        weights[self._pieces] = 1 / max(1, len(self._words))
        return weights @ self._backend.embeddings.float()

    def directions(self, words: Sequence[Sequence[int]]) -> Tensor:
        """A unit vector for each word, given as its pieces: [words, width]."""
        centred = mean_rows(self._backend.embeddings, words).float().sub_(self._centre)
        return normalize(centred, out=centred)

    @cached_property
    def _cosines(self) -> Callable[[Tensor], Tensor]:
        return self._backend.projector(self.directions([[piece] for piece in self._written]))

    def likeness(self, directions: Tensor) -> Tensor:
        """The cosine of each direction with each word's: [directions, words]."""
        return self._cosines(directions)

    def likeness_at(
        self, directions: Tensor, likeness: Tensor, owners: np.ndarray, pieces: np.ndarray
    ) -> np.ndarray:
        """The cosine of each piece with its owner's direction, from `likeness` if it is a word."""
        columns, values = self._columns[pieces], np.empty(len(pieces), np.float32)
        listed = columns >= 0
        values[listed] = scores_at(likeness, owners[listed], columns[listed])
        if not listed.all():
            others = self.directions(pieces[~listed, None].tolist())
            values[~listed] = others.mul_(directions[owners[~listed]]).sum(1).cpu().numpy()
        return values


def scores_at(scores: Tensor, owners: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    """From [targets, ..., vocabulary], each owner's values for its piece: [owners, ...]."""
    rows, columns = torch.from_numpy(np.stack([owners, pieces])).to(scores.device)
    return scores[rows, ..., columns].cpu().numpy()


def _in_script(word: str, script: str) -> bool:
    return script_of(word[0]) == script == script_of(word[-1])
