"""The whole words of a masked LM's vocabulary: searching them, and their embeddings."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import torch
from torch import Tensor
from torch.nn.functional import normalize

from ..encoder.backend import ProbingBackend
from ..encoder.pieces import script_of
from ..encoder.probes import mean_rows
from ..lexicon.base import Lexicon, is_letters
from ..types import Target


class Vocabulary:
    def __init__(self, backend: ProbingBackend, lexicon: Lexicon) -> None:
        self._backend, self._lexicon = backend, lexicon
        self.size = len(backend.embeddings)
        self._words = {
            piece: word.lower()
            for piece, word in backend.pieces.words.items()
            if is_letters(word) and lexicon.is_word(word.lower())
        }
        self._barred = lru_cache(16)(self._bar)

    def _bar(self, script: str, lower: bool) -> Tensor:
        written = self._backend.pieces.words
        allowed = [
            piece
            for piece, word in self._words.items()
            if (script == "LATIN" and word.isascii() or _in_script(word, script))
            and (len(word) > 1 or script == "UNSPACED" or self._lexicon.has_relations)
            # A capital in a cased vocabulary marks a name, or in German a noun.
            and (not lower or written[piece] == word)
        ]
        barred = torch.full([self.size], -torch.inf)
        barred[allowed] = 0
        return barred.to(self._backend.device)

    def best(self, scores: Tensor, targets: Sequence[Target], k: int) -> list[list[str]]:
        """Each target's k best whole words in its script, from [targets, vocabulary]."""
        kinds = [(script_of(target.text), target.case == "lower") for target in targets]
        usual = max(set(kinds), key=kinds.count)
        allowed = scores + self._barred(*usual)
        for row in (row for row, kind in enumerate(kinds) if kind != usual):
            allowed[row] = scores[row] + self._barred(*kinds[row])
        values, pieces = allowed.topk(min(k, self.size))
        rows = pieces.masked_fill_(values.isinf(), -1).tolist()
        return [[self._words[piece] for piece in row if piece >= 0] for row in rows]

    @cached_property
    def _centre(self) -> Tensor:
        """Embeddings share a direction that says nothing about meaning: cosines leave it out."""
        weights = torch.zeros(self.size, device=self._backend.device)
        weights[list(self._words)] = 1 / max(1, len(self._words))
        return weights @ self._backend.embeddings.float()

    @cached_property
    def _norms(self) -> Tensor:
        table, centre = self._backend.embeddings.float(), self._centre
        squares = torch.linalg.vector_norm(table, dim=1) ** 2 - 2 * (table @ centre)
        return (squares + centre @ centre).clamp_min(1e-12).sqrt()

    def directions(self, words: Sequence[Sequence[int]]) -> Tensor:
        """A unit vector for each word, given as its pieces: [words, width]."""
        centred = mean_rows(self._backend.embeddings, words).float().sub_(self._centre)
        return normalize(centred, out=centred)

    def likeness(self, directions: Tensor) -> Tensor:
        """The cosine of each direction with each piece's: [directions, vocabulary]."""
        products = self._backend.project(directions)
        return products.sub_((directions @ self._centre)[:, None]).div_(self._norms)


def _in_script(word: str, script: str) -> bool:
    return script_of(word[0]) == script == script_of(word[-1])
