"""The model's signals before validation: a few proposal rows, and its input embeddings."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from ..encoder.encoder import Encoder
from ..encoder.probes import Probe, Sentences, mean_rows
from ..presets import Method
from .proposal import per_target, proposal_probe, proposal_scores, scores_at
from .shortlist import Shortlist
from .words import Words

# How the rows and the embeddings combine to search the vocabulary.
MIX = {"proposal": 1.0, "beside": 0.5, "conjoined": 0.5, "embedding": 25.0}


class Evidence(NamedTuple):
    rows: list[str]
    scores: Tensor  # [targets, rows, vocabulary]
    mixed: Tensor  # [targets, vocabulary]
    directions: Tensor  # [targets, width]


class Witness:
    def __init__(self, encoder: Encoder, words: Words, method: Method, seed: int) -> None:
        self._encoder, self._method, self._seed = encoder, method, seed
        self._conjunction = words.lexicon.conjunction
        # Embeddings share a direction that says nothing about meaning: cosines leave it out.
        table = encoder.embeddings.float()
        weights = torch.zeros(len(table), device=table.device)
        weights[list(words.vocabulary)] = 1 / max(1, len(words.vocabulary))
        self._centre = weights @ table
        squares = torch.linalg.vector_norm(table, dim=1) ** 2 - 2 * (table @ self._centre)
        self._norms = (squares + self._centre @ self._centre).clamp_min(1e-12).sqrt()

    def hear(self, sentences: Sentences, shortlists: Sequence[Shortlist]) -> Evidence:
        """What the model says about each word of its vocabulary."""
        probes = [self._probes(shortlist) for shortlist in shortlists]
        logits = self._encoder.predict(sentences, [p for each in probes for p in each.values()])
        targets = [shortlist.target for shortlist in shortlists]
        scores = proposal_scores(logits.unflatten(0, (len(targets), -1)), targets)
        own = self._directions([t.window.ids[t.start : t.end] for t in targets])
        table = self._encoder.embeddings
        mixed = (own.to(table.dtype) @ table.T).float().sub_((own @ self._centre)[:, None])
        mixed *= MIX["embedding"] / self._norms
        for row, name in enumerate(probes[0]):
            mixed.add_(scores[:, row], alpha=MIX.get(name, 0))
        return Evidence(list(probes[0]), scores, mixed, own)

    def _probes(self, shortlist: Shortlist) -> dict[str, Probe]:
        window, target, pieces = shortlist.window, shortlist.target, self._encoder.pieces
        mask = (pieces.mask_id,)
        probes = {
            "proposal": proposal_probe(shortlist, self._encoder, self._method, self._seed),
            "beside": Probe(window, target.start, target.start, mask),
        }
        if self._conjunction:
            joined = pieces.of_word(self._conjunction) + mask
            probes["conjoined"] = Probe(window, target.end, target.end, joined)
        return probes

    def _directions(self, pieces: Sequence[Sequence[int]]) -> Tensor:
        return normalize(mean_rows(self._encoder.embeddings, pieces).float() - self._centre)

    def add_signals(self, evidence: Evidence, shortlists: Sequence[Shortlist]) -> None:
        of_word = self._encoder.pieces.of_word
        pieces = [[c.pieces for c in each.candidates] for each in shortlists]
        rows = scores_at(evidence.scores, [[word[:1] for word in words] for words in pieces])
        lemmas = self._directions([of_word(each.reading.lemma) for each in shortlists])
        cosines = []
        for i, each in enumerate(shortlists):
            forms = self._directions(pieces[i])
            bases = self._directions([of_word(c.lemma) for c in each.candidates])
            w = evidence.mixed[i, [p[0] for p in pieces[i][: each.pooled]]] - 100 * torch.tensor(
                [len(p) > 1 for p in pieces[i][: each.pooled]]
            )
            gram = bases @ bases[: each.pooled].T
            gram = gram * (gram < 0.999)
            cosines.append(
                torch.stack(
                    [forms @ evidence.directions[i], bases @ lemmas[i], gram @ (w / 4).softmax(0)],
                    1,
                )
            )
        by_target = per_target(torch.cat(cosines).cpu().numpy(), pieces)
        for each, scores, cosine in zip(shortlists, rows, by_target):
            each.signals.update(zip(evidence.rows, scores.T))
            each.signals.update(zip(("embedding", "lemma_embedding", "centrality"), cosine.T))
