"""Plain text, a record a line. The other text formats are read from its numbered lines."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, Any, NamedTuple

from ..decoding import MARK, MARKED, open_text

# Characters. A record may hold other fields besides the longest text.
LONGEST_LINE = 10_000_000

# A record's first line, with its fields or else what is wrong with it.
Row = tuple[int, dict[str, Any] | str]


class Line(NamedTuple):
    number: int
    text: str
    # Why the text cannot be trusted, if it cannot.
    problem: str | None = None


def read_lines(stream: IO[bytes], encoding: str | None) -> Iterator[Line]:
    """Each line without its ending. A bad byte spoils its own line only."""
    text = open_text(stream, encoding, errors=MARKED)
    for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE), ""), 1):
        problem = None
        if len(line) == LONGEST_LINE and not line.endswith("\n"):
            while line and not line.endswith("\n"):
                line = text.readline(LONGEST_LINE)
            line, problem = "?", f"the line is over {LONGEST_LINE:,} characters long; split it"
        elif re.search("[\0-\x08]", line):
            problem = (
                "it holds binary data; save it as text, or give --encoding utf-16-le if it is that"
            )
        elif MARK in line:
            problem = (
                f"it is not {text.encoding.removesuffix('-sig').upper()}; give the file's "
                "encoding, such as --encoding windows-1252, or save it as UTF-8"
            )
        # Files that were joined keep their byte-order marks.
        yield Line(number, line.removesuffix("\n").lstrip("\ufeff"), problem)


def read(lines: Iterable[Line], field: str) -> Iterator[Row]:
    for number, text, problem in lines:
        if problem or text.strip():
            yield number, problem or {field: text}
