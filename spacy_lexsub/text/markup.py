"""The prose of a Doc's tokens, which spaCy often glues to markup: "guide](https://..."."""

import re
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from .cache import per_doc
from .marks import BREAK, HIDDEN, OPAQUE, marked

MARK = re.compile(f"[{HIDDEN}{BREAK}{OPAQUE}]")
UNSEEN = re.compile(f"[{HIDDEN}{BREAK}]")
_LETTER = r"(?:[^\W_]|[\u0300-\u036f\u00ad\u0900-\u0963])"
WORD = re.compile(f"{_LETTER}+(?:[-‐‑'’]{_LETTER}+)*")


class Page(NamedTuple):
    """A Doc's text, and the same with marks in place of all that is not prose."""

    text: str
    prose: str
    has_markup: bool


@per_doc
def page_of(doc: Doc) -> Page:
    text = doc.text
    prose = marked(text)
    return Page(text, prose, prose != text)


def prose_range(span: Span | Token) -> tuple[int, int]:
    """The characters that a substitute replaces: the span's, less any markup at its edges.

    A token that holds several words, as "one</td><td>another" does, stands for the longest.
    A span with no prose at all keeps its own range.
    """
    if isinstance(span, Token):
        start, end = span.idx, span.idx + len(span)
    else:
        start, end = span.start_char, span.end_char
    _, prose, has_markup = page_of(span.doc)
    if not has_markup or not MARK.search(prose, start, end):
        return start, end
    words = [match.span() for match in WORD.finditer(prose, start, end)]
    if not words:
        return start, end
    if isinstance(span, Token) or len(span) == 1:
        return max(words, key=lambda word: word[1] - word[0])
    first = [word for word in words if word[0] < start + len(span[0])][-1:] or words
    last = [word for word in words if word[1] > span[-1].idx][:1] or words
    if UNSEEN.search(prose, start, first[0][0]):
        start = first[0][0]
    if UNSEEN.search(prose, last[-1][1], end):
        end = last[-1][1]
    return start, end


def prose_text(span: Span | Token) -> str:
    start, end = prose_range(span)
    return page_of(span.doc).text[start:end]
