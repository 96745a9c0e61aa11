"""Where a text has HTML's or XML's tags, comments and code."""

import re
from contextlib import suppress
from html.parser import HTMLParser
from typing import Any

from .marks import BREAK, HIDDEN, OPAQUE, Mark

_INLINE = frozenset(
    "a abbr b bdi big cite del dfn em font i ins mark q s small span strike strong u wbr".split()
)
_BLOCKS = frozenset("br hr img input li p td th tr div meta link h1 h2 h3 h4 h5 h6".split())
_CODE = {"code": OPAQUE, "kbd": OPAQUE, "samp": OPAQUE, "tt": OPAQUE, "var": OPAQUE}
_CODE |= {"pre": BREAK, "script": BREAK, "style": BREAK, "svg": BREAK, "math": OPAQUE}
_END_OF_RAW_TEXT = re.compile(r"</(script|style)\s*>", re.IGNORECASE)
_LONGEST_PLACEHOLDER = 6  # words, as in <insert your name here>


def html_marks(text: str) -> list[Mark]:
    # On one line, the parser's column is an offset. It would decode "&#...", and can fail at that.
    parser = _Tags(text[: text.rfind(">") + 1].replace("\n", " ").replace("&", "+"))
    with suppress(AssertionError):  # how html.parser refuses a malformed "<![" section
        parser.feed(parser.text)
    # A tag that is neither HTML nor ever closed stands for a word: "Dear <customer>".
    return parser.marks + [
        (start, end, HIDDEN if name in _INLINE else BREAK if name in parser.elements else OPAQUE)
        for start, end, name in parser.tags
    ]


class _Tags(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text
        self.marks: list[Mark] = []
        self.tags: list[Mark] = []
        self.elements = set(_BLOCKS)
        self._code_starts: dict[str, int] = {}
        self._last_ends = {end[1].lower(): end.start() for end in _END_OF_RAW_TEXT.finditer(text)}

    def set_cdata_mode(self, elem: str, **options: Any) -> None:
        # Or no tag would be seen after a <style> that is never closed, nor in some Pythons after
        # "Dear <title>" or within <iframe> and <textarea>.
        if self._last_ends.get(elem, -1) > self.getpos()[1]:
            super().set_cdata_mode(elem, **options)

    def _through(self, closer: str) -> tuple[int, int]:
        start = self.getpos()[1]
        return start, max(self.text.find(closer, start), start) + len(closer)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        start = self.getpos()[1]
        end = start + len(self.get_starttag_text() or "")
        if attrs and all(value is None for _, value in attrs):
            comparison = self.text[start - 1 : start].isalnum()  # "if x<y then z>0"
            if comparison and len(attrs) > 1 or len(attrs) >= _LONGEST_PLACEHOLDER:
                return
        self.tags.append((start, end, tag))
        if tag in _CODE:
            self._code_starts[tag] = start

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        start, end = self._through(">")
        self.elements.add(tag)
        self.tags.append((start, end, tag))
        if tag in self._code_starts:
            self.marks.append((self._code_starts.pop(tag), end, _CODE[tag]))

    def handle_comment(self, data: str) -> None:
        proper = self.text.startswith("<!--", self.getpos()[1])
        self.marks.append((*self._through("-->" if proper else ">"), BREAK))

    def handle_decl(self, decl: str) -> None:
        self.marks.append((*self._through(">"), BREAK))

    def handle_pi(self, data: str) -> None:
        self.handle_decl(data)

    def unknown_decl(self, data: str) -> None:
        self.marks.append((*self._through("]>"), BREAK))
