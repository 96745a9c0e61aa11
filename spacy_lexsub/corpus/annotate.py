"""Annotates a stream of records, in order, and resumes where it was stopped."""

import sys
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from tqdm import tqdm

from ..pipelines import describe, suggester_of
from . import version1
from .batches import Render, as_json, batches
from .checkpoint import Checkpoint
from .formats import docbin, jsonl
from .records import Record, Source, check_targets_may_go, reported, tell
from .workers import check_processes, outcomes


def json_entry(record: Record, doc: Doc) -> bytes:
    return jsonl.entry(as_json(record, doc))


def _docbin_entry(record: Record, doc: Doc) -> bytes:
    if record.doc is None:
        check_targets_may_go(record)
        doc.user_data.update(
            {k: v for k, v in record.fields.items() if k not in ("text", "targets")}
        )
    return docbin.entry(doc)


def annotate(
    nlp: Language, source: Source, output: Path, *, n_process: int, overwrite: bool
) -> int:
    """Write JSONL or a DocBin; "-" is standard output. Returns the number of bad records."""
    check_processes(nlp, n_process)
    records = reported(source.records())
    if str(output) == "-":
        return _print(nlp, records, n_process)
    source.check_apart(output)
    is_docbin = output.suffix.lower() == ".spacy"
    if not is_docbin and output.suffix.lower() not in (".jsonl", ".ndjson"):
        raise ValueError(
            f"The output {output} must end in .jsonl or .spacy, or be - for standard output."
        )
    spool = output.with_name(f"{output.name}.partial") if is_docbin else None
    if spool:
        source.check_apart(spool)
    with Checkpoint(output, spool) as checkpoint:
        settings = describe(nlp)  # loads the model, before workers fork or anything is overwritten
        if overwrite:
            checkpoint.start(settings)
        elif not checkpoint.is_empty and version1.wrote(checkpoint):
            records = version1.adopt_file(checkpoint, nlp, settings, records)
        else:
            checkpoint.resume(settings, (record.content for record in records))
        if checkpoint.progress.complete:
            print(f"{output} is already complete.", file=sys.stderr)
            return checkpoint.progress.bad
        render = _docbin_entry if is_docbin else json_entry
        done = checkpoint.progress.records
        with closing(_pieces(nlp, records, render, n_process, done)) as pieces:
            for piece, batch, bad in pieces:
                checkpoint.add(piece, [record.content for record in batch], bad)
        checkpoint.finish(docbin.gather if is_docbin else None)
        return checkpoint.progress.bad


def _print(nlp: Language, records: Iterator[Record], n_process: int) -> int:
    suggester_of(nlp).load()
    total = 0
    with closing(_pieces(nlp, records, json_entry, n_process, 0)) as pieces:
        for piece, _, bad in pieces:
            sys.stdout.buffer.write(piece)
            sys.stdout.buffer.flush()
            total += bad
    return total


def _pieces(
    nlp: Language, records: Iterator[Record], render: Render, n_process: int, done: int
) -> Generator[tuple[bytes, list[Record], int], None, None]:
    """What to write for each batch, the batch, and how many of its records gave nothing."""
    with (
        tqdm(initial=done, unit=" records", mininterval=1) as bar,
        closing(outcomes(nlp, batches(records), render, n_process)) as found,
    ):
        for batch, (entries, messages) in found:
            for place, message in messages:
                tell(place, message)
            yield b"".join(entries), batch, len(batch) - len(entries)
            bar.update(len(batch))
