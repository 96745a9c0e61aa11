"""Tells whether interrupted work is the same as the work now asked for."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .records import Record

FORMAT = 1


def fingerprint(settings: Any) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True, default=repr).encode()).hexdigest()


def chained(digest: str, record: Record) -> str:
    """The fingerprint of the input so far, extended by one record."""
    return fingerprint([digest, record.fields])


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only once it is whole."""
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        yield unfinished
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


@dataclass
class Progress:
    settings: str
    # The input consumed, and the output that it gave.
    records: int = 0
    digest: str = ""
    bad: int = 0
    size: int = 0
    complete: bool = False

    def write(self, path: Path) -> None:
        with atomically(path) as unfinished:
            unfinished.write_text(json.dumps({"format": FORMAT, **asdict(self)}), "utf-8")

    @classmethod
    def read(cls, path: Path) -> "Progress":
        try:
            values = json.loads(path.read_bytes())
            if values.pop("format") <= FORMAT:
                return cls(**values)
        except (ValueError, KeyError, TypeError, AttributeError):
            pass
        raise ValueError(
            f"{path} is damaged or from a newer release. Add --overwrite to start again."
        )
