"""The numerical side of fitting: a network by a softmax loss, and its calibration."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from ..method.ranker import Network

_DIGITS = 5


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


def train_network(
    signals: Sequence[str],
    inputs: Sequence[np.ndarray],
    merits: Sequence[np.ndarray],
    units: int = 6,
    penalty: float = 0.025,
    steps: int = 80,
) -> Network:
    """Fit so that, in each list, the softmax of the outputs matches the merits' shares."""
    useful = [(x, y / y.sum()) for x, y in zip(inputs, merits) if y.sum() > 0]
    if not useful:
        raise ValueError(
            "No gold word is among the candidates, so there is nothing to fit. Check the data."
        )
    rows = np.concatenate([x for x, _ in useful])
    mean, scale = rows.mean(0), rows.std(0)
    scale[scale < 1e-6] = np.inf  # a constant signal gets no weight
    x = torch.tensor((rows - mean) / scale, dtype=torch.float32)
    y = torch.tensor(np.concatenate([y for _, y in useful]), dtype=torch.float32)
    lengths = torch.tensor([len(y) for _, y in useful])
    present = torch.arange(int(lengths.max())) < lengths[:, None]

    generator = torch.Generator().manual_seed(0)
    weights = 0.1 * torch.randn(len(signals), 1 + units, generator=generator)
    biases, outputs = torch.zeros(1 + units), 0.3 * torch.randn(units, generator=generator)

    def loss() -> Tensor:
        sums = x @ weights + biases
        scores = sums[:, 0] + sums[:, 1:].tanh() @ outputs
        totals = torch.full(present.shape, -1e9).masked_scatter(present, scores).logsumexp(1)
        size = weights.square().sum() + outputs.square().sum() + 0.1 * biases.square().sum()
        return (totals.sum() - scores @ y) / len(useful) + penalty * size

    _minimise(loss, [weights, biases, outputs], steps)
    scaled = _rounded(weights.detach().numpy() / scale[:, None])
    shifted = _rounded(biases.detach().numpy() - mean @ scaled)
    return Network(list(signals), scaled, shifted, _rounded(outputs.detach().numpy()))


def train_calibration(
    names: Sequence[str], rows: np.ndarray, shares: np.ndarray
) -> dict[str, float]:
    """Logistic regression from the columns, the first of which is the merit, to the shares."""
    mean, scale = rows.mean(0), rows.std(0)
    scale[scale < 1e-6] = np.inf
    x, y = torch.tensor((rows - mean) / scale), torch.tensor(shares)
    weights, bias = torch.zeros(len(names), dtype=x.dtype), torch.zeros(1, dtype=x.dtype)

    def loss() -> Tensor:
        error = torch.nn.functional.binary_cross_entropy_with_logits(x @ weights + bias, y)
        return error + weights.square().sum() / len(y)

    _minimise(loss, [weights, bias], 200)
    scaled = _rounded(weights.detach().numpy() / scale)
    scaled[0] = max(scaled[0], 0.01)  # the score must keep the network's order
    return {
        "bias": round(bias.item() - float(mean @ scaled), _DIGITS),
        **dict(zip(names, scaled.tolist())),
    }
