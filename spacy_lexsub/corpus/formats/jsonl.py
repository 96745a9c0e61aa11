"""JSON Lines: one object a line."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any, cast

from .text import Line, Row

_BETWEEN = re.compile(r"[\s,:]*")


class Object(dict[str, Any]):
    """A line's fields, with the line as it was written."""

    line: str


def read(lines: Iterable[Line]) -> Iterator[Row]:
    for number, text, problem in lines:
        if problem or text.strip():
            yield number, problem or _object(text)


def _object(line: str) -> dict[str, Any] | str:
    try:
        found = json.loads(line, parse_float=_finite)
    except OverflowError as error:
        return f"the number {error} is too large; write it as a string"
    except (ValueError, RecursionError) as error:
        return f"it is not JSON ({getattr(error, 'msg', error)}); JSONL has one object a line"
    if not isinstance(found, dict):
        return 'it is not an object such as {"text": "..."}'
    fields = Object(found)
    fields.line = line
    return fields


def _finite(number: str) -> float:
    if math.isinf(value := float(number)):
        raise OverflowError(number[:40])
    return value


def entry(fields: dict[str, Any]) -> bytes:
    try:
        return _encoded(json.dumps(fields, ensure_ascii=False, allow_nan=False))
    except ValueError:
        raise ValueError("a field holds NaN or Infinity, which JSON lacks; use null") from None


def amended(fields: Object, changes: dict[str, Any]) -> bytes:
    """The line with these fields set. The others stay as they were spelt, to the last digit."""
    line, decoder = fields.line, json.JSONDecoder()
    parts, done, end = [], 0, line.index("{") + 1
    while line[start := _next_value(line, end)] != "}":
        name, end = decoder.raw_decode(line, start)
        _, end = decoder.raw_decode(line, start := _next_value(line, end))
        if name in changes:
            parts += [line[done:start], json.dumps(changes[name], ensure_ascii=False)]
            done = end
    added = {name: value for name, value in changes.items() if name not in fields}
    ending = ", " + json.dumps(added, ensure_ascii=False)[1:] if added else line[end:]
    return _encoded("".join([*parts, line[done:end], ending]))


def _next_value(line: str, at: int) -> int:
    return cast(re.Match, _BETWEEN.match(line, at)).end()


def _encoded(line: str) -> bytes:
    """Half of a surrogate pair is written as the escape that it came as."""
    for separator in "\x85\u2028\u2029":  # some readers take these for line ends
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line.encode("utf-8", "backslashreplace") + b"\n"
