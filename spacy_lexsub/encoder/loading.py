"""Loads a model, and refuses one that would give random output."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer
from transformers.utils import logging

from .kernels import DTYPES

_EXAMPLE = "such as 'google-bert/bert-base-uncased'"
BASE_ADVICE = (
    "Set --base to a BERT with safetensors weights, such as "
    "'sentence-transformers/all-MiniLM-L6-v2'."
)
_NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"


@contextmanager
def quietly(*, progress: bool = False) -> Iterator[None]:
    """Hide the report of unused weights that every BERT checkpoint gets, and progress bars."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not progress:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


@contextmanager
def _without_conversion() -> Iterator[None]:
    """Else transformers asks the hub's bot for a pull request on a model with no safetensors."""
    before = os.environ.get(_NO_CONVERSION)
    os.environ[_NO_CONVERSION] = "1"
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(_NO_CONVERSION, None)
        else:
            os.environ[_NO_CONVERSION] = before


def save_pretrained(model: Any, tokenizer: Any, folder: Path) -> None:
    with quietly():
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)


def load_pretrained(
    name: str, revision: str | None, dtype: str, kind: Any = AutoModelForMaskedLM
) -> tuple[Any, Any]:
    """The model and its tokenizer, from a folder, the hub's cache or else the hub."""
    if Path(name).is_dir():
        with quietly():
            return _load(name, dtype, kind, local_files_only=True)
    with suppress(OSError, ValueError), quietly():
        return _load(name, dtype, kind, revision=revision, local_files_only=True)
    with quietly(progress=True):  # a download takes a while
        return _load(name, dtype, kind, revision=revision)


def _load(name: str, dtype: str, kind: Any, **source: Any) -> tuple[Any, Any]:
    masked, base = kind is AutoModelForMaskedLM, kind is AutoModel
    try:
        # Building a model may draw from torch's global generator.
        with torch.random.fork_rng(devices=[]), _without_conversion():
            model, report = kind.from_pretrained(
                name,
                dtype=DTYPES[dtype],
                attn_implementation="eager" if masked else None,
                output_loading_info=True,
                trust_remote_code=False,
                use_safetensors=True,
                **source,
            )
    except Exception as error:  # the hub, safetensors and json each raise their own
        if Path(name).is_dir():
            fix = "The folder needs the model's whole config.json and model.safetensors."
        elif masked:
            fix = (
                "Set model.name to a folder or to a masked LM with safetensors weights on the "
                f"Hugging Face hub, {_EXAMPLE}. The first use of a hub model needs the network."
            )
        elif base:
            fix = BASE_ADVICE
        else:
            fix = "Its first use needs the network; set verify to false to do without it."
        raise OSError(f"Could not load the model {name!r}. {fix} Cause: {_cause(error)}") from error
    # A student takes no pooler from its base, and a masked LM's checkpoint has none.
    missing = sorted(key for key in report["missing_keys"] if not key.startswith("pooler."))
    if missing and base:
        raise ValueError(f"The checkpoint {name!r} lacks weights ({missing[0]}). {BASE_ADVICE}")
    if missing:
        raise ValueError(
            f"The checkpoint {name!r} has no masked-LM head, or lacks other weights "
            f"({missing[0]}), so its output would be random. Set model.name to a masked LM, "
            f"{_EXAMPLE}."
        )
    return model.eval().requires_grad_(False), _load_tokenizer(name, model, source)


def _cause(error: BaseException) -> str:
    """An error's message on one line, with that of the error behind it, such as the hub's."""
    behind = error.__cause__
    return " ".join(str(error).split())[:600] + (f" ({_cause(behind)})" if behind else "")


def _load_tokenizer(name: str, model: Any, source: dict[str, Any]) -> Any:
    problem = (
        f"The model {name!r} has no usable tokenizer. Save its own beside it with "
        "tokenizer.save_pretrained(folder); it needs a tokenizer.json and a mask token."
    )
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False, **source)
    except Exception as error:
        if Path(name).is_dir():
            raise ValueError(f"{problem} Cause: {_cause(error)}") from error
        raise OSError(f"Could not fetch the tokenizer of {name!r}: {_cause(error)}") from error
    # Without tokenizer files, transformers makes up one that has only the special tokens.
    size = model.config.vocab_size
    # CamemBERT's tokenizer adds a token that has no embedding.
    added = sum(piece >= size for piece in tokenizer.added_tokens_decoder)
    matches = len(tokenizer.all_special_ids) + 1 < len(tokenizer) - added <= size
    mask = tokenizer.mask_token_id
    if not (matches and tokenizer.is_fast and mask is not None and mask < size):
        raise ValueError(problem)
    return tokenizer
