"""A loaded masked LM, as a ProbingBackend."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from ..types import Window
from .backend import Comparison, Head
from .kernels import projector
from .loading import save_pretrained
from .pieces import Pieces
from .probes import Pass, Probe, Sentences, bags, pack
from .runners import runner_for

# Rows per pass: a CPU is fastest while a layer's activations stay in its cache.
_CPU_ROWS, _GPU_ROWS = 1024, 8192
# Past 32 MB, a tensor is fresh memory from the system each time, which is slow to touch.
_CPU_TARGETS, _GPU_TARGETS = 90, 1024
_JUMBLE_WORDS = 64


class MaskedLM:
    def __init__(self, model: Any, tokenizer: Any, dtype: str) -> None:
        self.model, self._tokenizer, self._dtype = model, tokenizer, dtype
        self._runner = runner_for(model, dtype)
        self._memory: dict[tuple[Window, ...], Sentences] | None = None
        self.embeddings, self.device = self._runner.embeddings, self._runner.device
        self.n_layers: int = model.config.num_hidden_layers
        self.row_budget = _CPU_ROWS if self.device.type == "cpu" else _GPU_ROWS
        self.target_budget = _CPU_TARGETS if self.device.type == "cpu" else _GPU_TARGETS
        positions = getattr(model.config, "max_position_embeddings", 512)
        self.pieces = Pieces(
            tokenizer, positions - self._runner.first_position, len(self.embeddings)
        )

    def save(self, folder: Path) -> None:
        save_pretrained(self.model, self._tokenizer, folder)

    def projector(self, table: Tensor) -> Callable[[Tensor], Tensor]:
        return projector(table.to(self.embeddings.dtype), self._dtype)

    def encode(self, windows: Sequence[Window]) -> Sentences:
        if self._memory is not None and tuple(windows) in self._memory:
            return self._memory[tuple(windows)]
        sentences = Sentences(windows)
        self._runner.encode(sentences)
        if self._memory is not None:
            self._memory[tuple(windows)] = sentences
        return sentences

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """Encode each batch of windows only once, for asking many methods about the same few."""
        self._memory = {}
        try:
            yield
        finally:
            self._memory = None

    def predict(self, sentences: Sentences, probes: Sequence[Probe]) -> Tensor:
        passes = pack(sentences, probes, self.row_budget)
        parts = [self._runner.logits(each) for each in passes]
        return (parts[0] if len(parts) == 1 else torch.cat(parts)).float()

    def compare(
        self,
        sentences: Sentences,
        probes: Sequence[Probe],
        layers: Sequence[int],
        *,
        standardise: bool,
        head: Head | None = None,
    ) -> Comparison:
        passes = pack(sentences, probes, self.row_budget)
        parts = [self._compare(each, layers, standardise, head) for each in passes]
        return Comparison(*(torch.cat(each).cpu().numpy() for each in zip(*parts)))

    @cached_property
    def _spread(self) -> list[tuple[Tensor, Tensor]]:
        """Each layer's scale and mean per dimension, over a fixed jumble of words.

        A few huge dimensions rule raw cosines, and they differ from one model to the next.
        """
        words, size = list(self.pieces.words), min(_JUMBLE_WORDS, self.pieces.longest_window)
        # Common words come first in a vocabulary, and in a text they are the majority.
        ranks = np.geomspace(len(words) / 20, len(words) - 1, size).astype(int)
        jumble = [words[ranks[i * 37 % size]] for i in range(size)]
        prefix = self.pieces.prefix
        states = self.encode([Window((*prefix, *jumble, *self.pieces.suffix), ())]).states
        pairs = (torch.std_mean(each[len(prefix) :][:size].float(), 0) for each in states)
        return [(1 / (spread + 1e-6), mean) for spread, mean in pairs]

    def _compare(
        self, probes: Pass, layers: Sequence[int], standardise: bool, head: Head | None
    ) -> tuple[Tensor, Tensor]:
        new: list[range] = []
        old, own = [], []
        offsets = probes.sentences.offsets.tolist()
        for probe, row in zip(probes.probes, probes.first_rows):
            offset = offsets[probe.window]
            own.append(len(new))
            new.append(range(row, row + probe.own_rows))
            old.append(range(offset + probe.start, offset + probe.end))
            for start, end in probe.words:
                new.append(range(new[-1].stop, new[-1].stop + end - start))
                old.append(range(offset + start, offset + end))
        (new_rows, new_starts), (old_rows, old_starts) = (bags(g, self.device) for g in (new, old))
        products, read = [], []
        for layer, states in zip(layers, self._runner.states(probes, layers)):
            after = embedding_bag(new_rows, states, new_starts).float()
            before = embedding_bag(old_rows, probes.sentences.states[layer - 1], old_starts).float()
            if head and layer in head.layers:
                read.append(torch.stack([after[own], before[own]]))
            if standardise:
                scale, mean = self._spread[layer - 1]
                after, before = after.sub_(mean).mul_(scale), before.sub_(mean).mul_(scale)
            pairs = ((after, before), (after, after), (before, before))
            products.append(torch.stack([(a * b).sum(1) for a, b in pairs], dim=1))
        opinions = head(*torch.cat(read, dim=2)) if head else torch.zeros(0)
        return torch.stack(products, dim=1), opinions
