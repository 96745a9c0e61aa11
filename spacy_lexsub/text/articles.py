"""Finds the "a" or "an" that agrees with a target."""

from spacy.tokens import Span, Token

from ..lexicon.base import Lexicon
from .marks import HIDDEN
from .markup import page_of, prose_range
from .words import opens_sentence

_BETWEEN = f"\"'“‘([*_{HIDDEN}"
_FARTHEST = 300  # characters, which a link's opening tag may take up


def article_before(span: Span, lexicon: Lexicon) -> Token | None:
    """The article's token; `prose_range` gives its characters."""
    if not lexicon.articles:
        return None
    prose = page_of(span.doc).prose
    start = end = prose_range(span)[0]
    spaced = False
    while end and start - end < _FARTHEST:
        char = prose[end - 1]
        if not (char.isspace() or char in _BETWEEN):
            break
        spaced |= char.isspace()
        end -= 1
    first = end
    while first and end - first < _FARTHEST and prose[first - 1].isalpha():
        first -= 1
    written = prose[first:end]
    if not spaced or written.lower() not in lexicon.articles:
        return None
    token = span.doc.char_span(first, end, alignment_mode="expand")[0]  # type: ignore[index]
    if prose_range(token) != (first, end) or prose[first - 1 : first] == "-" and first > 1:
        return None
    if token.text == written and token.pos_ not in ("", "DET", "PRON"):
        return None
    # The "A" of "vitamin A" or "plan A" is a name.
    named = written == "A" and prose[start].islower() and not opens_sentence(token)
    return None if named else token
