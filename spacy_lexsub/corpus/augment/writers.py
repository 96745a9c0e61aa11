"""For each format, how a record is offered to the augmenter and written with its variants."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ...augmentation.items import Item, tokenised
from ...lexicon import lexicon_for
from ...pipeline.extensions import get_edits
from ..formats import conll, docbin, jsonl, tables
from .examples import Example
from .offsets import Offsets
from .tokens import Tokens, ranges_of, reworded

SOURCE_ROW = "source_row"
_WITH_FIELDS = ("jsonl", "csv", "tsv")


class Prepared(NamedTuple):
    item: Item
    # What to write for the record itself, and for a variant of it.
    original: bytes
    entry: Callable[[Doc], bytes]


def check_conversion(source: str, output: str) -> None:
    if source != output and not (output in _WITH_FIELDS and source in ("text", *_WITH_FIELDS)):
        others = " or as JSONL, CSV or TSV" if source in ("text", *_WITH_FIELDS) else ""
        raise ValueError(
            f"The input is {source} and the output {output}, which could lose annotations. "
            f"Write it as {source}{others}."
        )


@dataclass
class Writer:
    """It must `learn` of every record before it writes any."""

    format: str
    # Every field's name, with its title in a table's header.
    columns: dict[str, str] = field(default_factory=dict)
    delimiter: str = ""
    byte_order_mark: bool = False

    @property
    def has_fields(self) -> bool:
        """Whether a variant can name its source in the file itself."""
        return self.format not in ("text", "conll")

    def learn(self, example: Example, source_format: str) -> None:
        given = example.given
        if isinstance(given, tables.TableRow):
            self.columns = given.titles
            self.delimiter = given.delimiter if source_format == self.format else ""
        elif isinstance(given, dict):
            self.columns.update((name, name) for name in given)

    @property
    def source_field(self) -> str:
        name = SOURCE_ROW
        while name in self.columns:  # as in a file that is augmented again
            name += "_2"
        return name

    def whole(self, entries: Iterable[bytes]) -> Iterator[bytes]:
        """The file's bytes."""
        if self.format == "docbin":
            yield docbin.joined(entries)
            return
        if self.format in ("csv", "tsv") and self.columns:
            yield "\ufeff".encode() * self.byte_order_mark  # by which Excel knows UTF-8
            yield tables.entry([*self.columns.values(), self.source_field], self._delimiter)
        yield from entries

    @property
    def _delimiter(self) -> str:
        return self.delimiter or ("\t" if self.format == "tsv" else ",")

    def prepare(self, nlp: Language, example: Example) -> Prepared:
        """Raises a ValueError for a bad record."""
        if example.doc is not None:
            return _of_doc(Doc(nlp.vocab).from_bytes(example.doc), example)
        doc = tokenised(nlp, example.fields["text"])
        if isinstance(example.given, conll.Sentence):
            return _of_sentence(doc, example.given)
        return self._of_fields(doc, example)

    def _of_fields(self, doc: Doc, example: Example) -> Prepared:
        given, name = example.given, example.text_field
        offsets, tokens = Offsets(given, name, doc.text), Tokens(given, name, doc.text)

        def entry(variant: Doc) -> bytes:
            edits = get_edits(variant)
            changes = offsets.changes(edits) | {name: variant.text}
            changes |= tokens.changes(variant.text, edits) | {self.source_field: example.row}
            return self._entry(example, changes)

        item = Item(doc, example.label, offsets.kept + tokens.tagged, tokens.ranges)
        return Prepared(item, self._entry(example, {}), entry)

    def _entry(self, example: Example, changes: dict[str, Any]) -> bytes:
        given = example.given
        if self.format == "jsonl" and isinstance(given, jsonl.Object):
            return jsonl.amended(given, changes)
        fields = given | changes
        if self.format == "jsonl":
            return jsonl.entry(fields)
        if self.format == "text":
            return fields[example.text_field].encode() + b"\n"
        cells = [_cell(fields.get(name)) for name in (*self.columns, self.source_field)]
        literal = self._delimiter == "\t" and isinstance(given, tables.TableRow) and given.literal
        return tables.entry(cells, self._delimiter, literal=literal)


def _cell(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def _of_doc(doc: Doc, example: Example) -> Prepared:
    def entry(variant: Doc) -> bytes:
        name = SOURCE_ROW
        while name in doc.user_data:
            name += "_2"
        variant.user_data[name] = example.row
        return docbin.as_bytes(variant)

    return Prepared(Item(doc, example.label), example.doc or b"", entry)


def _of_sentence(doc: Doc, sentence: conll.Sentence) -> Prepared:
    old = sentence.words
    tokens = ranges_of(old, doc.text)

    def entry(variant: Doc) -> bytes:
        new = reworded(tokens, variant.text, get_edits(variant))
        changed = {i: word for i, word in enumerate(new) if word != old[i]}
        return sentence.reworded(changed, lexicon_for(doc.lang_).lemma).entry()

    kept = [token for token, fixed in zip(tokens, sentence.fixed) if fixed]
    return Prepared(Item(doc, None, kept, tokens), sentence.entry(), entry)
