"""The encoder as a thinc Model, whose weights are loaded on first use."""

import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import srsly
import torch
from thinc.api import Model, Shim, get_torch_default_device

from ..types import Window
from .probes import Probe
from .student import Student
from .student_files import folder_of

if TYPE_CHECKING:
    from .backend import Backend, ProbingBackend
    from .entailment import EntailmentModel

ARCHITECTURE = "spacy-lexsub.MaskedLM.v1"


def build_model(
    name: str | None, revision: str | None, device: str | None, dtype: str | None
) -> Model:
    config = {"name": name, "revision": revision, "device": device, "dtype": dtype}
    return Model("masked_lm", _forward, shims=[EncoderShim(None, config)])


def _forward(
    model: Model, inputs: list[list[int]], is_train: bool
) -> tuple[list[np.ndarray], Callable]:
    """The logits [pieces, vocabulary] of each sequence of piece ids."""
    return model.shims[0](inputs, is_train)


class EncoderShim(Shim):
    def __init__(self, model: Any, config: dict[str, Any], optimizer: Any = None) -> None:
        super().__init__(model, config, optimizer)
        # Set by the component, for a config that names no model.
        self.default_name: str | None = None
        # thinc's default follows spacy.prefer_gpu().
        self.device = torch.device(self.cfg["device"] or get_torch_default_device())
        self.dtype = self.cfg["dtype"] or "float32"
        if self.dtype == "int8" and self.device.type != "cpu":
            raise ValueError(
                f"model.dtype int8 is for the CPU. On '{self.device}', use float16 or bfloat16."
            )
        self._verifier: EntailmentModel | None = None

    @property
    def name(self) -> str:
        name = self.cfg["name"] or self.default_name
        if name is None:
            raise ValueError(
                "The model has no name. Set model.name, or use it in a lexsub component."
            )
        return name

    @property
    def encoder(self) -> "Backend":
        if self._model is None:
            if self.cfg["revision"] and (Path(self.name).is_dir() or folder_of(self.name)):
                raise ValueError(
                    "model.revision is for hub models. Remove it, as this model is a folder."
                )
            self._load(self.name, self.cfg["revision"], fall_back=False)
        return self._model

    def verifier(self, source: str) -> "EntailmentModel":
        """The entailment model beside the encoder, from `source` unless it is loaded already."""
        from .entailment import EntailmentModel

        if self._verifier is None:
            self._verifier = EntailmentModel(source, self.encoder.device, self.dtype)
        return self._verifier

    def _load(self, source: str, revision: str | None, *, fall_back: bool) -> None:
        device = self.device
        if not _is_present(device):
            problem = f"model.device is '{device}', which torch cannot find on this machine."
            if not fall_back:
                raise ValueError(f"{problem} Set it to 'cpu', or install a torch built for it.")
            warnings.warn(f"{problem} The saved pipeline runs on the CPU instead.", stacklevel=2)
            device = torch.device("cpu")
        if folder := folder_of(source):
            self._model = Student(folder, device, self.cfg["dtype"])
        else:
            # Importing transformers' model classes takes seconds.
            from .loading import load_pretrained
            from .masked_lm import MaskedLM

            model, tokenizer = load_pretrained(source, revision, self.dtype)
            self._model = MaskedLM(model.to(device), tokenizer, self.dtype)
        self._verifier = None

    def __call__(
        self, inputs: list[list[int]], is_train: bool
    ) -> tuple[list[np.ndarray], Callable]:
        if isinstance(self.encoder, Student):
            raise ValueError("A student gives no logits for pieces. Use a masked LM for those.")
        outputs, encoder = [], cast("ProbingBackend", self.encoder)
        with torch.inference_mode():
            for ids in inputs:
                sentences = encoder.encode([Window(tuple(ids), ())])
                probes = [Probe(0, i, i + 1, (piece,)) for i, piece in enumerate(ids)]
                outputs.append(encoder.predict(sentences, probes).cpu().numpy())
        return outputs, lambda gradients: []  # the weights are frozen

    def to_disk(self, path: str | Path) -> None:
        self.encoder.save(Path(path))

    def from_disk(self, path: str | Path) -> "EncoderShim":
        self._load(str(path), None, fall_back=True)
        return self

    def to_bytes(self) -> bytes:
        return folder_to_bytes(self.to_disk)

    def from_bytes(self, data: bytes) -> "EncoderShim":
        folder_from_bytes(data, self.from_disk)
        return self


def _is_present(device: torch.device) -> bool:
    if device.type == "cuda":
        return (device.index or 0) < torch.cuda.device_count()
    return device.type == "cpu" or torch.backends.mps.is_available()


def folder_to_bytes(write: Callable[[Path], object]) -> bytes:
    """The files that `write` puts in a folder, as msgpack."""
    with TemporaryDirectory() as name:
        folder = Path(name) / "files"
        write(folder)
        files = (path for path in sorted(folder.rglob("*")) if path.is_file())
        return srsly.msgpack_dumps(
            {p.relative_to(folder).as_posix(): p.read_bytes() for p in files}
        )


def folder_from_bytes(data: bytes, read: Callable[[Path], object]) -> None:
    problem = "These bytes are cut short or were not written by lexsub. Save the pipeline again."
    try:
        files = dict(srsly.msgpack_loads(data))
    except Exception as error:
        raise ValueError(problem) from error
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        for relative, content in files.items():
            path = (folder / str(relative)).resolve()
            if folder not in path.parents or not isinstance(content, bytes):
                raise ValueError(problem)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        read(folder)
