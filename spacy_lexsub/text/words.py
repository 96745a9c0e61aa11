"""What the characters around a word say of it: is it whole, first in a sentence, in a headline?"""

import re
from functools import lru_cache

from spacy.tokens import Span, Token

from ..encoder.pieces import script_of
from ..lexicon.base import Lexicon
from ..lexicon.case import case_of
from ..types import LONGEST_TARGET
from .marks import BREAK, HIDDEN, OPAQUE
from .markup import MARK, WORD, page_of, prose_range

HYPHENS = "-‐‑"
_NEAR = 300  # characters in which a neighbour is sought, past any markup
_LONGEST_HEADLINE = 200
_HEADLINE_EDGE = re.compile(
    rf"[\n\r{BREAK}|]|[!?:](?=\s)|\.(?<=[a-z ][a-z][a-z]\.)(?=\s)|[-–—](?<=\s.)-?\s"
)
_PLAIN = re.compile(r"(?<!\S)[a-z]+(?![^\s,.;:!?)])")
_OPENING = re.compile(rf"(?:^|[.!?…:\n{BREAK}“‘\"])[\s{HIDDEN}\"'”’()\[\]*•–—>-]*$")


def as_span(target: Token | Span) -> Span:
    if isinstance(target, Token):
        return target.doc[target.i : target.i + 1]
    if not isinstance(target, Span):
        raise TypeError(
            f"A target is a Token or a Span, such as doc[3], not {type(target).__name__}."
        )
    return target


def is_plain(prose: str, start: int, end: int) -> bool:
    """Whether it is a lower-case word with nothing odd at its edges, which settles all below."""
    match = _PLAIN.match(prose, start)
    return match is not None and match.end() == end


def is_whole(target: Token | Span) -> bool:
    """Whether it is prose, and no part of a word: the "ca" of "can't", the "mail" of "e-mail"."""
    _, prose, has_markup = page_of(target.doc)
    start, end = prose_range(target)
    if start == end:
        return False
    before, after = prose[max(start - 2, 0) : start], prose[end : end + 2]
    if has_markup:
        if MARK.search(prose, start, end):
            return False
        before = prose[max(start - _NEAR, 0) : start].replace(HIDDEN, "")[-2:]
        after = prose[end : end + _NEAR].replace(HIDDEN, "")[:2]
    return not (_joins(prose[start], before[::-1]) or _joins(prose[end - 1], after))


def _joins(edge: str, outward: str) -> bool:
    """Whether a word goes on past its edge, in a script that puts spaces between words."""
    if not outward or outward[0] == " " or not edge.isalnum():
        return False
    if outward[0] in HYPHENS:
        other = outward[1:]
        joined = other.isalnum()
    else:
        other = outward[0]
        joined = (edge + other).isalpha()
    return other == OPAQUE or (joined and "UNSPACED" not in (script_of(edge), script_of(other)))


def hyphenated(token: Token) -> Span | None:
    """The word of several tokens that this one is in, such as "well-known"."""
    doc, prose = token.doc, page_of(token.doc).prose
    first = last = token
    while first.i and joined_by_hyphen(prose, first.idx) and token.i - first.i < LONGEST_TARGET:
        first = first.nbor(-1)
    while joined_by_hyphen(prose, last.idx + len(last)) and last.i - token.i < LONGEST_TARGET:
        last = last.nbor()
    return doc[first.i : last.i + 1] if last.i > first.i else None


def joined_by_hyphen(prose: str, joint: int) -> bool:
    """Whether the characters that meet here are a word's hyphen and one of its letters."""
    for at in (joint - 1, joint):
        if 0 < at < len(prose) - 1 and prose[at] in HYPHENS:
            return _joins(prose[at - 1], prose[at : at + 2])
    return False


def opens_sentence(token: Token) -> bool:
    """Whether its capital could be the sentence's, judged from punctuation if need be."""
    doc = token.doc
    _, prose, has_markup = page_of(doc)
    if has_markup:
        start = prose_range(token)[0]
        before = prose[max(start - _NEAR, 0) : start]
        if _OPENING.search(before.replace(HIDDEN, "")[-20:]):
            return True
    for i in range(token.i, max(token.i - 6, -1), -1):
        if doc[i].is_sent_start or i == 0:
            return True
        previous = doc[i - 1]
        text = previous.text
        if text[-1] in ".!?…:" and previous.is_punct or "\n" in text or text in '“‘"':
            return True
        if not (previous.is_space or previous.is_quote or previous.is_bracket or text in "-*•–—"):
            break
    return False


def in_headline(target: Token | Span, lexicon: Lexicon) -> bool:
    """Whether it has a capital only because every word of its line or sentence has one."""
    prose = page_of(target.doc).prose
    start, end = prose_range(target)
    if not prose[start : start + 1].isupper():
        return False
    first = max(start - _LONGEST_HEADLINE, 0)
    return _in_headline(prose[first : end + _LONGEST_HEADLINE], start - first, end - first, lexicon)


@lru_cache(64)
def _in_headline(around: str, start: int, end: int, lexicon: Lexicon) -> bool:
    first, last = 0, len(around)
    for edge in _HEADLINE_EDGE.finditer(around):
        if edge.start() >= end:
            last = edge.end()
            break
        if edge.end() <= start:
            first = edge.end()
    line = around[first:last].strip()
    words = (match[0] for match in WORD.finditer(line))
    return len(line) <= _LONGEST_HEADLINE and lexicon.is_headline(
        words, has_stop=line.endswith((".", ","))
    )


def case_in_place(target: Token | Span, text: str, lexicon: Lexicon) -> str:
    """The capitals that a substitute for the target, whose prose is `text`, takes."""
    case = case_of(text)
    return "headline" if case == "title" and in_headline(target, lexicon) else case


def is_name(target: Token | Span, lexicon: Lexicon) -> bool:
    """Whether a word with a capital is surely a name, whatever a tagger says."""
    text, prose, _ = page_of(target.doc)
    start, end = prose_range(target)
    if not text[start : start + 1].isupper():
        return False
    following = prose[end : end + _NEAR].replace(HIDDEN, "").partition("\n")[0].split(None, 2)[:2]
    opens = opens_sentence(as_span(target)[0]) and not in_headline(target, lexicon)
    return lexicon.is_name(text[start:end], following, opens=opens)


def tags_of(token: Token) -> tuple[str, str]:
    """Its part of speech and tag. Taggers often call "about" in "about ten" a preposition."""
    if token.pos_ == "ADP" and token.dep_ in ("advmod", "quantmod") and token.head.like_num:
        return "ADV", "RB"
    return token.pos_, token.tag_


def is_mistagged(token: Token, lexicon: Lexicon) -> bool:
    """Taggers take "fog" in "fog halted play" for a name, and "became" for an auxiliary."""
    return (
        token.pos_ in ("PROPN", "AUX")
        and token.is_lower
        and token.is_alpha
        and not token.ent_type
        and lexicon.is_everyday(token.text)
    )


def has_sound_tags(target: Token | Span, lexicon: Lexicon) -> bool:
    """A tagger takes a headline for a row of names, and stumbles over markup."""
    span = as_span(target)
    _, prose, has_markup = page_of(span.doc)
    if has_markup and MARK.search(prose, max(span.start_char - 1, 0), span.end_char + 1):
        return False
    return not (in_headline(span, lexicon) or is_mistagged(span[0], lexicon))
