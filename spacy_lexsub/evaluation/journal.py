"""Keeps a long run's results as they come, so that it can resume."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..corpus.resuming import fingerprint
from .items import Item


def run_resumably(
    items: Sequence[Item],
    work: Callable[[Sequence[Item]], Sequence[Any]],
    path: Path | None,
    settings: Any,
    batch_size: int,
) -> dict[str, Any]:
    """Each item's result, by id. The file's are reused if items and settings are the same."""
    header = {"format": 1, "run": fingerprint([settings, items])}
    done = _read(path, header) if path else {}
    waiting = [item for item in items if item.id not in done]
    with tqdm(total=len(items), initial=len(done), unit="item", mininterval=1) as progress:
        for start in range(0, len(waiting), batch_size):
            batch = waiting[start : start + batch_size]
            results = dict(zip((item.id for item in batch), work(batch)))
            done |= results
            if path:
                with path.open("a", encoding="utf-8") as file:
                    file.write(json.dumps(results) + "\n")
            progress.update(len(batch))
    return {item.id: done[item.id] for item in items}


def _read(path: Path, header: dict[str, Any]) -> dict[str, Any]:
    first = json.dumps(header).encode() + b"\n"
    content = path.read_bytes() if path.exists() else b""
    if not content.startswith(first):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(first)
        return {}
    whole = content.rindex(b"\n") + 1  # the last line may have been cut short
    with path.open("r+b") as file:
        file.truncate(whole)
    lines = content[len(first) : whole].splitlines()
    return {id_: result for line in lines for id_, result in json.loads(line).items()}
