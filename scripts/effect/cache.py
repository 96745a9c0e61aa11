"""Keeps each finished piece of work under a digest of what decides it, so that a run resumes."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import srsly

FORMAT = 1


def cached(folder: Path, key: Any, work: Callable[[], Any]) -> Any:
    digest = hashlib.sha256(json.dumps([FORMAT, key]).encode()).hexdigest()
    path = folder / f"{digest[:20]}.msgpack"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        srsly.write_msgpack(partial, work())
        partial.replace(path)
    return srsly.read_msgpack(path)
