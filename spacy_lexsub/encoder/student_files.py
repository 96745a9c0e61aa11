"""A student's folder: student.json, tokenizer.json and student.safetensors."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import safetensors.torch
import torch
from tokenizers import Tokenizer
from torch import Tensor

from .student_network import Network, Shape, Table

VERSION = 1
CONFIG, TOKENIZER, WEIGHTS = "student.json", "tokenizer.json", "student.safetensors"
# The name of the student that ships in the package.
SHIPPED = "lexsub-instant"
_LARGEST_INT = 127


@dataclass(frozen=True)
class StudentTokenizer:
    """As much of a transformers tokenizer as Pieces needs."""

    backend_tokenizer: Tokenizer
    mask_token_id: int
    unk_token_id: int | None
    all_special_ids: list[int]


@dataclass(frozen=True)
class Knowledge:
    """What is known of one part of speech's lemmas, apart from any sentence."""

    lemmas: list[str]
    seen: Tensor  # [lemmas + 1]: how often each was a target; the last stands for any other
    forward: Table
    backward: Table


@dataclass(frozen=True)
class Parts:
    network: Network
    tokenizer: StudentTokenizer
    knowledge: list[Knowledge]
    tags: list[str]
    language: str
    # The model that it was trained from, for credit.
    base: str


def is_student(name: str | Path) -> bool:
    return Path(name, CONFIG).is_file()


def folder_of(name: str) -> Path | None:
    """The folder of the student that a model's name stands for, if it stands for one."""
    if is_student(name):
        return Path(name)
    return Path(__file__).with_name("instant") if name == SHIPPED else None


def write(parts: Parts, folder: Path) -> None:
    tensors = {}
    for name, weights in parts.network.state_dict().items():
        weights = weights.float().cpu()
        if weights.dim() == 2:
            # With scales that float16 holds exactly, a loaded student saves the same bytes again.
            scales = (
                (weights.abs().amax(1, keepdim=True) / _LARGEST_INT).clamp(min=1e-4 / 64).half()
            )
            tensors[f"{name}.scales"] = scales
            weights = (weights / scales).round().clamp(-_LARGEST_INT, _LARGEST_INT).to(torch.int8)
        tensors[name] = weights
    for index, known in enumerate(parts.knowledge):
        tensors[f"seen.{index}"] = known.seen
        for side, table in (("forward", known.forward), ("backward", known.backward)):
            tensors |= {f"{side}.{index}.{name}": part for name, part in table._asdict().items()}
    tokenizer = parts.tokenizer
    config = {
        "version": VERSION,
        "language": parts.language,
        "base": parts.base,
        "shape": asdict(parts.network.shape),
        "special": [tokenizer.mask_token_id, tokenizer.unk_token_id, tokenizer.all_special_ids],
        "tags": parts.tags,
        "lemmas": [known.lemmas for known in parts.knowledge],
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / WEIGHTS).write_bytes(safetensors.torch.save(tensors))
    tokenizer.backend_tokenizer.save(str(folder / TOKENIZER), pretty=False)
    # Last, since this file is what makes the folder a student.
    (folder / CONFIG).write_text(json.dumps(config, separators=(",", ":")) + "\n", "utf-8")


def read(folder: Path) -> Parts:
    try:
        config = json.loads((folder / CONFIG).read_bytes())
        if (version := config["version"]) == VERSION:
            return _read(folder, config)
    except Exception as error:  # json, safetensors, tokenizers and torch each raise their own
        cause = str(error).strip().partition("\n")[0]
        raise ValueError(
            f"The student in {folder} is damaged. It needs the whole {CONFIG}, {TOKENIZER} and "
            f"{WEIGHTS} that `lexsub distil` wrote. Cause: {cause}"
        ) from error
    raise ValueError(
        f"The student in {folder} has format {version!r}, and this release reads {VERSION}. "
        "Upgrade spacy_lexsub."
    )


def _read(folder: Path, config: dict) -> Parts:
    # Not mapped: the file may be a temporary one, or be written again while this is in use.
    tensors = safetensors.torch.load((folder / WEIGHTS).read_bytes())
    with torch.random.fork_rng(devices=[]):
        network = Network(Shape(**config["shape"]))
    network.eval().requires_grad_(False)
    for name, weights in network.state_dict().items():
        if tensors[name].shape != weights.shape:
            raise ValueError(f"{name} has the wrong shape")
        weights.copy_(tensors.pop(name))
        if weights.dim() == 2:
            weights.mul_(tensors[f"{name}.scales"])
    knowledge = []
    for index, (lemmas, size) in enumerate(zip(config["lemmas"], network.shape.rows, strict=True)):
        if len(lemmas) != size:
            raise ValueError("the lemmas do not match the weights")
        forward, backward = (
            Table(*(tensors[f"{side}.{index}.{name}"] for name in Table._fields))
            for side in ("forward", "backward")
        )
        knowledge.append(Knowledge(lemmas, tensors[f"seen.{index}"], forward, backward))
    backend = Tokenizer.from_file(str(folder / TOKENIZER))
    if backend.get_vocab_size() > network.shape.pieces:
        raise ValueError("the tokenizer does not match the weights")
    tokenizer = StudentTokenizer(backend, *config["special"])
    return Parts(network, tokenizer, knowledge, config["tags"], config["language"], config["base"])
