"""All that the method knows about the models that it runs."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
import torch
from torch import Tensor

from ..types import Window
from .pieces import Pieces
from .probes import Probe, Sentences


class Backend(Protocol):
    model: torch.nn.Module
    pieces: Pieces
    device: torch.device
    # About how many pieces to encode at once.
    row_budget: int
    # For how many targets to hold scores over the whole vocabulary.
    target_budget: int

    def encode(self, windows: Sequence[Window]) -> Any:
        """Whatever its other methods need to know of these windows."""

    def save(self, folder: Path) -> None: ...


class Head(Protocol):
    """Reads the states of new words and of those that they replace: [words, layers * width]."""

    @property
    def layers(self) -> tuple[int, ...]: ...

    def __call__(self, new: Tensor, old: Tensor) -> Tensor: ...


class Comparison(NamedTuple):
    # [words, layers, 3]: the dot product of the two mean vectors, and their squared lengths.
    # Cosines of single layers and of several together both follow from these.
    products: np.ndarray
    # What the head made of each probe's own word, if there was a head.
    opinions: np.ndarray


@runtime_checkable
class ProbingBackend(Backend, Protocol):
    """A backend that can say what a change to a window would do."""

    embeddings: Tensor  # [vocabulary, width]
    n_layers: int

    def projector(self, table: Tensor) -> Callable[[Tensor], Tensor]:
        """What gives vectors' dot products with a table's rows, in the model's own precision."""

    def predict(self, sentences: Sentences, probes: Sequence[Probe]) -> Tensor:
        """The logits at the row that each probe reads, on the device: [probes, vocabulary]."""

    def compare(
        self,
        sentences: Sentences,
        probes: Sequence[Probe],
        layers: Sequence[int],
        *,
        standardise: bool,
        head: Head | None = None,
    ) -> Comparison:
        """Set each probe's own rows, and then each of its `words`, against what stood there.

        A head's layers must be among `layers`.
        """


class Verifier(Protocol):
    def read(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """The log-probabilities of entailment, neutrality and contradiction: [pairs, 3]."""
