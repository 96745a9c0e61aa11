"""JSON Lines: one object a line."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import Any

from .text import Line, Row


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
    return found if isinstance(found, dict) else 'it is not an object such as {"text": "..."}'


def _finite(number: str) -> float:
    if math.isinf(value := float(number)):
        raise OverflowError(number[:40])
    return value


def entry(fields: dict[str, Any]) -> bytes:
    """One line. Half of a surrogate pair is written as the escape that it came as."""
    try:
        line = json.dumps(fields, ensure_ascii=False, allow_nan=False)
    except ValueError:
        raise ValueError("a field holds NaN or Infinity, which JSON lacks; use null") from None
    for separator in "\x85\u2028\u2029":  # some readers take these for line ends
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line.encode("utf-8", "backslashreplace") + b"\n"
