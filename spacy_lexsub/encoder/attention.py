"""Attention over rows laid end to end, plugged into the model's own layers."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AttentionInterface

from .probes import Pass, Sentences, padded_ranges

IMPLEMENTATION = "spacy_lexsub"
# Any other device is faster with all the blocks at once.
_BLOCKWISE_DEVICE = "cpu"
# Steps to the unit of a scaled query, of a key or value, and of a weight, in `precise` attention.
_QUERY_STEPS, _STEPS, _WEIGHT_STEPS = 512, 64, 1024


class Layout:
    """Which rows of a pass attend to which. `layer` is the layer being run.

    If `precise`, all that is summed is first rounded to whole steps. float32 sums such numbers
    exactly and in any order, so a batch's shape leaves no noise in the last digit.
    """

    def __init__(
        self,
        rows: np.ndarray,
        mask: np.ndarray,
        positions: np.ndarray,
        key_positions: np.ndarray,
        device: torch.device,
        precise: bool,
    ) -> None:
        self.layer, self.precise = 0, precise
        self.positions = torch.from_numpy(positions).to(device)
        self._rows = torch.from_numpy(np.maximum(rows, 0)).to(device)
        self._unpad = torch.from_numpy(np.flatnonzero(rows >= 0)).to(device)
        self._mask, self._query_positions, self._key_positions = (
            mask,
            positions[rows],
            key_positions,
        )
        self._biases: dict[int | None, Tensor] = {}

    def _bias(self, reach: int | None, like: Tensor) -> Tensor:
        """The mask, to add to the scores; a sliding-window layer sees less than `reach` away."""
        if reach not in self._biases:
            mask = self._mask
            if reach is not None:
                distance = self._query_positions[:, :, None] - self._key_positions[:, None, :]
                mask = mask & (np.abs(distance) < reach)
            hidden = torch.from_numpy(~mask[:, None]).to(like.device)
            self._biases[reach] = hidden.to(like.dtype) * torch.finfo(like.dtype).min
        return self._biases[reach]

    def _flat(self, output: Tensor) -> Tensor:
        return output.transpose(1, 2).flatten(0, 1).index_select(0, self._unpad)

    def _mix(self, scores: Tensor, values: Tensor) -> tuple[Tensor, Tensor, Tensor | float]:
        """The values averaged by the scores' softmax, and its weights and what they sum to."""
        if not self.precise:
            weights = scores.softmax(-1, dtype=torch.float32)
            return weights.to(values.dtype) @ values, weights, 1.0
        shifts = scores.amax(-1, keepdim=True).sub_(math.log(_WEIGHT_STEPS))
        weights = scores.sub_(shifts).clamp_min_(-2).exp_().round_()
        totals = weights.sum(-1, keepdim=True)
        return (weights @ values).div_(totals), weights, totals

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, scale: float, reach: int | None
    ) -> Tensor:
        """All of [rows, heads, head width]."""
        raise NotImplementedError


def _gather(rows: Tensor, index: Tensor) -> Tensor:
    """[rows, heads, width] by [blocks, n] gives [blocks, heads, n, width]."""
    return rows.index_select(0, index.flatten()).unflatten(0, index.shape).transpose(1, 2)


class SentenceLayout(Layout):
    """Each window attends to itself, and leaves its keys, values and attention for the probes."""

    def __init__(self, sentences: Sentences, device: torch.device, precise: bool) -> None:
        rows = padded_ranges(sentences.offsets, sentences.lengths)
        positions = np.concatenate([np.arange(length) for length in sentences.lengths])
        super().__init__(rows, (rows >= 0)[:, None, :], positions, positions[rows], device, precise)
        self._sentences = sentences
        self.total_attention = torch.zeros(*rows.shape, rows.shape[1], device=device)

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, scale: float, reach: int | None
    ) -> Tensor:
        self._sentences.keys.append(key)
        self._sentences.values.append(value)
        query, key, value = (_gather(each, self._rows) for each in (query, key, value))
        scores = query @ key.transpose(2, 3) * scale + self._bias(reach, query)
        output, weights, totals = self._mix(scores, value)
        self.total_attention += (weights / totals).mean(1)
        return self._flat(output)


class ProbeLayout(Layout):
    """Each probe attends to itself and to the stored keys of the pieces that it leaves in place."""

    def __init__(self, probes: Pass, device: torch.device, precise: bool) -> None:
        rows, context, mask = probes.blocks()
        positions = np.array(probes.positions)
        context_positions = np.broadcast_to(np.arange(context.shape[1]), context.shape)
        super().__init__(
            rows, mask, positions, np.hstack([context_positions, positions[rows]]), device, precise
        )
        self._sentences = probes.sentences
        self._context = torch.from_numpy(np.maximum(context, 0)).to(device)
        self._padded = rows, context
        self._blocks: dict[int | None, list[tuple[slice, slice, Tensor]]] = {}

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, scale: float, reach: int | None
    ) -> Tensor:
        if query.device.type == _BLOCKWISE_DEVICE:
            return self._block_by_block(query, key, value, scale, reach)
        key, value = (
            torch.cat([_gather(stored[self.layer], self._context), _gather(new, self._rows)], 2)
            for stored, new in ((self._sentences.keys, key), (self._sentences.values, value))
        )
        output = torch.nn.functional.scaled_dot_product_attention(
            _gather(query, self._rows), key, value, self._bias(reach, query), scale=scale
        )
        return self._flat(output)

    def _block_by_block(
        self, query: Tensor, key: Tensor, value: Tensor, scale: float, reach: int | None
    ) -> Tensor:
        """The same without padding, in parts that stay in a CPU's cache."""
        output = torch.empty_like(query)
        old_key, old_value = self._sentences.keys[self.layer], self._sentences.values[self.layer]
        if reach not in self._blocks:
            self._blocks[reach] = list(self._trimmed(self._bias(reach, query).float()))
        for rows, context, bias in self._blocks[reach]:
            keys = torch.cat([old_key[context], key[rows]]).float().permute(1, 2, 0)
            values = torch.cat([old_value[context], value[rows]]).float().transpose(0, 1)
            scores = torch.baddbmm(bias, query[rows].float().transpose(0, 1), keys, alpha=scale)
            output[rows] = self._mix(scores, values)[0].transpose(0, 1)
        return output

    def _trimmed(self, biases: Tensor) -> Iterator[tuple[slice, slice, Tensor]]:
        """Each block's rows, its window's rows and its bias."""
        for padded_rows, padded_context, bias in zip(*self._padded, biases):
            rows, context = _as_slice(padded_rows), _as_slice(padded_context)
            n, own = rows.stop - rows.start, bias[..., len(padded_context) :]
            seen = bias[:, :n, : context.stop - context.start]
            yield rows, context, torch.cat([seen, own[:, :n, :n]], 2)


def _as_slice(padded: np.ndarray) -> slice:
    return slice(int(padded[0]), int(padded.max()) + 1)


def _attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    layout: Layout,
    scaling: float,
    sliding_window: int | None = None,
    **unused: Any,
) -> tuple[Tensor, None]:
    query, key, value = (each[0].transpose(0, 1) for each in (query, key, value))
    if not layout.precise:
        return layout.attend(query, key, value, scaling, sliding_window)[None], None
    steps = ((query, scaling * _QUERY_STEPS), (key, _STEPS), (value, _STEPS))
    query, key, value = (each.mul_(n).round_() for each, n in steps)
    output = layout.attend(query, key, value, 1 / (_QUERY_STEPS * _STEPS), sliding_window)
    return output.div_(_STEPS)[None], None


AttentionInterface.register(IMPLEMENTATION, _attention)
