"""The model's signals before validation: two proposal rows, and its input embeddings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from ..encoder.encoder import Encoder
from ..encoder.probes import Probe, Sentences, mean_rows
from ..pipeline.presets import Method
from .proposal import per_target, proposal_probe, proposal_scores, scores_at
from .shortlist import Shortlist
from .words import Words

# The vocabulary is searched by the proposal row's score plus these shares of the others.
_MASKED_WEIGHT, _EMBEDDING_WEIGHT = 0.5, 25.0
# Softens that sum into a belief in each word of the pool.
_TEMPERATURE = 4.0
# What a word of several pieces gets in place of a score or a rank, which only whole words have.
_NO_SCORE, _NO_RANK = -10.0, 40.0


class Evidence(NamedTuple):
    scores: Tensor  # [targets, 2, vocabulary]: by the proposer's row and by a masked one
    mixed: Tensor  # [targets, vocabulary]
    directions: Tensor  # [targets, width]


class Witness:
    def __init__(self, encoder: Encoder, words: Words, method: Method, seed: int) -> None:
        self._encoder, self._method, self._seed = encoder, method, seed
        # Embeddings share a direction that says nothing about meaning: cosines leave it out.
        table = encoder.embeddings.float()
        weights = torch.zeros(len(table), device=table.device)
        weights[list(words.vocabulary)] = 1 / max(1, len(words.vocabulary))
        self._centre = weights @ table
        squares = torch.linalg.vector_norm(table, dim=1) ** 2 - 2 * (table @ self._centre)
        self._norms = (squares + self._centre @ self._centre).clamp_min(1e-12).sqrt()

    def hear(self, sentences: Sentences, shortlists: Sequence[Shortlist]) -> Evidence:
        """What the model says about each word of its vocabulary."""
        encoder, probes = self._encoder, []
        for each in shortlists:
            probes.append(proposal_probe(each, encoder, self._method, self._seed))
            probes.append(
                Probe(each.window, each.target.start, each.target.end, (encoder.pieces.mask_id,))
            )
        targets = [shortlist.target for shortlist in shortlists]
        scores = proposal_scores(encoder.predict(sentences, probes).unflatten(0, (-1, 2)), targets)
        own = self._directions([t.window.ids[t.start : t.end] for t in targets])
        mixed = (own.to(encoder.embeddings.dtype) @ encoder.embeddings.T).float()
        mixed.sub_((own @ self._centre)[:, None]).mul_(_EMBEDDING_WEIGHT / self._norms)
        mixed.add_(scores[:, 0]).add_(scores[:, 1], alpha=_MASKED_WEIGHT)
        return Evidence(scores, mixed, own)

    def _directions(self, pieces: Sequence[Sequence[int]]) -> Tensor:
        return normalize(mean_rows(self._encoder.embeddings, pieces).float().sub_(self._centre))

    def add_signals(self, evidence: Evidence, shortlists: Sequence[Shortlist]) -> None:
        of_word, device = self._encoder.pieces.of_word, self._encoder.device
        lists = [each.candidates for each in shortlists]
        candidates = [candidate for each in lists for candidate in each]
        if not candidates:
            return
        # Each distinct word's direction is worked out once for the batch.
        index: dict[tuple[int, ...], int] = {}
        forms, lemmas, own_lemmas = (
            torch.tensor([index.setdefault(pieces, len(index)) for pieces in each], device=device)
            for each in (
                [c.pieces for c in candidates],
                [of_word(c.lemma) for c in candidates],
                [of_word(each.reading.lemma) for each in shortlists],
            )
        )
        directions = self._directions(list(index))
        lengths = np.array([len(each) for each in lists])
        owners = torch.from_numpy(np.repeat(np.arange(len(lists)), lengths)).to(device)

        def cosines(words: Tensor, references: Tensor) -> list[np.ndarray]:
            return per_target((directions @ references.T)[words, owners].cpu().numpy(), lists)

        scores = scores_at(evidence.scores, [[c.pieces[:1] for c in each] for each in lists])
        by_form, by_lemma = (
            cosines(forms, evidence.directions),
            cosines(lemmas, directions[own_lemmas]),
        )
        for each, rows, embedding, lemma_embedding in zip(shortlists, scores, by_form, by_lemma):
            each.signals |= {"embedding": embedding, "lemma_embedding": lemma_embedding}
            self._add_scores(each, rows)
        beliefs = np.concatenate(
            [each.belief * (np.arange(len(each.belief)) < each.pooled) for each in shortlists]
        )
        centres = embedding_bag(
            lemmas,
            directions,
            torch.from_numpy(lengths.cumsum() - lengths).to(device),
            mode="sum",
            per_sample_weights=torch.from_numpy(beliefs).to(directions),
        )
        for each, centrality in zip(shortlists, cosines(lemmas, centres)):
            each.signals["centrality"] = centrality - each.belief  # its likeness to the others

    def _add_scores(self, shortlist: Shortlist, rows: np.ndarray) -> None:
        candidates, signals, pooled = shortlist.candidates, shortlist.signals, shortlist.pooled
        size = len(self._encoder.embeddings)
        pieces = np.array([c.pieces[0] if len(c.pieces) == 1 else size for c in candidates])
        whole = pieces < size
        proposal, masked = np.where(whole, rows.T, _NO_SCORE)
        mixed = proposal + _MASKED_WEIGHT * masked + _EMBEDDING_WEIGHT * signals["embedding"]
        pool = mixed[:pooled][whole[:pooled]]
        # A soft count of the better words, so that a near tie cannot make a score jump.
        better = (0.5 + 0.5 * np.tanh(pool - mixed[:, None])).sum(1)
        signals |= {
            "proposal": proposal,
            "masked": masked,
            "first_piece": np.where(whole, _NO_SCORE, np.minimum(rows[:, 0], -5)),
            "several_pieces": ~whole,
            "proposal_rank": np.log(np.where(whole, 0.5 + better, _NO_RANK)),
            # Vocabularies list the common words first.
            "vocabulary_rank": np.log((pieces + 1) / size),
        }
        believed = whole
        if pooled < len(candidates):
            members = set(candidates[:pooled])
            believed = whole & np.array([candidate in members for candidate in candidates])
        total = np.logaddexp.reduce(pool / _TEMPERATURE, initial=-1e9)
        shortlist.belief = np.exp(np.where(believed, mixed / _TEMPERATURE - total, -np.inf))
