"""Keeps a long run's results as they come, so that it can resume."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from spacy.language import Language
from tqdm import tqdm

from ..corpus import version1
from ..corpus.checkpoint import FORMAT, Checkpoint
from ..pipelines import describe
from .items import Item

_VERSION_1_ITEM = """id text start end lemma pos gold names judgements candidates key tokenised
coinco_ids""".split()


def run_resumably(
    nlp: Language,
    items: Sequence[Item],
    work: Callable[[Sequence[Item]], Sequence[Any]],
    path: Path | None,
    settings: Sequence[Any],
    batch_size: int,
) -> dict[str, Any]:
    """Each item's result, by id. A file that other work began is refused."""
    with ExitStack() as stack:
        checkpoint = stack.enter_context(_checkpoint(path)) if path else None
        done = _resume(checkpoint, nlp, items, settings) if checkpoint else {}
        waiting = [item for item in items if item.id not in done]
        bar = tqdm(total=len(items), initial=len(done), unit="item", mininterval=1)
        stack.enter_context(bar)
        for start in range(0, len(waiting), batch_size):
            batch = waiting[start : start + batch_size]
            results = dict(zip((item.id for item in batch), work(batch)))
            done |= results
            if checkpoint:
                checkpoint.add(_line(results))
            bar.update(len(batch))
    return {item.id: done[item.id] for item in items}


def discard(path: Path) -> None:
    with _checkpoint(path) as checkpoint:
        checkpoint.discard()


def _checkpoint(path: Path) -> Checkpoint:
    return Checkpoint(path, advice="Choose another output, or delete that file to start again.")


def _line(value: Any) -> bytes:
    return json.dumps(value).encode() + b"\n"


def _resume(
    checkpoint: Checkpoint, nlp: Language, items: Sequence[Item], settings: Sequence[Any]
) -> dict[str, Any]:
    run = [describe(nlp), *settings, items]
    content = checkpoint.log.read_bytes() if checkpoint.log.exists() else b""
    if checkpoint.stored() is None and content.startswith(b'{"format": 1, "run": '):
        reprs = [version1.as_repr("Item", item, _VERSION_1_ITEM) for item in items]
        began = version1.fingerprint([[version1.describe(nlp), *settings], reprs])
        if not content.startswith(_line({"format": 1, "run": began})):
            raise checkpoint.refusal(version1.CHANGED)
        _check_version_1(checkpoint, content, items)
        os.truncate(checkpoint.log, content.rindex(b"\n") + 1)
        checkpoint.adopt(run)
    else:
        checkpoint.resume(run)
    if not checkpoint.progress.size:
        checkpoint.add(_line({"format": FORMAT}))
    return _results(checkpoint.log.read_bytes().splitlines()[1:])


def _results(lines: Sequence[bytes]) -> dict[str, Any]:
    return {id_: result for line in lines for id_, result in json.loads(line).items()}


def _check_version_1(checkpoint: Checkpoint, content: bytes, items: Sequence[Item]) -> None:
    """It must hold the first items' results, and then at most the beginning of the next one's."""
    _, *lines, torn = content.split(b"\n")
    ids = list(dict.fromkeys(item.id for item in items))
    try:
        done = list(_results(lines))
    except (ValueError, AttributeError):
        raise checkpoint.refusal(version1.FOREIGN) from None
    opening = f"{{{json.dumps(ids[len(done)])}: ".encode() if len(done) < len(ids) else b"\n"
    if done != ids[: len(done)] or not opening.startswith(torn[: len(opening)]):
        raise checkpoint.refusal(version1.FOREIGN)
