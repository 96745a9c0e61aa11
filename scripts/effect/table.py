"""Differences between arms, paired by seed."""

from collections.abc import Mapping, Sequence

import numpy as np

# By row, then by arm: one score a seed.
Scores = Mapping[str, Mapping[str, Sequence[float]]]


def paired(scores: Sequence[float], others: Sequence[float]) -> tuple[float, float, float]:
    """The mean difference, and the ends of its 95% interval by Student's t."""
    from scipy.stats import sem, t

    differences = np.subtract(scores, others)
    mean, half = differences.mean(), t.ppf(0.975, len(differences) - 1) * sem(differences)
    return mean, mean - half, mean + half


def markdown(scores: Scores) -> str:
    arms = [arm for arm in next(iter(scores.values())) if arm != "copies"]
    pairs = [(arm, "copies") for arm in arms]
    pairs += [("lexsub", arm) for arm in arms if arm != "lexsub" and "lexsub" in arms]
    rows = [["Model, training set, test", "copies", *(f"{a} − {b}" for a, b in pairs)]]
    rows.append(["---"] * len(rows[0]))
    for name, found in scores.items():
        cells = ("{:+.1f} ({:+.1f}, {:+.1f})".format(*paired(found[a], found[b])) for a, b in pairs)
        rows.append([name, f"{np.mean(found['copies']):.1f}", *cells])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
