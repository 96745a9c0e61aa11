"""A loaded masked LM, and the three things that the method asks of it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from ..types import Window
from .loading import quietly
from .pieces import Pieces
from .probes import Pass, Probe, Sentences, bags, pack
from .runners import BertRunner, runner_for

# Rows per pass: a CPU is fastest while a layer's activations stay in its cache.
_CPU_ROWS, _GPU_ROWS = 512, 8192


class Encoder:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self._tokenizer = model, tokenizer
        self._runner = runner_for(model)
        self.has_probes = isinstance(self._runner, BertRunner)
        self.embeddings, self.device = self._runner.embeddings, self._runner.device
        self.n_layers: int = model.config.num_hidden_layers
        self.row_budget = _CPU_ROWS if self.device.type == "cpu" else _GPU_ROWS
        positions = getattr(model.config, "max_position_embeddings", 512)
        self.pieces = Pieces(tokenizer, positions - self._runner.first_position)

    def save(self, folder: Path) -> None:
        with quietly():
            self.model.save_pretrained(folder)
            self._tokenizer.save_pretrained(folder)

    def encode(self, windows: Sequence[Window]) -> Sentences:
        sentences = Sentences(windows)
        self._runner.encode(sentences)
        return sentences

    def predict(self, sentences: Sentences, probes: Sequence[Probe]) -> Tensor:
        """The logits at each probe's last own row, on the device: [probes, vocabulary]."""
        passes = pack(sentences, probes, self.row_budget)
        return torch.cat([self._runner.logits(each) for each in passes]).float()

    def compare(
        self, sentences: Sentences, probes: Sequence[Probe], layers: Sequence[int]
    ) -> np.ndarray:
        """Set each probe's own rows, and then each of its `words`, against what stood there.

        Returns [words, layers, 3]: the dot product of the two mean vectors, and their squared
        lengths. Cosines of single layers and of several together both follow from these.
        """
        passes = pack(sentences, probes, self.row_budget)
        return torch.cat([self._compare(each, layers) for each in passes]).cpu().numpy()

    def _compare(self, probes: Pass, layers: Sequence[int]) -> Tensor:
        new, old = [], []
        offsets = probes.sentences.offsets.tolist()
        for probe, row in zip(probes.probes, probes.first_rows):
            offset = offsets[probe.window]
            new.append(range(row, row + probe.own_rows))
            old.append(range(offset + probe.start, offset + probe.end))
            for start, end in probe.words:
                new.append(range(new[-1].stop, new[-1].stop + end - start))
                old.append(range(offset + start, offset + end))
        (new_rows, new_starts), (old_rows, old_starts) = (bags(g, self.device) for g in (new, old))
        products = []
        for layer, states in zip(layers, self._runner.states(probes, layers)):
            after = embedding_bag(new_rows, states, new_starts).float()
            before = embedding_bag(old_rows, probes.sentences.states[layer - 1], old_starts).float()
            pairs = ((after, before), (after, after), (before, before))
            products.append(torch.stack([(a * b).sum(1) for a, b in pairs], dim=1))
        return torch.stack(products, dim=1)
