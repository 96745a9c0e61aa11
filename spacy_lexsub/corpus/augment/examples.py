"""Reads the file that is to be augmented, as often as need be, with its fields as they are."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..decoding import decode
from ..formats import conll, docbin, jsonl, tables, text
from ..formats.tables import same_name
from ..records import FORMATS, Record, tell

ENDINGS = FORMATS | dict.fromkeys((".conll", ".conllu", ".iob", ".bio"), "conll")
_CHOICES = "text, jsonl, csv, tsv, conll or docbin"
_HEAD_BYTES = 8192
_LABEL_FIELDS = ("label", "labels", "category", "intent", "class", "cats")


@dataclass(frozen=True)
class Example(Record):
    """Its `fields` hold only its text, and nothing for what is copied and is no record."""

    # Its number among the records, from 1.
    row: int = 0
    # Its own fields, or its CoNLL sentence.
    given: Any = None
    # The names of the fields that hold the text and the label.
    text_field: str = ""
    label_field: str = ""
    label: Any = None


def format_of(path: Path, stream: IO[bytes], given: str | None) -> str:
    if given not in (None, *ENDINGS.values()):
        raise ValueError(f"--format is {given!r}. Use {_CHOICES}.")
    stream.seek(0)
    head = stream.read(_HEAD_BYTES)
    found = given or (
        "docbin" if head.startswith(docbin.MAGIC) else ENDINGS.get(path.suffix.lower())
    )
    if not found:
        raise ValueError(
            f"{path} does not end in {', '.join(ENDINGS)}. Say what it is with --format: "
            f"{_CHOICES}."
        )
    if found == "text" and not given and _has_columns(decode(head, errors="replace")):
        raise ValueError(
            f"The lines of {path} seem to hold tags or labels, which would be edited as text. Give "
            "--format conll, or tsv if it has a header, or text if they are all prose."
        )
    return found


def _has_columns(head: str) -> bool:
    """CoNLL files and labelled lines are often named .txt."""
    lines = [line.strip() for line in head.splitlines() if line.strip()]
    tagged = sum("\t" in line or bool(re.search(r" (O|[BIESLU]-\S+)$", line)) for line in lines)
    return tagged > 0.8 * len(lines)


def output_format(output: Path, source: Path, source_format: str) -> str:
    ending = output.suffix.lower()
    # Where the input's ending is wrong or says nothing, so is the same one of the output.
    if ending in ("", source.suffix.lower()) or (
        source_format == "docbin" and ending not in ENDINGS
    ):
        return source_format
    if ending not in ENDINGS:
        raise ValueError(f"The output {output} must end in one of {', '.join(ENDINGS)}.")
    return ENDINGS[ending]


@dataclass(frozen=True)
class Examples:
    name: str
    stream: IO[bytes]
    format: str
    text_field: str
    # None is the first of the usual names that a record has, and "" is none.
    label_field: str | None
    encoding: str | None

    def digest(self) -> str:
        self.stream.seek(0)
        return hashlib.file_digest(self.stream, "sha256").hexdigest()  # type: ignore[call-overload]

    def opens_with(self, *marks: bytes) -> bool:
        self.stream.seek(0)
        return self.stream.read(4).startswith(marks)

    def docs(self, vocab: Vocab) -> Iterator[Doc]:
        self.stream.seek(0)
        return docbin.read_docbin(self.stream.read(), vocab)

    def read(self, *, notices: bool = False) -> Iterator[Example]:
        """Raises a ValueError if the file as a whole cannot be read."""
        try:
            yield from self._from_docs() if self.format == "docbin" else self._from_lines(notices)
        except ValueError as error:
            raise ValueError(f"{self.name}: {str(error).rstrip('.')}.") from error

    def _from_docs(self) -> Iterator[Example]:
        for row, doc in enumerate(self.docs(Vocab()), 1):
            name, label = self._label({"cats": doc.cats} if doc.cats else {})
            if self.label_field and not name:
                name, label = self._label(docbin.fields_of(doc))
            place, data = f"{self.name}, Doc {row}", docbin.as_bytes(doc)
            yield Example(place, {"text": doc.text}, data, row=row, label_field=name, label=label)

    def _from_lines(self, notices: bool) -> Iterator[Example]:
        # A text reader closes its stream, so it gets one of its own.
        with open(self.stream.fileno(), "rb", closefd=False) as own:
            own.seek(0)
            row = 0
            for number, found in self._rows(text.read_lines(own, self.encoding), notices):
                place = f"{self.name}, line {number}"
                if isinstance(found, conll.Sentence) and not found.is_text:
                    yield Example(place, given=found)
                    continue
                row += 1
                if isinstance(found, str):
                    yield Example(place, problem=found, row=row)
                elif isinstance(found, conll.Sentence):
                    yield Example(place, {"text": found.text}, row=row, given=found)
                else:
                    yield self._from_fields(place, row, found)

    def _rows(self, lines: Iterator[text.Line], notices: bool) -> Iterator[tuple[int, Any]]:
        def notify(number: int, message: str) -> None:
            if notices:
                tell(f"{self.name}, line {number}", message)

        if self.format in ("csv", "tsv"):
            return tables.read(
                lines, self.text_field, "\t" if self.format == "tsv" else ",", notify
            )
        if self.format == "text":
            return text.read(lines, self.text_field)
        return jsonl.read(lines) if self.format == "jsonl" else conll.read(lines)

    def _from_fields(self, place: str, row: int, fields: dict[str, Any]) -> Example:
        name = _named(fields, self.text_field)
        found = fields[name] if name else None
        if isinstance(found, list) and all(isinstance(word, str) for word in found):
            found = conll.detokenised(found)
        if not isinstance(found, str):
            problem = (
                f"it needs one field {self.text_field!r} that holds a string or a list of tokens; "
                "name another with --text-field"
            )
            return Example(place, problem=problem, row=row)
        label_field, label = self._label({k: v for k, v in fields.items() if k != name})
        return Example(
            place,
            {"text": found},
            row=row,
            given=fields,
            text_field=name,
            label_field=label_field,
            label=label,
        )

    def _label(self, fields: dict[str, Any]) -> tuple[str, Any]:
        if self.label_field is not None:
            name = _named(fields, self.label_field) if self.label_field else ""
            return name, fields[name] if name else None
        for name in filter(None, (_named(fields, usual) for usual in _LABEL_FIELDS)):
            if not _is_annotation(fields[name]):
                return name, fields[name]
        return "", None


def _named(fields: dict[str, Any], wanted: str) -> str:
    names = [wanted] if wanted in fields else [name for name in fields if same_name(name, wanted)]
    return names[0] if len(names) == 1 else ""


def _is_annotation(value: Any) -> bool:
    """Tools keep spans and tags in a field "label" too."""
    if isinstance(value, str):
        return value.startswith(("[[", "[{", "[(", "[]")) or "O" in value.split()[1:]
    return isinstance(value, list) and (
        not value or any(isinstance(v, list | dict) or v == "O" for v in value)
    )
