"""What the proposer's rows say about a candidate."""

import numpy as np

from ..batch import Batch
from ..proposers.pool import mix
from ..vocabulary import scores_at
from . import Feature

# Softens the vocabulary search's scores into a belief in each word of the pool.
_TEMPERATURE = 4.0
# What a word of several pieces gets in place of a score or a rank, which only whole words have.
_NO_SCORE, _NO_RANK = -10.0, 40.0


class PaperProposal(Feature):
    """Equation 1; for a word of several pieces, their mean."""

    name = "paper_proposal"
    signals = ("proposal",)

    def __call__(self, batch: Batch) -> np.ndarray:
        lengths = np.array([len(word.pieces) for word in batch.words])
        pieces = np.array([piece for word in batch.words for piece in word.pieces])
        values = scores_at(batch.evidence, batch.owners.repeat(lengths), pieces)
        return np.add.reduceat(values, lengths.cumsum() - lengths) / lengths


class ProposalRows(Feature):
    """Equation 1 by the proposer's row and by a masked one, and a word's standing in the pool."""

    name = "proposal_rows"
    signals = (
        "proposal",
        "masked",
        "first_piece",
        "several_pieces",
        "proposal_rank",
        "vocabulary_rank",
        "belief",
    )

    def __call__(self, batch: Batch) -> np.ndarray:
        pieces, whole = batch.first_pieces
        proposal, masked = scores_at(batch.evidence.scores, batch.owners, pieces).T
        likeness = np.zeros_like(proposal)
        likeness[whole] = batch.evidence.likeness_at(batch.owners[whole], pieces[whole])
        mixed = mix(proposal, masked, likeness)
        voting = whole & batch.pooled[batch.mask]
        pool = batch.padded(np.where(voting, mixed, -np.inf), -np.inf)[:, batch.pooled.any(0)]
        # A soft count of the better words, so that a near tie cannot make a score jump.
        better = (0.5 + 0.5 * np.tanh(pool[batch.owners] - mixed[:, None])).sum(1)
        totals = np.logaddexp.reduce(pool / _TEMPERATURE, axis=1, initial=-1e9)
        size = batch.evidence.scores.shape[2]
        return np.column_stack(
            [
                np.where(whole, proposal, _NO_SCORE),
                np.where(whole, masked, _NO_SCORE),
                np.where(whole, _NO_SCORE, np.minimum(proposal, -5)),
                ~whole,
                np.log(np.where(whole, 0.5 + better, _NO_RANK)),
                # Vocabularies list the common words first.
                np.log((np.where(whole, pieces, size) + 1) / size),
                np.exp(np.where(voting, mixed / _TEMPERATURE - totals[batch.owners], -np.inf)),
            ]
        )
