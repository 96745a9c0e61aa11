"""Streams the records of users' files, whatever their format."""

import hashlib
import heapq
import io
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, cast

from spacy.tokens import Doc
from spacy.vocab import Vocab
from tqdm import tqdm

from ..pipeline.extensions import holds_substitutes
from ..text.limits import check_size
from .formats import docbin, jsonl, tables, text
from .formats.tables import same_name

FORMATS = {
    ".txt": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".spacy": "docbin",
}
_FOREIGN_TARGETS = "the output would overwrite its field 'targets'; rename that"
FOREIGN_TEXT = "the output would overwrite its field 'text'; rename that"


@dataclass(frozen=True)
class Record:
    # Where it came from, for messages.
    place: str
    # With "text" among them, unless there is a problem.
    fields: dict[str, Any] = field(default_factory=dict)
    # A DocBin's Doc, as bytes.
    doc: bytes | None = None
    problem: str | None = None
    # Whether it comes with substitutes, which new ones would replace.
    annotated: bool = False

    @property
    def content(self) -> Any:
        """All that decides what is written for it."""
        return [self.fields, self.doc and hashlib.sha256(self.doc).hexdigest()]


def tell(place: str, message: object) -> None:
    line = f"{place}: {str(message).rstrip('.')}."
    tqdm.write(line.encode("utf-8", "backslashreplace").decode(), file=sys.stderr)


def reported(records: Iterable[Record]) -> Iterator[Record]:
    """The records, with a message for each bad one, and for the first that will lose something."""
    told = False
    for record in records:
        if record.problem:
            tell(record.place, record.problem)
        elif record.annotated and not told:
            tell(
                record.place,
                "it has targets already; here and below, the output holds new ones in their place",
            )
            told = True
        yield record


