"""Which tokens and spans of a Doc are targets."""

import operator
from collections.abc import Callable, Iterable

from spacy.lexeme import Lexeme
from spacy.tokens import Doc, Span, Token

from ..lexicon.base import Lexicon, clean, is_letters
from ..types import LONGEST_TARGET, PARTS_OF_SPEECH
from .markup import MARK, page_of, prose_range, prose_text
from .passages import Passage
from .words import (
    HYPHENS,
    has_sound_tags,
    hyphenated,
    in_headline,
    is_mistagged,
    is_name,
    is_plain,
    is_whole,
    tags_of,
)
from .words import as_span as as_span
from .words import opens_sentence as opens_sentence

SPAN_KEY = "lexsub"
TARGET_KINDS = ("content", "all", "none", "spans")
TargetGetter = Callable[[Doc], Iterable[Token | Span]]

_WITHOUT_HYPHENS = str.maketrans("", "", HYPHENS)
_TOKENS_AROUND = 12
_AMOUNTS = ("CARDINAL", "ORDINAL", "QUANTITY", "PERCENT", "MONEY", "DATE", "TIME")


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
    targets = []
    prose, done = page_of(doc).prose, 0
    for token in doc:
        if token.i < done:
            continue
        start = token.idx
        end = start + len(token)
        if is_plain(prose, start, end) and end - start <= LONGEST_TARGET:
            text, pos = prose[start:end], "" if is_mistagged(token, lexicon) else tags_of(token)[0]
            if kind == "all" or _is_content(text, token, pos, False, lexicon):
                targets.append(token)
        elif (word := hyphenated(token) or (None if token.is_punct else token)) is not None:
            done = word.end if isinstance(word, Span) else 0
            if is_word(word) and (kind == "all" or is_content(word, lexicon)):
                targets.append(word)
    return targets


def target_at(doc: Doc, offset: int, lexicon: Lexicon) -> Span | None:
    """The word at a character offset, grown to "well-known" or "called off"; None if no word is."""
    if not isinstance(doc, Doc):
        raise TypeError(f"target_at takes a Doc, such as nlp(text), not {type(doc).__name__}.")
    if isinstance(offset, bool) or not hasattr(offset, "__index__"):
        raise TypeError(f"The offset must be a whole number of characters, not {offset!r}.")
    offset, prose = operator.index(offset), page_of(doc).prose
    if not 0 <= offset <= len(prose):
        raise ValueError(
            f"The offset {offset} is outside the text. Give one from 0 to {len(prose)}."
        )
    if offset == len(prose) or prose[offset].isspace() or MARK.match(prose, offset):
        return None
    token = doc.char_span(offset, offset + 1, alignment_mode="expand")[0]  # type: ignore[index]
    span = hyphenated(token) or as_span(token)
    start, end = prose_range(span)
    if not start <= offset < end or end - start > LONGEST_TARGET:
        return None
    if not any(map(str.isalpha, prose[start:end])):
        return None
    passage = Passage(doc[max(span.start - _TOKENS_AROUND, 0) : span.end + _TOKENS_AROUND], lexicon)
    if (verb := passage.phrasal_verb(start, end)) is not None:
        grown = doc.char_span(*verb, alignment_mode="expand")
        if grown is not None and is_whole(grown) and not any(t.is_sent_start for t in grown[1:]):
            return grown
    return span


def is_word(target: Token | Span) -> bool:
    """Whether it is letters, and a whole word: not the "ca" of "can't" or the "not" of "cannot"."""
    text = prose_text(target)
    return (
        len(text) <= LONGEST_TARGET
        and (text.isalpha() or is_letters(clean(text).translate(_WITHOUT_HYPHENS)))
        and is_whole(target)
    )


def is_content(target: Token | Span, lexicon: Lexicon) -> bool:
    text = prose_text(target)
    token = target if isinstance(target, Token) else target[0]
    tagged = has_sound_tags(target, lexicon)
    if isinstance(target, Span) and _is_number_or_cuts_entity(target):
        return False
    opens = False
    if not text.islower():
        if (tagged and token.ent_type and not _opens_amount(token)) or is_name(target, lexicon):
            return False
        opens = opens_sentence(token) or in_headline(target, lexicon)
    # The tags of a hyphenated word's parts say little of the whole.
    pos = tags_of(token)[0] if tagged and token is target else ""
    lexeme = token if token.text == text else token.vocab[text]
    return _is_content(clean(text), lexeme, pos, opens, lexicon)


def _is_content(text: str, lexeme: Token | Lexeme, pos: str, opens: bool, lexicon: Lexicon) -> bool:
    if pos and pos not in PARTS_OF_SPEECH:
        return False
    return lexicon.is_content(
        text, pos=pos or None, is_stop=lexeme.is_stop, is_number=lexeme.like_num, opens=opens
    )


def _opens_amount(token: Token) -> bool:
    """Entities such as "Nearly half" and "Several years ago" owe their capital to the sentence."""
    return token.ent_type_ in _AMOUNTS and token.pos_ in ("ADJ", "ADV") and opens_sentence(token)


def _is_number_or_cuts_entity(word: Span) -> bool:
    """ "Twenty-five" is a number; in "five-star", `replace` would have to drop an entity."""
    return all(token.like_num or token.is_punct for token in word) or any(
        token.ent_iob_ == "B" or token.ent_type != word[0].ent_type for token in word[1:]
    )
