"""Turns bytes into numbered lines, whatever the encoding and line ends."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

# Characters. spaCy's own limit on a text is a million; a record may hold other fields too.
LONGEST_LINE = 10_000_000

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_UNDECODED = "\udcff"
codecs.register_error("spacy_lexsub.mark", lambda error: (_UNDECODED, error.end))


class Line(NamedTuple):
    number: int
    text: str
    # Why the text cannot be trusted, if it cannot.
    problem: str | None = None


def _encoding(head: bytes, stated: str | None) -> str:
    if marked := next((name for mark, name in _MARKS if head.startswith(mark)), None):
        return marked
    if stated:
        try:
            return codecs.lookup(stated).name
        except LookupError:
            raise ValueError(
                f"{stated!r} is no encoding. Try utf-8, utf-16 or windows-1252."
            ) from None
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4:
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def read_lines(stream: io.BufferedReader, encoding: str | None) -> Iterator[Line]:
    """Each line without its ending. An encoding is never guessed from the letters."""
    encoding = _encoding(stream.peek(512)[:512], encoding)
    text = io.TextIOWrapper(stream, encoding, errors="spacy_lexsub.mark")
    for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE), ""), 1):
        problem = None
        if len(line) == LONGEST_LINE and not line.endswith("\n"):
            while line and not line.endswith("\n"):
                line = text.readline(LONGEST_LINE)
            line, problem = "?", f"the line is over {LONGEST_LINE:,} characters long; split it"
        elif _UNDECODED in line:
            problem = (
                f"it is not {encoding.upper()}; give the file's encoding, such as "
                "--encoding windows-1252, or save it as UTF-8"
            )
        elif re.search("[\0-\x08]", line):
            problem = (
                "it holds binary data; save it as text, or give --encoding utf-16 if it is that"
            )
        # Files that were joined keep their byte-order marks.
        yield Line(number, line.removesuffix("\n").lstrip("\ufeff"), problem)
