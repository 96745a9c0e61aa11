"""Which tokens and spans of a Doc are targets."""

from collections.abc import Callable, Iterable

from spacy.tokens import Doc, Span, Token

from ..encoder.pieces import script_of
from ..lexicon.base import Lexicon, clean, is_letters
from ..types import LONGEST_TARGET, PARTS_OF_SPEECH

SPAN_KEY = "lexsub"
TARGET_KINDS = ("content", "all", "none", "spans")
TargetGetter = Callable[[Doc], Iterable[Token | Span]]


def as_span(target: Token | Span) -> Span:
    if isinstance(target, Token):
        return target.doc[target.i : target.i + 1]
    if not isinstance(target, Span):
        raise TypeError(
            f"A target is a Token or a Span, such as doc[3], not {type(target).__name__}."
        )
    return target


def select_targets(doc: Doc, kind: str | TargetGetter, lexicon: Lexicon) -> list[Token | Span]:
    if callable(kind):
        targets = list(kind(doc))
        if any(as_span(target).doc is not doc for target in targets):
            raise ValueError(
                "The targets function must return tokens and spans of the Doc it is given."
            )
        return targets
    if kind == "spans":
        return list(doc.spans.get(SPAN_KEY, ()))
    if kind == "none":
        return []
    return [
        token for token in doc if is_word(token) and (kind == "all" or is_content(token, lexicon))
    ]


def is_word(token: Token) -> bool:
    """Whether it is letters, and a whole word: not the "ca" of "can't" or the "not" of "cannot"."""
    text = clean(token.text)
    return (
        len(token) <= LONGEST_TARGET
        and is_letters(text.replace("-", ""))
        and not is_glued(as_span(token))
    )


def is_glued(span: Span) -> bool:
    """Whether a letter touches it, in a script that puts spaces between words."""
    doc = span.doc
    edges = [(span.start - 1, span.start), (span.end - 1, span.end)]
    return any(
        not doc[left].whitespace_
        and (joint := doc[left].text[-1] + doc[right].text[0]).isalpha()
        and "UNSPACED" not in map(script_of, joint)
        for left, right in edges
        if left >= 0 and right < len(doc)
    )


def is_content(token: Token, lexicon: Lexicon) -> bool:
    pos = token.pos_ or None
    if token.like_num or (pos is not None and pos not in PARTS_OF_SPEECH):
        return False
    if token.ent_type and not token.is_lower:  # a name, or part of one
        return False
    return lexicon.is_content(
        clean(token.text), pos=pos, is_stop=token.is_stop, opens=opens_sentence(token)
    )


def opens_sentence(token: Token) -> bool:
    """Whether its capital could be the sentence's, judged from punctuation if need be."""
    doc = token.doc
    for i in range(token.i, max(token.i - 6, -1), -1):
        if doc[i].is_sent_start or i == 0:
            return True
        before = doc[i - 1]
        if (
            before.text[-1] in ".!?…:"
            and before.is_punct
            or "\n" in before.text
            or before.text in '“‘"'
        ):
            return True
        if not (before.is_space or before.is_quote or before.is_bracket or before.text in "-*•–—"):
            break
    return False
