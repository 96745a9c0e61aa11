"""A record's own tokens and tags, which stay true as long as each token stays one token."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ...augmentation.items import Range
from ...editing.edits import moved
from ...types import Edit
from ..formats.conll import is_entity_tag, is_in_entity
from .offsets import TOKEN_FIELDS, unpacked

# Hugging Face's data sets number their tags, with 0 for outside.
_NUMBERED_TAGS = re.compile(r"ner|^(tags|labels)$", re.IGNORECASE)


def ranges_of(words: Sequence[str], text: str) -> list[Range]:
    found, end = [], 0
    for word in words:
        if (start := text.find(word, end)) < 0:
            raise ValueError(
                f"its token {word[:40]!r} is not in its text; make them agree, or remove one field"
            )
        found.append((start, end := start + len(word)))
    return found


def reworded(tokens: Sequence[Range], text: str, edits: list[Edit]) -> list[str]:
    """The tokens, as the variant with this text has them."""
    return [text[moved(start, edits) : moved(end, edits)] for start, end in tokens]


class Tokens:
    """Those of a record with fields: a list of words or of objects, or else the tagged words."""

    def __init__(self, fields: dict[str, Any], text_field: str, text: str) -> None:
        values = {name: unpacked(value)[0] for name, value in fields.items() if name != text_field}
        if isinstance(fields[text_field], list):
            values[text_field] = fields[text_field]
        self._fields = fields
        self._name = next((n for n in (text_field, *TOKEN_FIELDS) if _words(values.get(n))), "")
        words = _words(values[self._name]) if self._name else text.split()
        columns = list(_tag_columns(values, len(words), self._name))
        self.ranges = ranges_of(words, text) if self._name or columns else []
        self.tagged = [each for each, *tags in zip(self.ranges, *columns) if any(tags)]

    def changes(self, text: str, edits: list[Edit]) -> dict[str, Any]:
        if not self._name:
            return {}
        tokens, write = unpacked(self._fields[self._name])
        words = reworded(self.ranges, text, edits)
        return {self._name: write([_token(*each, edits) for each in zip(tokens, words)])}


def _words(value: Any) -> list[str]:
    if not isinstance(value, list):
        return []
    words = [each.get("text") if isinstance(each, dict) else each for each in value]
    return words if all(isinstance(word, str) for word in words) else []  # type: ignore[return-value]


def _token(old: Any, word: str, edits: list[Edit]) -> Any:
    if isinstance(old, str):
        return word
    offsets = {key: moved(old[key], edits) for key in ("start", "end") if type(old.get(key)) is int}
    return old | {"text": word} | offsets


def _tag_columns(values: dict[str, Any], length: int, words: str) -> Iterator[list[bool]]:
    """For each field that has a tag a token, which tokens are in an entity."""
    for name, value in values.items():
        tags = value.split() if isinstance(value, str) else value
        if name == words or not isinstance(tags, list) or len(tags) != length or not tags:
            continue
        if "O" in tags or all(map(is_entity_tag, tags)):
            yield [is_in_entity(tag) for tag in tags]
        elif words and _NUMBERED_TAGS.search(name) and all(type(tag) is int for tag in tags):
            yield [tag != 0 for tag in tags]
