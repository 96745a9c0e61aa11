"""Runs a pipeline over a batch of records, so that a bad one spoils no other."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

from spacy.language import Language
from spacy.tokens import Doc

from ..component import LexSub
from ..pipeline.extensions import stored_targets, targets_as_json
from ..text.limits import check_text
from .gold import fill_in
from .records import FOREIGN_TEXT, Record, check_targets_may_go

_RECORDS, _CHARACTERS = 32, 20_000  # a batch ends at either
# torch has no class for most of these.
_DEVICE_TROUBLE = re.compile(r"memory|alloc|\b(cuda|cublas|cudnn|hip|mps)", re.IGNORECASE)

Render = Callable[[Record, Doc], Any]  # what is written for a record
AnyRecord = TypeVar("AnyRecord", bound=Record)


class Outcome(NamedTuple):
    entries: list[Any]
    # Each is a place and what to say of it.
    messages: list[tuple[str, str]]


def batches(records: Iterable[AnyRecord]) -> Iterator[list[AnyRecord]]:
    """A run that resumes after one of these goes on with the same batches, so the same scores."""
    batch: list[AnyRecord] = []
    characters = 0
    for record in records:
        batch.append(record)
        characters += len(record.fields.get("text", ""))
        if len(batch) >= _RECORDS or characters >= _CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def stop_if_the_machine_failed(error: Exception, place: str) -> None:
    """What would work on another day is no fault of the input's, and must not count as done."""
    if isinstance(error, MemoryError | OSError) or (
        isinstance(error, RuntimeError) and _DEVICE_TROUBLE.search(str(error))
    ):
        cause = str(error).strip().partition("\n")[0].rstrip(".") or "out of memory"
        raise OSError(
            f"The run stopped at {place} ({cause}). Free some memory or choose another --device, "
            "and run it again to resume."
        ) from error


def annotate_batch(nlp: Language, records: Sequence[Record], render: Render) -> Outcome:
    """An entry for each good record, in order. Those that came with a problem are passed over."""
    outcome = Outcome([], [])
    usable = []
    for record in (each for each in records if not each.problem):
        try:
            if record.doc is None:
                check_text(record.fields["text"], nlp.tokenizer)
            usable.append(record)
        except ValueError as error:
            outcome.messages.append((record.place, str(error)))
    try:
        docs: Sequence[Doc | None] = _run(nlp, usable)
    except Exception:
        docs = [None] * len(usable)  # each is tried alone, which also takes less memory
    for record, doc in zip(usable, docs):
        try:
            outcome.entries.append(render(record, _run(nlp, [record])[0] if doc is None else doc))
        except Exception as error:
            stop_if_the_machine_failed(error, record.place)
            outcome.messages.append((record.place, str(error)))
    return outcome


def _run(nlp: Language, records: Sequence[Record]) -> list[Doc]:
    docs = [
        nlp.make_doc(r.fields["text"]) if r.doc is None else Doc(nlp.vocab).from_bytes(r.doc)
        for r in records
    ]
    for ours, group in groupby(nlp.pipeline, lambda pair: isinstance(pair[1], LexSub)):
        others = set(nlp.pipe_names).difference(name for name, _ in group)
        # A parser or an NER would overwrite a DocBin's annotations, so they work on a copy.
        shielded = [record.doc is not None and not ours for record in records]
        given = [doc.copy() if shield else doc for doc, shield in zip(docs, shielded)]
        done = nlp.pipe(given, disable=others, batch_size=_RECORDS)
        docs = [
            fill_in(doc, result) if shield else result
            for doc, result, shield in zip(docs, done, shielded, strict=True)
        ]
    return docs


def as_json(record: Record, doc: Doc) -> dict[str, Any]:
    """The record's own fields, and its targets."""
    # A DocBin's user data clash with ours only here, and not in another DocBin.
    if record.doc is not None and doc.user_data.get("text", doc.text) != doc.text:
        raise ValueError(FOREIGN_TEXT)
    check_targets_may_go(record)
    return record.fields | {"targets": targets_as_json(stored_targets(doc))}
