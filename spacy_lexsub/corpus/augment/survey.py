"""The first pass over the input: its texts, labels and columns."""

import codecs
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc

from ...augmentation.augmenter import Augmenter
from ...augmentation.labels import label_key
from ..records import tell
from .examples import Example, Examples
from .work import text_key
from .writers import Writer

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


@dataclass
class Survey:
    writer: Writer
    total: int = 0
    # By `text_key`, the texts that no variant may repeat.
    texts: set[bytes] = field(default_factory=set)
    # It does not if every Doc has its substitutes stored.
    needs_the_model: bool = False


def survey(examples: Examples, augmenter: Augmenter, format_: str) -> Survey:
    """Also teaches the augmenter the labels. Raises a ValueError if there is nothing to work on."""
    from_excel = "utf" not in (examples.encoding or "utf").lower() or examples.opens_with(*_MARKS)
    found = Survey(Writer(format_, byte_order_mark=from_excel))
    label_fields: set[str] = set()
    first_bad: list[Example] = []

    def labelled() -> Iterator[tuple[str, Any]]:
        for example in examples.read(notices=True):
            found.total += 1
            if example.problem and not first_bad:
                first_bad.append(example)
            if not example.fields:
                continue
            found.texts.add(text_key(example.fields["text"]))
            found.writer.learn(example, examples.format)
            found.needs_the_model = found.needs_the_model or _needs_the_model(example, augmenter)
            label_fields.add(example.label_field)
            if label_key(example.label) is not None:
                yield example.fields["text"], example.label

    augmenter.learn_labels(labelled())
    if first_bad and not found.texts:
        tell(first_bad[0].place, first_bad[0].problem)
        raise ValueError(f"No record of {examples.name} can be read. Nothing is written.")
    if not found.texts and examples.format != "docbin":
        raise ValueError(f"{examples.name} has no records. Nothing is written.")
    if names := sorted(label_fields - {""}):
        print(f"The labels are those in {' or '.join(map(repr, names))}.", file=sys.stderr)
    elif examples.label_field and found.texts:
        raise ValueError(
            f"No record of {examples.name} has a field {examples.label_field!r}. Name another "
            "with --label-field, or leave that out."
        )
    return found


def _needs_the_model(example: Example, augmenter: Augmenter) -> bool:
    if example.doc is None:
        return True
    return augmenter.needs_the_model(Doc(augmenter.nlp.vocab).from_bytes(example.doc))
