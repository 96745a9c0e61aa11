"""Finds the "a" or "an" that agrees with a target."""

from spacy.tokens import Span, Token

from ..lexicon.base import Lexicon
from .targets import opens_sentence


def article_before(span: Span, lexicon: Lexicon) -> Token | None:
    doc = span.doc
    for i in range(span.start - 1, max(span.start - 5, -1), -1):
        token = doc[i]
        if token.is_space or token.text in "\"'“‘([*_":
            continue
        spaced = token.whitespace_ or doc[i + 1].is_space
        if (
            token.lower_ not in lexicon.articles
            or not spaced
            or token.pos_ not in ("", "DET", "PRON")
        ):
            return None
        # The "A" of "vitamin A" or "plan A" is a name.
        named = token.text == "A" and not opens_sentence(token) and span[0].is_lower
        return None if named else token
    return None
