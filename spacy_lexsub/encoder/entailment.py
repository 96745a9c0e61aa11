"""An entailment model, which reads one text beside another."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification

from .kernels import speed_up
from .loading import load_pretrained, save_pretrained

_LABELS = ("entailment", "neutral", "contradiction")
_LONGEST_PAIR, _CPU_ROWS, _GPU_ROWS = 256, 1024, 16_384


class EntailmentModel:
    def __init__(self, source: str, device: torch.device, dtype: str) -> None:
        model, self._tokenizer = load_pretrained(
            source, None, dtype, AutoModelForSequenceClassification
        )
        self.model, self._device = model.to(device), device
        speed_up(self.model, dtype)
        places = {label.lower(): i for i, label in model.config.id2label.items()}
        self._columns = [places[label] for label in _LABELS]

    def read(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        encoded = self._tokenizer(
            list(pairs), truncation=True, max_length=_LONGEST_PAIR, split_special_tokens=True
        )
        # Pairs of one length run together: with no padding, none can affect another.
        by_length = defaultdict(list)
        for i, ids in enumerate(encoded.input_ids):
            by_length[len(ids)].append(i)
        budget = _CPU_ROWS if self._device.type == "cpu" else _GPU_ROWS
        chances = torch.empty(len(pairs), len(_LABELS), device=self._device)
        for length, members in by_length.items():
            for part in np.array_split(members, -(-len(members) // (budget // length))):
                inputs = {
                    name: torch.tensor([values[i] for i in part], device=self._device)
                    for name, values in encoded.items()
                }
                chances[part] = self.model(**inputs).logits.float().log_softmax(-1)
        return chances[:, self._columns].cpu().numpy()

    def save(self, folder: Path) -> None:
        save_pretrained(self.model, self._tokenizer, folder)
