"""How often first words are fine in place, and how well the score knows which."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

_FLOORS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8)


class FirstWord(NamedTuple):
    score: float
    # None if nobody has judged it.
    fine: bool | None

    @classmethod
    def of(cls, first: tuple[str, float] | None, verdicts: Mapping[str, bool]) -> "FirstWord":
        """A target with no answer counts as not fine, and as the least sure."""
        return cls(-np.inf, False) if first is None else cls(first[1], verdicts.get(first[0]))


def precision_by_coverage(firsts: Sequence[FirstWord]) -> dict[str, float]:
    """In percent. Every target counts toward coverage, but only judged words toward precision."""
    ordered = sorted(firsts, key=lambda first: -first.score)
    parts = {
        "fine": ordered,
        "fine_surest_half": ordered[: round(len(ordered) / 2)],
        "fine_surest_third": ordered[: round(len(ordered) / 3)],
    }
    figures = {"items": len(firsts), "unjudged": sum(first.fine is None for first in firsts)}
    shares = {}
    for floor in _FLOORS:
        parts[f"fine_at_{floor}"] = passed = [first for first in ordered if first.score >= floor]
        shares[f"coverage_at_{floor}"] = 100 * len(passed) / len(ordered)
    precisions = {
        name: 100 * sum(verdicts) / len(verdicts)
        for name, part in parts.items()
        if (verdicts := [first.fine for first in part if first.fine is not None])
    }
    return precisions | shares | figures


def calibration(scores: np.ndarray, fine: np.ndarray) -> dict[str, float]:
    """In percent: the AUC, and the mean gap between score and truth over ten bands of score."""
    good, bad = scores[fine == 1], np.sort(scores[fine == 0])
    if not (len(good) and len(bad)):
        return {}
    beaten = (np.searchsorted(bad, good, "left") + np.searchsorted(bad, good, "right")) / 2
    gaps = np.bincount((scores * 10).astype(int), scores - fine)
    return {
        "score_auc": 100 * float(beaten.mean()) / len(bad),
        "score_gap": 100 * float(np.abs(gaps).sum()) / len(scores),
    }
