"""Cuts a long text down to the sentence around a place, without tokenising or parsing it all."""

import re
from collections.abc import Iterator

LONGEST_WHOLE = 1_000  # characters; a text up to this long is not cut
_REACH = 400  # on either side of the place
_SHORTEST = 30  # a shorter sentence says too little, and is given its neighbours

_SENTENCE_END = re.compile(
    # Not after "Mr", "Prof", an initial or "e.g".
    r"""(?<!\b[A-Z][a-z])(?<!\bMrs)(?<!\bProf)(?<!\b[A-Za-z])[.!?…]["'”’)\]]{0,3}
        (?:\s{0,20}\n | \s{1,20}(?=[^\sa-z]))
    | [。！？] | \n[^\S\n]{0,20}\n""",
    re.VERBOSE,
)
_OPENER = re.compile(r"``{0,99}|~~~+|<(?:!--|(?i:pre|code|script|style|svg|math)(?=[\s>]))")
_BEFORE_FENCE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?")
_FRONT_MATTER = re.compile(r"---\r?\n\w+:.{0,10000}?\n---(?=\s|$)", re.DOTALL)
_TAG = re.compile(r"<[A-Za-z/][^<>]*>")
_LONGEST_INLINE = 2_000  # a tag, or a span of code


def excerpt_around(text: str, start: int, end: int) -> tuple[int, int] | None:
    """The range to read for the characters from start to end; None if they are code or a tag."""
    if len(text) <= LONGEST_WHOLE:
        return 0, len(text)
    first, last = _sentence(text, start, end)
    # Half of a block would be read as prose, and its closing fence as an opening one.
    for block_start, block_end in [*_code(text, last), *_tag(text, first), *_tag(text, last)]:
        if block_end <= first or (first <= block_start and block_end <= last):
            continue
        if block_end <= start:
            first = block_end
        elif block_start >= end:
            last = min(last, block_start)
        else:
            return None
    return first, last


def _sentence(text: str, start: int, end: int) -> tuple[int, int]:
    low, high = max(start - _REACH, 0), min(end + _REACH, len(text))
    ends = [match.end() for match in _SENTENCE_END.finditer(text, low, high)]
    # With no sentence end in reach, the cut falls between words.
    if low:
        low = max(text.find(" ", low, start) + 1, low)
    if high < len(text) and (space := text.rfind(" ", end + 1, high)) > 0:
        high = space
    firsts = [at for at in reversed(ends) if at <= start] + [low]
    lasts = [at for at in ends if at > end] + [high]
    if lasts[0] - firsts[0] < _SHORTEST:
        return firsts[:2][-1], lasts[:2][-1]
    return firsts[0], lasts[0]


def _code(text: str, until: int) -> Iterator[tuple[int, int]]:
    """The fenced blocks, code spans, comments and elements of code that open before `until`."""
    at = 0
    if front_matter := _FRONT_MATTER.match(text):
        yield front_matter.span()
        at = front_matter.end()
    if not any(mark in text for mark in "`~<"):  # a hundred times quicker than the search
        return
    unclosed: set[str] = set()
    while opener := _OPENER.search(text, at, until):
        mark, at = opener[0].lower(), opener.end()
        if mark in unclosed:
            continue
        if mark[0] == "<":
            end = _end_of("-->" if mark == "<!--" else f"</(?i:{mark[1:]})\\s*>", text, at)
            if end is None:
                unclosed.add(mark)
        elif _opens_fence(text, opener):
            end = _end_of_fence(text, mark, at)
            if end is None and mark[0] == "`":
                end = len(text)
            elif end is None:
                unclosed.add(mark)
        elif mark[0] == "`" and not text[opener.start() - 1 : opener.start()].isalpha():  # don`t
            found = text.find(mark, at, at + _LONGEST_INLINE)
            end = None if found < 0 or "\n" in text[at:found] else found + len(mark)
        else:
            end = None
        if end is not None:
            yield opener.start(), end
            at = end


def _opens_fence(text: str, opener: re.Match[str]) -> bool:
    # A longer row of tildes rules off plain text.
    if not (opener[0].startswith("```") or opener[0] == "~~~"):
        return False
    rest = text[opener.end() : opener.end() + 200].partition("\n")[0]
    return opener[0][0] not in rest and _starts_line(text, opener.start())


def _starts_line(text: str, at: int) -> bool:
    return bool(_BEFORE_FENCE.fullmatch(text[max(at - 40, 0) : at].rpartition("\n")[2]))


def _end_of_fence(text: str, fence: str, at: int) -> int | None:
    for closer in re.compile(f"{fence}{fence[0]}*+([ \t\r]*$)?", re.MULTILINE).finditer(text, at):
        if closer[1] is not None and _starts_line(text, closer.start()):
            return closer.end()
    return None


def _end_of(closer: str, text: str, at: int) -> int | None:
    found = re.compile(closer).search(text, at)
    return found.end() if found else None


def _tag(text: str, cut: int) -> Iterator[tuple[int, int]]:
    """The tag that a cut would fall in."""
    start = text.rfind("<", max(cut - _LONGEST_INLINE, 0), cut)
    if start >= 0 and (tag := _TAG.match(text, start, cut + _LONGEST_INLINE)) and tag.end() > cut:
        yield tag.span()
