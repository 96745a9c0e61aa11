"""Tells the prose of a text from its Markdown, HTML, code, placeholders and identifiers."""

import re
from collections.abc import Iterable, Iterator
from html import unescape

# What stands for each character that is no prose. Unicode keeps these three for such private use.
HIDDEN = "\ufdd0"  # a reader sees nothing: <b>, or a link's address
BREAK = "\ufdd1"  # a reader sees a gap between blocks: <p>, or a fence
OPAQUE = "\ufdd2"  # it takes a word's place in the sentence: {name}, or `code`

Mark = tuple[int, int, str]

_MAY_BE_MARKED = re.compile(
    r"[`<{$#@%&*_\[\\/=|~\t]|[a-z][A-Z]|[A-Za-z][\d(]|[.:][a-z]|::|-[a-z](?<![\w]-.)|    |\A---"
)
_MAY_BE_MARKDOWN = re.compile(r"`|~~~|\][(\[:]|^(?:    |\t)", re.MULTILINE)
_MAY_BE_HTML = re.compile(r"<[A-Za-z/!?]")

# Every repeat is bounded or starts at the edge of a word, so that no text takes quadratic time.
_PLACEHOLDERS = re.compile(
    r"""
      \{\{.{0,200}?\}\}+ | \{%.{0,200}?%\} | \{\#.{0,200}?\#\} | <%.{0,200}?%> | \$\$[^$]{1,500}\$\$
    | [$%\#]?\{\ ?[^{}\s]{0,80}\ ?\} | \$\{[^{}\n]{1,80}\} | \{[^{}]{0,200}[:=|][^{}]{0,200}\}
    | \[\[[^\[\]\n]{1,80}\]\] | \[[A-Z][A-Z_\ ]{1,40}\](?![(\[]) | <<\w[\w\ ]{0,40}>>
    | \*\|\w{1,40}\|\*
    """,
    re.VERBOSE,
)
_IDENTIFIERS = re.compile(
    r"""
      (?<![\w.+-]) (?: [a-z][a-z+]{1,15}:// | www\. | mailto: ) [^\s<>"\ufdd0\ufdd1]+
    | (?<![\w.+-]) [\w.+-]+ @ \w[\w.-]*\w                            # an address
    | (?<!\w) [$\#@] [^\W\d] \w* (?:[-.]\w+)*                        # $amount, #happy, @ana
    | %\(\w+\)[-\d.]*[a-z] | %[A-Za-z_]+% | (?<!\d) %[\d.$]{0,6}[sdif]\b
    | (?<![\w:]) :[a-z_]+ (?: : | \b )                               # :smile:, :id
    | (?<![^\s(\[]) (?: --[a-z]+ (?:-[a-z]+)* | -[a-z]\b )           # a flag
    | (?<![\w/.~]) (?:~|\.\.?)? /[\w.-]+ (?:/[\w.-]*)*               # a path from its root
    | (?<![\w\\]) [\w:]{0,40} (?:\\[A-Za-z][\w.]*)+                  # C:\Users, \emph
    | (?<![\w/-]) (?:[\w-]+/)+ [\w-]*\.[a-z]\w*                      # a path to a file
    | (?<![\w/]) (?: \w{1,2}/\w+ | \w+/\w{1,2}\b ) (?:/\w+)*         # A/C, km/h
    | __(?:init|name|main|file|all|version|call|repr|str|dict|class|doc|len|iter|future)__
    | (?<![^\W_]) (?=[^\W_]+(?:[_.:=(]|->) | \w{0,60}?(?:[a-z][A-Z]|[A-Za-z]\d)) (?:
        [^\W_]+ (?: (?:_+|::|->) [^\W_]+ | \.[a-z_]\w+ )+ (?:\([^()\n]{0,80}\))?
      | \w+ \( (?: [a-rt-z] | [^()\n]{0,80}["'=_][^()\n]{0,80} | \w+(?:,\ ?\w+)+ )? \)
      | \w+ = [^\s\ufdd0\ufdd1]+
      | [^\W_]{0,60}? (?:[a-z][A-Z]|[A-Za-z]\d) [^\W_]*
    )
    """,
    re.VERBOSE,
)
_EMPHASIS = re.compile(
    r"(?<![\w*~])(\*{1,3}|_{1,3}|~~)(?=[^\s*_~]).{1,300}?(?<=[^\s*_~])(\1)(?![^\W_])"
)
_ENTITY = re.compile(r"&(?:[A-Za-z]{2,10}\d?|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_FRONT_MATTER = re.compile(r"\A---\r?\n\w+:.*?\n---(?=\s|$)", re.DOTALL)
_TABLE_ROW = re.compile(r"^ *\|.*\|", re.MULTILINE)
_HEADING = re.compile(r"^#{1,6}(?= )", re.MULTILINE)


def marked(text: str) -> str:
    """The text at its own length, with HIDDEN, BREAK or OPAQUE for all that is not prose."""
    if not _MAY_BE_MARKED.search(text):
        return text
    # Each step sees only what the earlier ones left: a tag inside a code span is no tag.
    text = _applied(text, _found(_FRONT_MATTER, text, BREAK))
    if _MAY_BE_MARKDOWN.search(text):
        from .markdown import markdown_marks

        text = _applied(text, markdown_marks(text))
    text = _applied(text, _found(_PLACEHOLDERS, text, OPAQUE))
    if _MAY_BE_HTML.search(text):
        from .tags import html_marks

        text = _applied(text, html_marks(text))
    text = _applied(text, _entities(text))
    text = _applied(text, _found(_IDENTIFIERS, text, OPAQUE))
    return _applied(text, _decorations(text))


def _found(pattern: re.Pattern[str], text: str, kind: str) -> Iterator[Mark]:
    return ((*match.span(), kind) for match in pattern.finditer(text))


def _entities(text: str) -> Iterator[Mark]:
    for match in _ENTITY.finditer(text):
        # "caf&eacute;" and "don&rsquo;t" are one word each; "big&nbsp;dog" is two.
        meant = unescape(match[0])
        yield *match.span(), OPAQUE if meant.isalpha() or meant in "'’\xad" else BREAK


def _decorations(text: str) -> Iterator[Mark]:
    for match in _EMPHASIS.finditer(text):
        yield *match.span(1), HIDDEN
        yield *match.span(2), HIDDEN
    for row in _TABLE_ROW.finditer(text):
        yield from ((at, at + 1, BREAK) for at in range(*row.span()) if text[at] == "|")
    yield from _found(_HEADING, text, BREAK)


def _applied(text: str, marks: Iterable[Mark]) -> str:
    """Where marks overlap, the one that starts first holds."""
    parts, done = [], 0
    for start, end, kind in sorted(marks, key=lambda mark: (mark[0], -mark[1])):
        if end > done:
            start = max(start, done)
            parts += [text[done:start], kind * (end - start)]
            done = end
    return "".join(parts) + text[done:] if parts else text
