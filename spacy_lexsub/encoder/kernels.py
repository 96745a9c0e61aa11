"""Faster arithmetic for a CPU. Layers share the model's weights, so it saves as it was."""

import warnings
from collections.abc import Callable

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
# float32 holds any sum of this many products of such integers exactly.
_EXACT_TERMS = 2**24 // _LARGEST_INT**2
_CACHED_VALUES, _REFERENCE_COLUMNS = 400_000, 256
_USUAL_VECTORS = 48


class OneDnnLinear(nn.Module):
    """float32 through oneDNN: on AMD with AVX-512, about twice as fast as torch's default."""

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
        self._product = _integer_product if has_int8_kernel() else _float_product

    def forward(self, rows: Tensor) -> Tensor:
        integers, scales = _quantised(rows.flatten(0, -2))
        sums = self._product(integers, self._integers)
        # In place, as fresh memory of this size costs more than the arithmetic does.
        output = sums.view(torch.float32).copy_(sums).mul_(scales).mul_(self._scales)
        output = output if self.bias is None else output.add_(self.bias)
        return output.unflatten(0, rows.shape[:-1])


def _integer_product(left: Tensor, right: Tensor) -> Tensor:
    # Private, but torchao's public layer, which calls it too, is far slower without a compiler.
    return torch._int_mm(left, right)


def _float_product(left: Tensor, right: Tensor) -> Tensor:
    """The same integers as torch's kernel gives, at the speed of float32."""
    parts = zip(left.split(_EXACT_TERMS, 1), right.split(_EXACT_TERMS))
    return torch.stack([(a.float() @ b.float()).int() for a, b in parts]).sum(0).int()


def has_int8_kernel() -> bool:
    """Without oneDNN and AVX-512 VNNI, torch runs a loop that is 16 times slower than float32."""
    onednn = torch.backends.mkldnn.is_available() and torch.backends.mkldnn.enabled
    if not (onednn and torch.cpu.get_capabilities().get("avx512_vnni")):
        return False
    # If ONEDNN_MAX_CPU_ISA holds it to older instructions, its sums overflow without a sign.
    largest = torch.full((32, 64), _LARGEST_INT, dtype=torch.int8)
    return bool((_integer_product(largest, largest.T) == 64 * _LARGEST_INT**2).all())


def _quantised(rows: Tensor) -> tuple[Tensor, Tensor]:
    """[rows, width] as integers, and each row's scale [rows, 1]."""
    largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    scales = largest.clamp_min_(1e-12).div_(_LARGEST_INT)
    return (rows / scales).round_().to(torch.int8), scales


def _onednn_is_faster() -> bool:
    """torch's default, MKL, is the faster on Intel, and on any CPU without AVX-512."""
    avx512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
    intel = "Intel" in torch.cpu.get_capabilities().get("cpu_name", "")
    return avx512 and not intel and torch.backends.mkldnn.is_available()


def linear(weight: Tensor, bias: Tensor | None, dtype: str) -> nn.Module | None:
    """A layer that is faster than nn.Linear for these weights, if there is one."""
    if dtype == "int8":
        return Int8Linear(weight, bias)
    if dtype == "float32" and weight.is_cpu and _onednn_is_faster():
        return OneDnnLinear(weight, bias)
    return None


def projector(table: Tensor, dtype: str) -> Callable[[Tensor], Tensor]:
    """From a few vectors, their float32 products with a long table's rows: [vectors, rows]."""
    layer = linear(table, None, dtype)
    if isinstance(layer, OneDnnLinear):
        # Private, but the public layer lays the table out afresh at each call, for half its time.
        ops = torch.ops.mkldnn
        packed = ops._reorder_linear_weight(table, _USUAL_VECTORS)
        return lambda vectors: ops._linear_pointwise(vectors, packed, None, "none", [], "")
    return layer or (lambda vectors: (vectors.to(table.dtype) @ table.T).float())


def log_totals(logits: Tensor) -> Tensor:
    """The logsumexp over the last dimension, in parts small enough to stay in a CPU's cache."""
    rows = logits.flatten(0, -2)
    parts = rows.split(_CACHED_VALUES // rows.shape[1] + 1) if rows.is_cpu else [rows]
    # log_softmax is one fused kernel, so this is faster than logsumexp's several. It lowers every
    # logit by the total, which is read off the largest of a few, as any one may be infinite.
    n = _REFERENCE_COLUMNS
    lowered = torch.cat([part.log_softmax(1)[:, :n].amax(1) for part in parts])
    return (rows[:, :n].amax(1) - lowered).view(logits.shape[:-1])


def speed_up(model: nn.Module, dtype: str) -> None:
    """Swap a model's linear layers, in place."""
    if dtype == "int8" and not has_int8_kernel():
        warnings.warn(
            "model.dtype int8 is fast only on a CPU with AVX-512 VNNI. Here it gives the same "
            "scores, but float32 is faster.",
            stacklevel=2,
        )
    for parent in list(model.modules()):
        for name, child in list(parent.named_children()):
            if type(child) is nn.Linear and (faster := linear(child.weight, child.bias, dtype)):
                setattr(parent, name, faster)
