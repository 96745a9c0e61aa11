"""Finds the character offsets in a record's fields, however a tool names them, and moves them."""

import ast
import json
import re
from collections.abc import Callable
from typing import Any

from ...augmentation.items import Range
from ...editing.edits import moved
from ...types import Edit

_PAIRS = [
    ("start_char", "end_char"),
    ("char_start", "char_end"),
    ("start_offset", "end_offset"),
    ("startoffset", "endoffset"),
    ("span_start", "span_end"),
    ("start", "end"),
    ("begin", "end"),
]
_QUOTES = ("text", "word", "mention", "surface")
_LABELS = ("label", "labels", "type", "tag", "entity", "entity_group")
_HOLDS_SPANS = re.compile(r"span|offset|entit|^ents?$|mention", re.IGNORECASE)
_WHOLE = re.compile(r"[0-9]{1,9}(\.0)?")
TOKEN_FIELDS = ("tokens", "words")


class Offsets:
    """`kept` is what they point at. Raises a ValueError for a span that the text does not have."""

    def __init__(self, fields: dict[str, Any], text_field: str, text: str) -> None:
        self._fields = {name: value for name, value in fields.items() if name != text_field}
        self._text = text
        self._others = [value for value in self._fields.values() if isinstance(value, str)]
        self.kept: list[Range] = []
        self._edits: list[Edit] | None = None
        self._record()

    def changes(self, edits: list[Edit]) -> dict[str, Any]:
        """The fields that these edits change."""
        self._edits = edits
        return {name: new for name, new in self._record().items() if new is not self._fields[name]}

    def _record(self) -> dict[str, Any]:
        fields = self._fields
        found = {
            name: value if name in TOKEN_FIELDS else self._field(name, value)
            for name, value in fields.items()
        }
        if not (names := _pair_in(fields)) or not self._has(*(span := _numbers(fields, names))):
            return found
        if names[0].lower() in ("start", "begin") and self._text[slice(*span)] not in self._others:
            # These may be seconds or pages. With nothing changed before them, they hold either way.
            self._span(0, span[1])
            return found
        return found | self._moved_pair(fields, names)

    def _field(self, name: str, value: Any) -> Any:
        inner, write = unpacked(value)
        new = self._value(name, inner)
        return value if new is inner or new == inner else write(new)

    def _value(self, name: str, value: Any) -> Any:
        if isinstance(value, dict):
            found = {key: self._value(str(key), each) for key, each in value.items()}
            return found | self._answers(value) | self._object(value)
        if not isinstance(value, list | tuple):
            return value
        if len(value) > 1 and all(map(_is_whole, value[:2])):
            named = bool(_HOLDS_SPANS.search(name))
            labelled = len(value) > 2 and isinstance(value[2], str) and not _is_whole(value[2])
            old = _whole(value[0]), _whole(value[1])
            if (labelled or (named and len(value) == 2)) and self._is_ours(*old, None, named):
                new = map(_like, value, self._span(*old))
                return type(value)([*new, *value[2:]])
        return type(value)(self._value(name, each) for each in value)

    def _object(self, value: dict) -> dict:
        labelled = any(key in value for key in _LABELS)
        if not (names := _pair_in(value)):
            for pair in _PAIRS if labelled else ():
                for known, missing in (pair, pair[::-1]):
                    if _is_whole(value.get(known)) and value.get(missing, "") is None:
                        raise ValueError(f"its span has a null {missing}; give it both offsets")
            return {}
        quote = next((value[key] for key in _QUOTES if isinstance(value.get(key), str)), None)
        is_ours = self._is_ours(*_numbers(value, names), quote, labelled)
        return self._moved_pair(value, names) if is_ours else {}

    def _answers(self, value: dict) -> dict:
        """SQuAD's, which have a start and a text, or a list of each."""
        starts, quotes = value.get("answer_start"), value.get("text")
        if type(starts) is int and isinstance(quotes, str):
            span = starts, starts + len(quotes)
            return {"answer_start": self._span(*span)[0]} if self._is_ours(*span, quotes) else {}
        if not (isinstance(starts, list) and isinstance(quotes, list)):
            return {}
        each = ({"answer_start": start, "text": quote} for start, quote in zip(starts, quotes))
        found = [(one | self._answers(one))["answer_start"] for one in each]
        return {"answer_start": found + starts[len(found) :]}

    def _is_ours(self, start: int, end: int, quote: str | None, must: bool = False) -> bool:
        """Whether it is a span of the text. One that `must` be some field's span is checked."""
        if self._has(start, end) and quote in (None, self._text[start:end]):
            return True
        elsewhere = any(
            end <= len(other) and quote in (None, other[start:end]) for other in self._others
        )
        if (must or quote is not None and self._has(start, end)) and not elsewhere:
            fault = "lies outside the text" if quote is None else f"is not where {quote[:40]!r} is"
            raise ValueError(
                f"its span from {start} to {end} {fault}; count characters from 0, as Python does"
            )
        return False

    def _has(self, start: int, end: int) -> bool:
        return 0 <= start <= end <= len(self._text)

    def _moved_pair(self, value: dict, names: tuple[str, str]) -> dict:
        old = _numbers(value, names)
        both = zip(names, old, self._span(*old))
        return {name: _like(value[name], new) for name, was, new in both if new != was}

    def _span(self, start: int, end: int) -> Range:
        if self._edits is None:
            self.kept.append((start, end))
        return moved(start, self._edits or ()), moved(end, self._edits or ())


def _pair_in(value: dict) -> tuple[str, str] | None:
    """The names of a start and an end that are whole numbers."""
    whole = {str(name).lower(): name for name, each in value.items() if _is_whole(each)}
    return next(((whole[a], whole[b]) for a, b in _PAIRS if a in whole and b in whole), None)


def _is_whole(value: Any) -> bool:
    """A table's numbers are text, and pandas writes 12 as 12.0 in a column with gaps."""
    return isinstance(value, int | float | str) and bool(_WHOLE.fullmatch(str(value)))


def _like(old: Any, new: int) -> Any:
    """The number, written as the old one was."""
    return (
        str(old).replace(str(_whole(old)), str(new), 1) if isinstance(old, str) else type(old)(new)
    )


def _whole(value: Any) -> int:
    return int(float(value))


def _numbers(value: dict, names: tuple[str, str]) -> Range:
    return _whole(value[names[0]]), _whole(value[names[1]])


def unpacked(value: Any) -> tuple[Any, Callable[[Any], Any]]:
    """What a cell holds as JSON, or as pandas wrote it, and how to write that back."""
    if isinstance(value, str) and value.startswith(("[", "{", "(")):
        for read, write in ((json.loads, _as_json), (ast.literal_eval, repr)):
            try:
                return read(value), write
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    return value, lambda new: new


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
