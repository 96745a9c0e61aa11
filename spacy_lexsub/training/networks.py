"""The numerical side of fitting: a network that orders words, and its calibration."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy

from ..method.scorers.fitted import ODDS, Network

_DIGITS = 5
UNITS, PENALTY, STEPS = 8, 0.004, 100
# How much the mean loss on judged words counts, beside the mean loss on lists.
JUDGED_WEIGHT = 5.0
# That loss is larger, so its penalty is too.
JUDGED_PENALTY = 0.012


class Lessons(NamedTuple):
    """Flat over candidates."""

    inputs: np.ndarray  # [candidates, signals]
    owners: np.ndarray
    # Each list's sum is its weight among the lists.
    merits: np.ndarray
    # The chance that a word is right, or NaN if that is unknown.
    chances: np.ndarray
    # The most that its score may be.
    ceilings: np.ndarray


def _minimise(loss: Callable[[], Tensor], parameters: list[Tensor], steps: int) -> None:
    for parameter in parameters:
        parameter.requires_grad_()
    optimiser = torch.optim.LBFGS(
        parameters, max_iter=steps, history_size=20, line_search_fn="strong_wolfe"
    )

    def step() -> Tensor:
        optimiser.zero_grad()
        value = loss()
        value.backward()
        return value

    optimiser.step(step)


def _rounded(values: np.ndarray) -> np.ndarray:
    return np.array([float(f"{value:.{_DIGITS}g}") for value in values.flat]).reshape(values.shape)


def _standardised(rows: np.ndarray) -> tuple[Tensor, np.ndarray, np.ndarray]:
    mean, scale = rows.mean(0, dtype=float), rows.std(0, dtype=float)
    scale[scale < 1e-5] = np.inf  # a constant signal gets no weight
    return torch.tensor((rows - mean) / scale, dtype=torch.float32), mean, scale


def _surprise(odds: Tensor, chances: Tensor, ceilings: Tensor) -> Tensor:
    scores = (odds.sigmoid() * ceilings).clamp(1e-6, 1 - 1e-6)
    return binary_cross_entropy(scores, chances, reduction="sum") / max(1, len(chances))


def train_network(signals: Sequence[str], lessons: Lessons) -> Network:
    """Fit each list's softmax to its merits, and each judged word's sigmoid to its verdict."""
    judged = ~np.isnan(lessons.chances)
    if not (lessons.merits.any() or judged.any()):
        raise ValueError(
            "No gold word is among the candidates, so there is nothing to fit. Check the data."
        )
    x, mean, scale = _standardised(lessons.inputs)
    sizes = torch.from_numpy(np.unique(lessons.owners, return_counts=True)[1])
    merits = torch.tensor(lessons.merits / (lessons.merits.sum() or 1), dtype=torch.float32)
    list_weights = torch.segment_reduce(merits, "sum", lengths=sizes)
    verdicts = [torch.tensor(each[judged], dtype=torch.float32) for each in lessons[3:]]
    rows = torch.from_numpy(np.flatnonzero(judged))

    generator = torch.Generator().manual_seed(0)
    weights = 0.1 * torch.randn(len(signals), 1 + UNITS, generator=generator)
    biases, outputs = torch.zeros(1 + UNITS), 0.3 * torch.randn(UNITS, generator=generator)
    slope, shift = torch.ones(1), torch.zeros(1)
    penalty = JUDGED_PENALTY if judged.any() else PENALTY
    # Little data needs a firmer hand.
    penalty += 10 / (int(list_weights.count_nonzero()) + len(rows) + 100)
    # An earlier stage's odds are fitted already. Shrinking them would let weaker signals reorder.
    shrunk = torch.ones_like(weights)
    shrunk[[name == ODDS for name in signals], 0] = 0

    def loss() -> Tensor:
        sums = torch.addmm(biases, x, weights)
        scores = sums[:, 0] + sums[:, 1:].tanh() @ outputs
        totals = torch.segment_reduce(scores.clamp(-60, 60).exp(), "sum", lengths=sizes).log()
        size = (shrunk * weights).square().sum() + outputs.square().sum()
        size = size + 0.1 * biases.square().sum()
        pointwise = _surprise(slope * scores[rows] + shift, *verdicts)
        return totals @ list_weights - scores @ merits + JUDGED_WEIGHT * pointwise + penalty * size

    _minimise(loss, [weights, biases, outputs, slope, shift], STEPS)
    scaled = _rounded(weights.detach().numpy() / scale[:, None])
    shifted = _rounded(biases.detach().numpy() - mean @ scaled)
    return Network(list(signals), scaled, shifted, _rounded(outputs.detach().numpy()))


def train_calibration(
    names: Sequence[str], rows: np.ndarray, chances: np.ndarray, ceilings: np.ndarray
) -> dict[str, float]:
    """Logistic regression from the columns, the first of which is the merit, to the chances."""
    x, mean, scale = _standardised(rows)
    verdicts = [torch.tensor(each, dtype=torch.float32) for each in (chances, ceilings)]
    weights, bias = torch.zeros(len(names)), torch.zeros(1)

    def loss() -> Tensor:
        return _surprise(x @ weights + bias, *verdicts) + weights.square().sum() / len(x)

    _minimise(loss, [weights, bias], 200)
    scaled = _rounded(weights.detach().numpy() / scale)
    scaled[0] = max(scaled[0], 0.01)  # the score must keep the network's order
    return {
        "bias": round(bias.item() - float(mean @ scaled), _DIGITS),
        **dict(zip(names, scaled.tolist())),
    }
