"""Streams the records of users' files: plain text, JSONL, CSV or DocBin."""

import io
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from .lines import Line, read_lines
from .tables import read_rows, same_name

LONGEST_TEXT = 1_000_000  # spaCy's own limit
FORMATS = {
    ".txt": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".tsv": "csv",
    ".spacy": "docbin",
}


@dataclass(frozen=True)
class Record:
    # Where it came from, for messages.
    place: str
    # With "text" among them, unless there is a problem.
    fields: dict[str, Any] = field(default_factory=dict)
    # A DocBin's Doc, as bytes.
    doc: bytes | None = None
    problem: str | None = None

    def as_input(self, vocab: Vocab) -> str | Doc:
        return self.fields["text"] if self.doc is None else Doc(vocab).from_bytes(self.doc)


@dataclass(frozen=True)
class Source:
    """A file, a folder of files, or "-" for standard input."""

    path: Path
    format: str | None = None
    text_field: str = "text"
    encoding: str | None = None

    def files(self) -> list[Path]:
        if self.format not in (None, *FORMATS.values()):
            raise ValueError(f"--format is {self.format!r}. Use text, jsonl, csv or docbin.")
        if str(self.path) == "-":
            return []
        if not self.path.exists():
            raise FileNotFoundError(f"There is no file or folder {self.path}.")
        if not self.path.is_dir():
            if not (self.format or self.path.suffix.lower() in FORMATS):
                raise ValueError(
                    f"{self.path} does not end in {', '.join(FORMATS)}. Save it as one of those, "
                    "or say which it is with --format."
                )
            return [self.path]
        files = [path for path in self._visible() if self.format or path.suffix.lower() in FORMATS]
        if not files:
            raise FileNotFoundError(f"{self.path} has no files that end in {', '.join(FORMATS)}.")
        return files

    def _visible(self) -> list[Path]:
        paths = (path for path in sorted(self.path.rglob("*")) if path.is_file())
        return [
            p for p in paths if not any(part[0] == "." for part in p.relative_to(self.path).parts)
        ]

    def records(self) -> Iterator[Record]:
        files = self.files()
        if not files:
            yield from self._read(
                cast(io.BufferedReader, sys.stdin.buffer), "standard input", self.format
            )
        elif self.path.is_dir():
            for other in sorted(set(self._visible()).difference(files)):
                print(
                    f"Skipping {other}, whose ending is none of {', '.join(FORMATS)}.",
                    file=sys.stderr,
                )
        for path in files:
            with path.open("rb") as stream:
                yield from self._read(
                    stream, str(path), self.format or FORMATS[path.suffix.lower()]
                )

    def _read(self, stream: io.BufferedReader, name: str, format_: str | None) -> Iterator[Record]:
        stream = stream if hasattr(stream, "peek") else io.BufferedReader(stream)
        format_ = format_ or _sniff(stream.peek(64))
        try:
            if format_ == "docbin":
                for number, doc in enumerate(read_docbin(stream.read(), Vocab()), 1):
                    yield self._from_doc(f"{name}, Doc {number}", doc)
                return
            lines = read_lines(stream, self.encoding)
            rows = (
                read_rows(lines, self.text_field)
                if format_ == "csv"
                else self._parse(lines, format_)
            )
            for number, fields in rows:
                yield self._checked(f"{name}, line {number}", fields)
        except ValueError as error:  # the rest of this file cannot be read, but other files can
            yield Record(name, problem=str(error))

    def _parse(self, lines: Iterator[Line], format_: str) -> Iterator[tuple[int, dict | str]]:
        for number, text, problem in lines:
            if problem:
                yield number, problem
            elif text.strip():
                yield number, {self.text_field: text} if format_ == "text" else _json_object(text)

    def _from_doc(self, place: str, doc: Doc) -> Record:
        fields = {
            key: value
            for key, value in doc.user_data.items()
            if isinstance(key, str) and _is_json(value)
        }
        return Record(place, fields | {"text": doc.text}, doc.to_bytes())

    def _checked(self, place: str, fields: dict[str, Any] | str) -> Record:
        if isinstance(fields, str):
            return Record(place, problem=fields)
        names = [name for name in fields if name == self.text_field]
        names = names or [name for name in fields if same_name(name, self.text_field)]
        text = fields[names[0]] if len(names) == 1 else None
        targets = fields.get("targets", [])
        if not isinstance(text, str):
            problem = (
                f"it needs one field {self.text_field!r} that holds a string; "
                "name another with --text-field"
            )
        elif len(text) > LONGEST_TEXT:
            problem = f"its text is over {LONGEST_TEXT:,} characters long; split it"
        elif text.encode("utf-8", "replace").decode() != text:
            problem = "its text holds half of a surrogate pair"
        elif fields.get("text", text) != text:
            problem = "the output would overwrite its field 'text'; rename that"
        elif not (
            isinstance(targets, list)
            and all(isinstance(t, dict) and "substitutes" in t for t in targets)
        ):
            problem = "the output would overwrite its field 'targets'; rename that"
        else:
            renamed = {
                "text" if same_name(name, "text") and name in names else name: v
                for name, v in fields.items()
            }
            return Record(place, renamed | {"text": text})
        return Record(place, problem=problem)


def read_docbin(data: bytes, vocab: Vocab) -> Iterator[Doc]:
    try:
        docs = DocBin().from_bytes(data)
    except Exception as error:  # zlib, msgpack and numpy each raise their own
        raise ValueError(
            "it is cut short or is not a DocBin; write it with DocBin.to_disk"
        ) from error
    return docs.get_docs(vocab)


def _sniff(head: bytes) -> str:
    if head[:2] == b"\x78\x9c":  # zlib
        return "docbin"
    return (
        "jsonl"
        if head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"{")
        else "text"
    )


def _json_object(line: str) -> dict | str:
    try:
        found = json.loads(line)
    except (ValueError, RecursionError) as error:
        return f"it is not JSON ({getattr(error, 'msg', error)}); JSONL has one object a line"
    return found if isinstance(found, dict) else 'it is not an object such as {"text": "..."}'


def _is_json(value: Any) -> bool:
    try:
        json.dumps(value)
    except (TypeError, ValueError):
        return False
    return True
