"""Annotates a stream of records, in order, and resumes where it was stopped."""

import json
import os
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from tqdm import tqdm

from ..pipeline.extensions import stored_targets, targets_as_json
from ..pipelines import describe, suggester_of
from .records import Record, Source
from .resuming import Progress, atomically, chained, fingerprint

_BATCH_SIZE = 32
_SECONDS_BETWEEN_CHECKPOINTS = 0.2
START_AGAIN = "Choose another output, or add --overwrite to start again."


def complain(place: str, problem: object) -> None:
    tqdm.write(f"{place}: {str(problem).rstrip('.')}.", file=sys.stderr)


def _skip_docs(name: str, component: Any, docs: list[Doc] | None, error: Exception) -> None:
    if docs is None:  # a worker failed as a whole
        raise error
    for doc in docs:
        complain(doc._context[1] if doc._context else name, error)


def annotated(
    nlp: Language, records: Iterable[Record], n_process: int = 1
) -> Iterator[tuple[Record, Doc | None]]:
    """Every record in order, with its Doc, or with None once its problem has been reported."""
    waiting: deque[tuple[int, Record]] = deque()

    def inputs() -> Iterator[tuple[str | Doc, tuple[int, str]]]:
        for index, record in enumerate(records):
            waiting.append((index, record))
            if record.problem:
                complain(record.place, record.problem)
            else:
                yield record.as_input(nlp.vocab), (index, record.place)

    nlp.set_error_handler(_skip_docs)  # type: ignore[arg-type]
    for doc, (index, _) in nlp.pipe(
        inputs(), as_tuples=True, n_process=n_process, batch_size=_BATCH_SIZE
    ):
        while waiting[0][0] < index:
            yield waiting.popleft()[1], None
        yield waiting.popleft()[1], doc
    yield from ((record, None) for _, record in waiting)


def as_json(record: Record, doc: Doc) -> dict[str, Any]:
    return record.fields | {"targets": targets_as_json(stored_targets(doc))}


def json_line(fields: dict[str, Any]) -> bytes:
    line = json.dumps(fields, ensure_ascii=False)
    for separator in "\x85\u2028\u2029":  # some readers take these for line ends
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line.encode("utf-8", "backslashreplace") + b"\n"


def _docbin_entry(record: Record, doc: Doc) -> bytes:
    if record.doc is None:
        doc.user_data.update(
            {k: v for k, v in record.fields.items() if k not in ("text", "targets")}
        )
    data = doc.to_bytes(exclude=["tensor"])
    return len(data).to_bytes(8, "little") + data


def _gather_docbin(nlp: Language, spool: Path, output: Path) -> None:
    docs = DocBin(store_user_data=True)
    with spool.open("rb") as file:
        while size := int.from_bytes(file.read(8), "little"):
            docs.add(Doc(nlp.vocab).from_bytes(file.read(size)))
    with atomically(output) as unfinished:
        docs.to_disk(unfinished)


def check_apart(source: Source, output: Path) -> None:
    """Refuse an output that is the input under any name, or lies among its files."""
    inputs = [path.stat() for path in source.files()] or [os.fstat(0)]
    same = output.exists() and any(os.path.samestat(each, output.stat()) for each in inputs)
    path, target = source.path.resolve(), output.resolve()
    if same or (source.files() and (target.is_relative_to(path) or path.is_relative_to(target))):
        raise ValueError(
            f"The output {output} is, holds or lies inside the input. Choose another place."
        )


def annotate(
    nlp: Language, source: Source, output: Path, *, n_process: int, overwrite: bool
) -> int:
    """Write JSONL or a DocBin; "-" is standard output. Returns the number of bad records."""
    suggester = suggester_of(nlp)
    if str(output) == "-":
        suggester.load()
        progress = Progress("")
        _write(nlp, source.records(), sys.stdout.buffer, progress, None, n_process, docbin=False)
        return progress.bad
    check_apart(source, output)
    docbin = output.suffix.lower() == ".spacy"
    if not docbin and output.suffix.lower() not in (".jsonl", ".ndjson"):
        raise ValueError(
            f"The output {output} must end in .jsonl or .spacy, or be - for standard output."
        )
    # A DocBin cannot be appended to, so its Docs are spooled and gathered at the end.
    spool = output.with_name(f"{output.name}.partial") if docbin else output
    state = output.with_name(f".{output.name}.progress")
    records = source.records()
    progress = Progress(fingerprint(describe(nlp)))
    if not overwrite:
        progress = _resume(progress, records, state, spool, output)
    if progress.complete:
        print(f"{output} is already complete.", file=sys.stderr)
        return progress.bad
    suggester.load()  # once, before the workers fork, and before anything is overwritten
    output.parent.mkdir(parents=True, exist_ok=True)
    progress.write(state)
    with spool.open("ab") as file:
        file.truncate(progress.size)
        _write(nlp, records, file, progress, state, n_process, docbin=docbin)
    if docbin:
        _gather_docbin(nlp, spool, output)
    progress.complete, progress.size = True, output.stat().st_size
    progress.write(state)
    if docbin:
        spool.unlink()
    return progress.bad


def _resume(
    fresh: Progress, records: Iterator[Record], state: Path, spool: Path, output: Path
) -> Progress:
    """How far an earlier run came; the records that it dealt with are consumed."""
    if not any(path.exists() and path.stat().st_size for path in (spool, output)):
        return fresh
    if not state.exists():
        raise FileExistsError(f"{output} exists and is not an interrupted run's. {START_AGAIN}")
    progress = Progress.read(state)
    written = output if progress.complete else spool
    size = written.stat().st_size if written.exists() else 0
    if size < progress.size or (progress.complete and size > progress.size):
        raise ValueError(f"{written} has changed since it was written. {START_AGAIN}")
    digest = ""
    for record in islice(records, progress.records):
        digest = chained(digest, record)
        if record.problem:
            complain(record.place, record.problem)
    longer = progress.complete and next(records, None) is not None
    if (progress.settings, progress.digest) != (fresh.settings, digest) or longer:
        raise ValueError(f"{output} was begun with another input or other settings. {START_AGAIN}")
    return progress


def _write(
    nlp: Language,
    records: Iterator[Record],
    file: BinaryIO,
    progress: Progress,
    state: Path | None,
    n_process: int,
    *,
    docbin: bool,
) -> None:
    def checkpoint() -> None:
        file.flush()
        if state:
            os.fsync(file.fileno())  # the state must never run ahead of the output
            progress.write(state)

    due = 0.0
    for record, doc in tqdm(
        annotated(nlp, records, n_process), initial=progress.records, unit=" records", mininterval=1
    ):
        data = b""
        if doc is not None:
            try:
                data = _docbin_entry(record, doc) if docbin else json_line(as_json(record, doc))
            except (ValueError, TypeError, OverflowError) as error:
                complain(record.place, f"one of its fields cannot be stored ({error})")
        file.write(data)
        progress.records += 1
        progress.digest = chained(progress.digest, record)
        progress.bad += not data
        progress.size += len(data)
        if time.monotonic() > due:
            checkpoint()
            due = time.monotonic() + _SECONDS_BETWEEN_CHECKPOINTS
    checkpoint()
