"""Whether a word reads as naturally in the target's place as the target does."""

from dataclasses import dataclass

import numpy as np

from ...encoder.backend import ProbingBackend
from ...encoder.kernels import log_totals
from ...encoder.probes import Probe
from ...types import Target
from ..batch import Batch
from ..vocabulary import scores_at
from . import Feature

# Log-probabilities below this say no more than that a word is unexpected.
_LOWEST = -16.0


def _own_pieces(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    """For each candidate, its target's first piece, and whether that is all of the target."""
    pairs = np.array([(t.window.ids[t.start], t.end - t.start) for t in batch.targets])
    return pairs[batch.owners, 0], pairs[batch.owners, 1] == 1


class Fluency(Feature):
    """The masked row's log-probability of a candidate, less the target's own. It costs no row."""

    name = "fluency"
    signals = ("fluency", "target_expected", "target_several_pieces")

    def __call__(self, batch: Batch) -> np.ndarray:
        (pieces, whole), (own_pieces, own_whole) = batch.first_pieces, _own_pieces(batch)
        masked = batch.evidence.scores[:, 1]
        new, own = (
            scores_at(masked, batch.owners, each).clip(_LOWEST, -_LOWEST / 2)
            for each in (pieces, own_pieces)
        )
        own = np.where(own_whole, own, _LOWEST / 2)
        return np.column_stack([np.where(whole, new - own, 0), own, ~own_whole])


@dataclass(frozen=True)
class Frame(Feature):
    """How much likelier a candidate makes the word on each side, against the target.

    By Bayes' rule that equals how much likelier the side word makes the candidate. So three
    probes of a target serve all its candidates: masked alone, and together with either side.
    """

    backend: ProbingBackend
    # Words on either side that are encoded again, since the stored ones have seen the target.
    reach: int = 1

    name = "frame"
    signals = (
        *("frame_fluency", "frame_left", "frame_right", "frame_worst"),
        *("target_frame_fluency", "target_frame_left", "target_frame_right"),
    )

    def __call__(self, batch: Batch) -> np.ndarray:
        probes = [p for place in zip(batch.targets, batch.windows) for p in self._probes(*place)]
        logits = self.backend.predict(batch.sentences(), probes).unflatten(0, (-1, 3))
        totals = log_totals(logits).cpu().numpy()[batch.owners]
        (pieces, whole), (own_pieces, own_whole) = batch.first_pieces, _own_pieces(batch)
        new, own = (scores_at(logits, batch.owners, each) - totals for each in (pieces, own_pieces))
        for values in (new, own):
            values[:, 1:] = (values[:, :1] - values[:, 1:]).clip(_LOWEST / 2, -_LOWEST / 2)
            values[:, 0] = values[:, 0].clip(_LOWEST)
        own[~own_whole] = _LOWEST / 2, 0, 0
        change = (new - own) * whole[:, None]
        return np.column_stack([change, change[:, 1:].min(1).clip(None, 0), own])

    def _probes(self, target: Target, window: int) -> list[Probe]:
        start, end, mask = target.start, target.end, self.backend.pieces.mask_id
        before = [word for word in target.window.words if word[1] <= start][-self.reach :]
        after = [word for word in target.window.words if word[0] >= end][: self.reach]
        alone = Probe(window, start, end, (mask,), (*before, *after))
        left, right = alone, alone
        if before:
            left = Probe(window, before[-1][0], end, (mask, mask), (*before[:-1], *after))
        if after:
            right = Probe(window, start, after[0][1], (mask, mask), (*before, *after[1:]), reads=0)
        return [alone, left, right]
