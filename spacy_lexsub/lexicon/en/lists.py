"""Reads the word lists that are kept as TOML in data/."""

import tomllib
from pathlib import Path
from typing import Any

FORMAT = 1
DATA = Path(__file__).parent / "data"


def read_lists(name: str) -> dict[str, Any]:
    path = DATA / f"{name}.toml"
    lists = tomllib.loads(path.read_text("utf-8"))
    if lists["format"] != FORMAT:
        raise ValueError(f"{path} is from another release. Reinstall spacy_lexsub.")
    return lists


def entries(text: str) -> frozenset[str]:
    """The words and phrases of a list, in which "_" stands for a space."""
    return frozenset(entry.replace("_", " ") for entry in text.split())
