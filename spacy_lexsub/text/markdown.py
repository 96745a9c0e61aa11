"""Where a text has Markdown's code and links."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from .marks import BREAK, HIDDEN, OPAQUE, Mark

_LINE_OF_CODE = re.compile(
    r"""\w\((?!e?s\)) | \s[-+*/!=<>:]?=+\s | \w=\S | [{}]\s*$ | \w\[\w | \s--[a-z] | \)[;:]\s*$
    | ^\s*(?: \$ | >>> | \#include | // | from\ \S+\ import | SELECT | sudo | pip3? | npm | git
            | apt(?:-get)? | brew | cd | docker | curl | python3? | cargo | conda )\s
    | ^\s*(?:import|return)\ [\w.]+;?\s*$""",
    re.VERBOSE,
)
Rule = Callable[[StateInline, bool], bool]


def markdown_marks(text: str) -> Iterator[Mark]:
    lines = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text)), len(text)]
    env: dict[str, Any] = {}
    done = 0
    tokens = _parser().parse(text, env)
    for token in tokens:
        if token.type == "definition" and not _is_definition(token):
            env["references"].pop(token.meta["id"], None)
    for token in tokens:
        if not token.map or token.nesting or token.map[0] < done:
            continue
        done = token.map[1]
        start, end = lines[token.map[0]], lines[done]
        if _is_code(token) or _is_definition(token):
            yield start, end, BREAK
            continue
        # The parser gives no offsets within a block, so its inline rules run on the source lines.
        source = text[start:end].replace("\r", " ")
        if "`" in source or "[" in source:
            env.update(source=source, marks=[])
            _parser().inline.parse(source, _parser(), env, [])
            yield from ((start + a, start + b, kind) for a, b, kind in env["marks"])


def _is_code(token: Token) -> bool:
    """Plain text is indented too, and ruled off with tildes, so those blocks must look the part."""
    if token.type not in ("fence", "code_block") or not token.map:
        return False
    if token.type == "fence":
        closed = token.map[1] - token.map[0] == token.content.count("\n") + 2
        if token.markup[0] == "`" or (closed and token.markup == "~~~" and "~" not in token.info):
            return True
    lines = [line[:200] for line in token.content.splitlines() if line.strip()]
    return 2 * sum(bool(_LINE_OF_CODE.search(line)) for line in lines) >= max(len(lines), 1)


def _is_definition(token: Token) -> bool:
    # "[Ana]: Great" is a line of a transcript.
    return token.type == "definition" and not token.meta["url"].rstrip(".!?").isalpha()


def _code_span(state: StateInline, start: int) -> list[Mark]:
    source, end = state.src, state.pos
    if not source[start:end].strip("`"):
        return []
    # Backticks also serve as apostrophes (don`t) and as opening quotes (``so'' and ``so'').
    apostrophe = source[start - 1 : start].isalpha() and source[end : end + 1].isalpha()
    quotes = re.fullmatch(r"``.*''.*\s``|`\S.*'.*\s`", source[start:end], re.DOTALL)
    return [] if apostrophe or quotes else [(start, end, OPAQUE)]


def _link(state: StateInline, start: int) -> list[Mark]:
    end, bracket = state.pos, state.src.index("[", start)
    label_end = state.md.helpers.parseLinkLabel(state, bracket)
    if state.src[label_end:end] in ("]", "][]"):
        return [(start, end, OPAQUE)]  # the label is also the name of the address
    return [(start, bracket + 1, HIDDEN), (label_end, end, HIDDEN)]


def _recording(rule: Rule, marks: Callable[[StateInline, int], list[Mark]]) -> Rule:
    def recorded(state: StateInline, silent: bool) -> bool:
        start = state.pos
        matched = rule(state, silent)
        # An image's label is parsed again as a text of its own, with other offsets.
        if matched and not silent and state.src is state.env["source"]:
            state.env["marks"] += marks(state, start)
        return matched

    return recorded


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "inline_definitions": True})
    parser.core.ruler.enableOnly(["normalize", "block"])
    parser.inline.ruler.at("backticks", _recording(rules_inline.backtick, _code_span))
    parser.inline.ruler.at("link", _recording(rules_inline.link, _link))
    parser.inline.ruler.at("image", _recording(rules_inline.image, _link))
    # Nothing is rendered, so any address makes a link.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    parser.parse("a")  # the rules are compiled on first use, which threads must not race for
    return parser
