"""Loads a masked LM, and refuses one that would give random output."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer
from transformers.utils import logging

_EXAMPLE = "such as 'google-bert/bert-base-uncased'"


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


def load_pretrained(name: str, revision: str | None, dtype: torch.dtype) -> tuple[Any, Any]:
    """The model and its tokenizer, from a folder, the hub's cache or else the hub."""
    if Path(name).is_dir():
        with quietly():
            return _load(name, dtype, local_files_only=True)
    with suppress(OSError, ValueError), quietly():
        return _load(name, dtype, revision=revision, local_files_only=True)
    with quietly(progress=True):  # a download takes a while
        return _load(name, dtype, revision=revision)


def _load(name: str, dtype: torch.dtype, **source: Any) -> tuple[Any, Any]:
    try:
        # Building a model may draw from torch's global generator.
        with torch.random.fork_rng(devices=[]):
            model, report = AutoModelForMaskedLM.from_pretrained(
                name,
                dtype=dtype,
                attn_implementation="eager",
                output_loading_info=True,
                trust_remote_code=False,
                use_safetensors=True,
                **source,
            )
    except Exception as error:  # the hub, safetensors and json each raise their own
        cause = str(error).strip().partition("\n")[0]
        if Path(name).is_dir():
            fix = "The folder needs a masked LM's whole config.json and model.safetensors."
        else:
            fix = (
                "Set model.name to a folder or to a masked LM on the Hugging Face hub, "
                f"{_EXAMPLE}. "
                "The first use of a hub model needs the network."
            )
        raise OSError(f"Could not load the model {name!r}. {fix} Cause: {cause}") from error
    if missing := sorted(report["missing_keys"]):
        raise ValueError(
            f"The checkpoint {name!r} has no masked-LM head, "
            f"or lacks other weights ({missing[0]}), "
            f"so its output would be random. Set model.name to a masked LM, {_EXAMPLE}."
        )
    return model.eval().requires_grad_(False), _load_tokenizer(name, model, source)


def _load_tokenizer(name: str, model: Any, source: dict[str, Any]) -> Any:
    problem = (
        f"The model {name!r} has no usable tokenizer. Save its own beside it with "
        "tokenizer.save_pretrained(folder); it needs a tokenizer.json and a mask token."
    )
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False, **source)
    except Exception as error:
        raise ValueError(problem) from error
    # Without tokenizer files, transformers makes up one that has only the special tokens.
    size = len(tokenizer)
    matches = len(tokenizer.all_special_ids) + 1 < size <= model.config.vocab_size
    if not (matches and tokenizer.is_fast and tokenizer.mask_token_id is not None):
        raise ValueError(problem)
    return tokenizer
