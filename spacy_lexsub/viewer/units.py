"""Offsets as browsers and editors count them: an emoji is one code point, but two UTF-16 units."""

import re
from bisect import bisect_left
from dataclasses import replace

from ..types import Edit

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


class CodePoints:
    """Turns offsets in a part of a text into offsets in the whole, which has `before` before it."""

    def __init__(self, part: str, before: str = "") -> None:
        self._shift = len(before)

    def offset(self, at: int) -> int:
        return self._shift + at

    def edit(self, edit: Edit) -> Edit:
        start, end = self.offset(edit.start_char), self.offset(edit.end_char)
        return replace(edit, start_char=start, end_char=end)

    @staticmethod
    def code_points(text: str, offset: int) -> int:
        """Where Python finds an offset that is given in these units."""
        _check_within(offset, len(text))
        return offset


class Utf16(CodePoints):
    def __init__(self, part: str, before: str = "") -> None:
        self._shift = len(before) if before.isascii() else len(before.encode("utf-16-le")) // 2
        self._wide = [match.start() for match in _TWO_UNITS.finditer(part)]

    def offset(self, at: int) -> int:
        return self._shift + at + bisect_left(self._wide, at)

    @staticmethod
    def code_points(text: str, offset: int) -> int:
        if text.isascii():
            return CodePoints.code_points(text, offset)
        encoded = text.encode("utf-16-le")
        _check_within(offset, len(encoded) // 2)
        try:
            return len(encoded[: 2 * offset].decode("utf-16-le"))
        except UnicodeDecodeError:
            raise ValueError(
                f"The offset {offset} is between the two UTF-16 units of one character. "
                'If you count code points, as Python does, send "units": "codepoints".'
            ) from None


def _check_within(offset: int, length: int) -> None:
    if not 0 <= offset <= length:
        raise ValueError(f"The offset {offset} is outside the text. Give one from 0 to {length}.")
