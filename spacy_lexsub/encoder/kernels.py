"""Faster linear layers for a CPU. They share the model's weights, so it saves as it was."""

import torch
from torch import Tensor, nn

# What a model's weights are loaded as. int8 is made from float32, layer by layer.
DTYPES = {
    "float32": torch.float32,
    "float16": torch.float16,
    "bfloat16": torch.bfloat16,
    "int8": torch.float32,
}
_LARGEST_INT = 127


class OneDnnLinear(nn.Module):
    """float32 through oneDNN, which is about twice as fast as torch's default on AMD processors."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.weight, self.bias = weight, bias

    def forward(self, rows: Tensor) -> Tensor:
        return nn.functional.linear(rows.to_mkldnn(), self.weight, self.bias).to_dense()


class Int8Linear(nn.Module):
    """One scale for each output and each row, so that no row affects another."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.weight, self.bias = weight, bias
        integers, scales = _quantised(weight)
        self._integers, self._scales = integers.T, scales.T

    def forward(self, rows: Tensor) -> Tensor:
        integers, scales = _quantised(rows.flatten(0, -2))
        # Private, but torchao's public layer, which calls it too, is far slower without a compiler.
        output = torch._int_mm(integers, self._integers).float().mul_(scales).mul_(self._scales)
        output = output if self.bias is None else output.add_(self.bias)
        return output.unflatten(0, rows.shape[:-1])


def _quantised(rows: Tensor) -> tuple[Tensor, Tensor]:
    """[rows, width] as integers, and each row's scale [rows, 1]."""
    largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    scales = largest.clamp_min_(1e-12).div_(_LARGEST_INT)
    return (rows / scales).round_().to(torch.int8), scales


def linear(weight: Tensor, bias: Tensor | None, dtype: str) -> nn.Module | None:
    """A layer that is faster than nn.Linear for these weights, if there is one."""
    if dtype == "int8":
        return Int8Linear(weight, bias)
    on_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    if dtype == "float32" and weight.is_cpu and on_x86 and torch.backends.mkldnn.is_available():
        return OneDnnLinear(weight, bias)
    return None


def speed_up(model: nn.Module, dtype: str) -> None:
    """Swap a model's linear layers, in place."""
    for parent in list(model.modules()):
        for name, child in list(parent.named_children()):
            if type(child) is nn.Linear and (faster := linear(child.weight, child.bias, dtype)):
                setattr(parent, name, faster)
