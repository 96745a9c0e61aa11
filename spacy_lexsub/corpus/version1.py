"""Takes over the runs that were begun with progress format 1.

That format holds no proof that an output is the run's own, so its records are checked against the
input. Its fingerprints are rebuilt here from the names that it knew, and must never change.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..pipelines import suggester_of
from .checkpoint import Checkpoint, chained
from .formats import docbin, jsonl
from .records import Record

CHANGED = "was begun with another input or other settings, or with a preset that has changed since"
FOREIGN = "does not hold the input's records"

_SETTINGS = """factory model preset targets top_k min_score exclude allow_offensive spelling seed
method ranker scorer""".split()
_MODEL = "@architectures name revision device dtype".split()
_METHOD = "proposer dropout n_candidates rank_by alpha neighbours depth elastic".split()


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=repr).encode()).hexdigest()


def extended(digest: str, record: Record) -> str:
    try:
        return fingerprint([digest, record.fields])
    except TypeError:  # keys that cannot be sorted, which format 1 never got past
        return ""


def as_repr(name: str, value: object, fields: Iterable[str]) -> str:
    """The repr of a dataclass, as it was when it had only these fields."""
    return f"{name}({', '.join(f'{field}={getattr(value, field)!r}' for field in fields)})"


def describe(nlp: Language) -> dict[str, Any]:
    config, suggester = nlp.config.copy(), suggester_of(nlp)
    for block in config["components"].values():
        if block.get("factory") == "lexsub":
            _drop_unset(block, _SETTINGS)
            if isinstance(block.get("model"), dict):
                _drop_unset(block["model"], _MODEL)
    return {
        "config": config.to_str(),
        "model": suggester.shim.name,
        "method": as_repr("Method", suggester.method, _METHOD),
        "ranker": suggester.ranker.to_json() if suggester.ranker else "",
    }


def _drop_unset(block: dict[str, Any], known: list[str]) -> None:
    for name in [name for name, value in block.items() if value is None and name not in known]:
        del block[name]


def wrote(checkpoint: Checkpoint) -> dict[str, Any] | None:
    """The progress, if it is in format 1."""
    values = checkpoint.stored()
    if values is None or values["format"] != 1:
        return None
    if not values.keys() >= {"settings", "records", "digest", "bad", "size", "complete"}:
        raise checkpoint.refusal("is damaged", checkpoint.state)
    return values


def own_fields(fields: Any) -> str:
    """What a record and its entry in the output have in common."""
    fields = json.loads(json.dumps(fields))
    return fingerprint({name: value for name, value in fields.items() if name != "targets"})


def adopt_file(
    checkpoint: Checkpoint, nlp: Language, settings: Any, records: Iterator[Record]
) -> Iterator[Record]:
    """Keep every whole entry of a serial run. Returns the records that are still to do."""
    old = wrote(checkpoint)
    assert old is not None
    if old["settings"] != fingerprint(describe(nlp)):
        raise checkpoint.refusal(CHANGED)
    path = checkpoint.output if old["complete"] else checkpoint.log
    size = path.stat().st_size if path.exists() else 0
    if size < old["size"] or (old["complete"] and size > old["size"]):
        raise checkpoint.refusal("has changed since it was written", path)
    if path != checkpoint.output and checkpoint.output.exists():
        raise checkpoint.refusal("is not what this run wrote")

    is_docbin = checkpoint.log != checkpoint.output
    entries = _entries(path, is_docbin, old["complete"])
    done = bad = whole = 0
    old_digest = digest = ""
    try:
        entry = next(entries, None)
        while entry or done < old["records"]:
            record = next(records)
            done, digest = done + 1, chained(digest, [record.content])
            if entry and not record.problem and _is_entry_of(entry[0], record):
                whole, entry = entry[1], next(entries, None)
            else:
                bad += 1
            if done <= old["records"]:
                old_digest = extended(old_digest, record)
            if done == old["records"] and old_digest != old["digest"]:
                raise checkpoint.refusal(CHANGED)
            if done == old["records"] and bad != old["bad"]:
                raise checkpoint.refusal(FOREIGN, path)
    except (StopIteration, _Unreadable):
        raise checkpoint.refusal(FOREIGN, path) from None

    ahead = []
    for record in records:
        ahead.append(record)
        if not record.problem:
            break
    if old["complete"] and ahead:
        raise checkpoint.refusal(CHANGED)
    if whole < size and not (old["complete"] and is_docbin):
        if not (ahead and _is_torn_entry(path, whole, ahead[-1], is_docbin)):
            raise checkpoint.refusal(FOREIGN, path)
        os.truncate(path, whole)
    checkpoint.adopt(settings, records=done, bad=bad, digest=digest, complete=old["complete"])
    return chain(ahead, records)


class _Unreadable(Exception):
    pass


def _entries(path: Path, is_docbin: bool, complete: bool) -> Iterator[tuple[Any, int]]:
    """Each whole entry, as a Doc or as fields, with the offset of its end."""
    size, vocab = path.stat().st_size, Vocab()
    with path.open("rb") as file:
        try:
            if is_docbin and complete:
                yield from ((doc, size) for doc in docbin.read_docbin(file.read(), vocab))
            elif is_docbin:
                while length := int.from_bytes(file.read(docbin.SIZE_BYTES), "little"):
                    if file.tell() + length > size:
                        return
                    yield Doc(vocab).from_bytes(file.read(length)), file.tell()
            else:
                while (line := file.readline()).endswith(b"\n"):
                    yield json.loads(line), file.tell()
        except Exception as error:  # JSON, msgpack and spaCy each raise their own
            raise _Unreadable from error


def _is_entry_of(entry: Any, record: Record) -> bool:
    if not isinstance(entry, Doc):
        ours = isinstance(entry, dict) and "targets" in entry
        return ours and own_fields(entry) == own_fields(record.fields)
    if record.doc and not _marks(Doc(entry.vocab).from_bytes(record.doc)) <= _marks(entry):
        return False
    stored = docbin.fields_of(entry)  # components may have added to them
    return own_fields({name: stored.get(name) for name in record.fields}) == own_fields(
        record.fields
    )


def _marks(doc: Doc) -> set[tuple]:
    groups = [(None, doc.ents), *doc.spans.items()]
    return {(name, s.start_char, s.end_char, s.label) for name, spans in groups for s in spans}


def _is_torn_entry(path: Path, start: int, record: Record, is_docbin: bool) -> bool:
    """Whether the rest of the file begins as this record's entry would."""
    if record.problem:
        return False
    if is_docbin:  # after the sizes of the entry and of its map
        start += docbin.SIZE_BYTES + 1
        opening = srsly.msgpack_dumps({"text": record.fields["text"]})[1:]
    else:
        line = jsonl.entry(record.fields | {"targets": []})
        opening = b"".join(line.partition(b'"targets": [')[:2])
    with path.open("rb") as file:
        file.seek(start)
        return opening.startswith(file.read(len(opening)))