@dataclass(frozen=True)
class Source:
    """A file, a folder of files, or "-" for standard input."""

    path: Path
    format: str | None = None
    text_field: str = "text"
    encoding: str | None = None

    def files(self) -> list[Path]:
        if self.format not in (None, *FORMATS.values()):
            raise ValueError(f"--format is {self.format!r}. Use text, jsonl, csv, tsv or docbin.")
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
        files = [path for path, skipped in self._walk() if not skipped and path.is_file()]
        if not files:
            raise FileNotFoundError(f"{self.path} has no files that end in {', '.join(FORMATS)}.")
        return files

    def folders(self) -> list[Path]:
        """The real places of the folders that are read."""
        if str(self.path) == "-" or not self.path.is_dir():
            return []
        inner = [path for path, skipped in self._walk() if not skipped and path.is_dir()]
        return [path.resolve() for path in (self.path, *inner)]

    def _walk(self) -> list[tuple[Path, str | None]]:
        """All that is visible in the folder, each with the reason to skip it if there is one."""
        found: list[tuple[Path, str | None]] = []
        # Links are followed last, so that a folder is read under its own name.
        seen, waiting = {self.path.resolve()}, _entries(self.path)
        heapq.heapify(waiting)
        while waiting:
            path, skipped = heapq.heappop(waiting)[1], None
            if path.is_dir() and path.resolve() in seen:
                skipped = "which is read under another name"
            elif path.is_dir():
                seen.add(path.resolve())
                for entry in _entries(path):
                    heapq.heappush(waiting, entry)
            elif not path.is_file():
                skipped = "which is no file"
            elif not (self.format or path.suffix.lower() in FORMATS):
                skipped = f"whose ending is none of {', '.join(FORMATS)}"
            found.append((path, skipped))
        return sorted(found)

    def check_apart(self, output: Path) -> None:
        """Refuse an output that is the input under any name, or lies among its files."""
        files, target = self.files(), output.resolve()
        inputs = [path.stat() for path in files] or [os.fstat(0)]
        if (
            (output.exists() and any(os.path.samestat(each, output.stat()) for each in inputs))
            or any(target.is_relative_to(folder) for folder in self.folders())
            or any(path.resolve().is_relative_to(target) for path in files)
        ):
            raise ValueError(
                f"The output {output} is, holds or lies inside the input. Choose another place."
            )

    def records(self) -> Iterator[Record]:
        files = self.files()
        if not files:
            stream = sys.stdin.buffer
            if not hasattr(stream, "peek"):
                stream = io.BufferedReader(cast(io.RawIOBase, stream))
            yield from self._read(cast(io.BufferedReader, stream), "standard input", self.format)
        elif self.path.is_dir():
            for path, reason in self._walk():
                if reason:
                    print(f"Skipping {path}, {reason}.", file=sys.stderr)
        for path in files:
            with path.open("rb") as file:
                yield from self._read(file, str(path), self.format or FORMATS[path.suffix.lower()])

    def _read(self, stream: io.BufferedReader, name: str, format_: str | None) -> Iterator[Record]:
        try:
            if format_ == "docbin" or (not format_ and stream.peek(2).startswith(docbin.MAGIC)):
                for number, doc in enumerate(docbin.read_docbin(stream.read(), Vocab()), 1):
                    yield _from_doc(f"{name}, Doc {number}", doc)
                return
            lines = text.read_lines(stream, self.encoding)
            for number, fields in self._rows(lines, name, format_):
                yield self._checked(f"{name}, line {number}", fields)
        except ValueError as error:  # the rest of this file cannot be read, but other files can
            yield Record(name, problem=str(error))

    def _rows(
        self, lines: Iterator[text.Line], name: str, format_: str | None
    ) -> Iterator[text.Row]:
        if format_ in ("csv", "tsv"):
            return tables.read(
                lines,
                self.text_field,
                "\t" if format_ == "tsv" else ",",
                lambda number, message: tell(f"{name}, line {number}", message),
            )
        if not format_ and (first := next((line for line in lines if line.text.strip()), None)):
            lines = chain([first], lines)
            format_ = "jsonl" if first.text.lstrip().startswith("{") else "text"
        return jsonl.read(lines) if format_ == "jsonl" else text.read(lines, self.text_field)

    def _checked(self, place: str, fields: dict[str, Any] | str) -> Record:
        if isinstance(fields, str):
            return Record(place, problem=fields)
        names = [name for name in fields if name == self.text_field]
        names = names or [name for name in fields if same_name(name, self.text_field)]
        found = fields[names[0]] if len(names) == 1 else None
        if not isinstance(found, str):
            problem = (
                f"it needs one field {self.text_field!r} that holds a string; "
                "name another with --text-field"
            )
        elif limit := _past_a_limit(found):
            problem = limit
        elif fields.get("text", found) != found:
            problem = FOREIGN_TEXT
        elif not _lists_substitutes(fields.get("targets", [])):
            problem = _FOREIGN_TARGETS
        else:
            renamed = {
                "text" if same_name(name, "text") and name in names else name: value
                for name, value in fields.items()
            }
            return Record(
                place, renamed | {"text": found}, annotated=_has_our_targets(fields, found)
            )
        return Record(place, problem=problem)


def _from_doc(place: str, doc: Doc) -> Record:
    if problem := _past_a_limit(doc.text):
        return Record(place, problem=problem)
    fields = docbin.fields_of(doc)
    annotated = any(map(holds_substitutes, doc.user_data)) or _has_our_targets(fields, doc.text)
    return Record(place, fields, docbin.as_bytes(doc), annotated=annotated)


def _entries(folder: Path) -> list[tuple[bool, Path]]:
    return [(path.is_symlink(), path) for path in folder.iterdir() if path.name[0] != "."]


def _past_a_limit(text: str) -> str | None:
    try:
        check_size(text)
    except ValueError as error:
        return str(error)
    return None


def _lists_substitutes(targets: Any) -> bool:
    return isinstance(targets, list) and all(
        isinstance(target, dict) and "substitutes" in target for target in targets
    )


def _has_our_targets(fields: dict[str, Any], text: str) -> bool:
    return bool(fields.get("targets")) and _are_our_targets(fields["targets"], text)


def check_targets_may_go(record: Record) -> None:
    """Refuse to replace a field 'targets' that holds anything of the user's own."""
    if not _are_our_targets(record.fields.get("targets", []), record.fields["text"]):
        raise ValueError(_FOREIGN_TARGETS)


def _are_our_targets(targets: Any, text: str) -> bool:
    """Whether a field is just what `annotate` writes for this text, with nothing added."""
    try:
        return isinstance(targets, list) and all(
            target.keys() == {"start", "end", "text", "substitutes"}
            and text[target["start"] : target["end"]] == target["text"]
            and all(each.keys() == {"text", "score", "lemma"} for each in target["substitutes"])
            for target in targets
        )
    except (AttributeError, TypeError):
        return False
