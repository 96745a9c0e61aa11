"""Attention over rows laid end to end, plugged into the model's own layers."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AttentionInterface

from .probes import Pass, Sentences, padded_ranges

IMPLEMENTATION = "spacy_lexsub"
# Any other device is faster with all the blocks at once.
_BLOCKWISE_DEVICE = "cpu"


class Layout:
    """Which rows of a pass attend to which. `layer` is the layer being run.

    If `precise`, attention is worked out in float64.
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
        weights = scores.softmax(-1, dtype=torch.promote_types(scores.dtype, torch.float32))
        self.total_attention += weights.mean(1)
        return self._flat(weights.to(value.dtype) @ value)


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
        self._blocks = list(zip(map(_as_slice, rows), map(_as_slice, context)))

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, scale: float, reach: int | None
    ) -> Tensor:
        if query.device.type == _BLOCKWISE_DEVICE:
            return self._block_by_block(query, key, value, scale, self._bias(reach, query))
        key, value = (
            torch.cat([_gather(stored[self.layer], self._context), _gather(new, self._rows)], 2)
            for stored, new in ((self._sentences.keys, key), (self._sentences.values, value))
        )
        output = torch.nn.functional.scaled_dot_product_attention(
            _gather(query, self._rows), key, value, self._bias(reach, query), scale=scale
        )
        return self._flat(output)

    def _block_by_block(
        self, query: Tensor, key: Tensor, value: Tensor, scale: float, biases: Tensor
    ) -> Tensor:
        """The same without padding, in parts that stay in a CPU's cache."""
        output, dtype = torch.empty_like(query), torch.promote_types(query.dtype, torch.float32)
        old_key, old_value = self._sentences.keys[self.layer], self._sentences.values[self.layer]
        for (rows, context), bias in zip(self._blocks, biases):
            n, own = rows.stop - rows.start, bias[..., self._context.shape[1] :]
            bias = torch.cat([bias[:, :n, : context.stop - context.start], own[:, :n, :n]], 2)
            keys = torch.cat([old_key[context], key[rows]]).to(dtype).permute(1, 2, 0)
            values = torch.cat([old_value[context], value[rows]]).to(dtype).transpose(0, 1)
            queries = query[rows].to(dtype).transpose(0, 1)
            scores = torch.baddbmm(bias.to(dtype), queries, keys, alpha=scale)
            output[rows] = (scores.softmax(-1) @ values).transpose(0, 1)
        return output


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
    dtype = torch.float64 if layout.precise else query.dtype
    queries, keys, values = (each[0].transpose(0, 1).to(dtype) for each in (query, key, value))
    return layout.attend(queries, keys, values, scaling, sliding_window).to(query.dtype)[None], None


AttentionInterface.register(IMPLEMENTATION, _attention)
