"""Which words of a gold Doc may change, and into what, with its labels staying true."""

from collections.abc import Iterable

from spacy.tokens import Doc, Span

from ..lexicon import lexicon_for
from ..lexicon.base import clean
from ..text.articles import article_before
from ..text.targets import SPAN_KEY
from ..types import Substitute

_WORDS_AROUND = 6

# Token ranges, each with the substitutes that may be drawn for it.
Choices = list[tuple[int, int, list[Substitute]]]


def usable_choices(targets: Iterable[tuple[Span, list[Substitute]]], min_score: float) -> Choices:
    choices = []
    for span, substitutes in targets:
        lexicon = lexicon_for(span.doc.lang_)
        # A substitute of as many words keeps every token's gold tag and head true.
        tagged = any(token.tag or token.pos or token.has_dep() for token in span)
        kept = [
            each
            for each in substitutes
            if each.score >= min_score
            and not lexicon.is_negation(each.text.lower())
            and not (span[0].is_lower and not each.text.islower())
            and not (tagged and each.text.count(" ") + 1 != len(span))
            and not _names_group(span, each.text.lower().split())
        ]
        if kept and not _names_group(span, _words(span)):
            choices.append((span.start, span.end, kept))
    return choices


def _names_group(place: Span, words: list[str]) -> bool:
    """Whether any of the words would name a group of people, if they stood in that place."""
    doc, lexicon = place.doc, lexicon_for(place.doc.lang_)
    before = _words(doc[max(0, place.start - _WORDS_AROUND) : place.start])
    after = _words(doc[place.end : place.end + _WORDS_AROUND])
    return any(
        lexicon.names_group(word, (*before, *words[:i]), (*words[i + 1 :], *after))
        for i, word in enumerate(words)
    )


def _words(span: Span) -> list[str]:
    return [clean(token.lower_) for token in span if not token.is_space]


def free_tokens(doc: Doc, protected: set[tuple[str, ...]]) -> list[bool]:
    """Whether each token is outside every entity, labelled span, negation and protected word."""
    lexicon = lexicon_for(doc.lang_)
    words = [clean(token.lower_) for token in doc]
    free = [not token.ent_type and not lexicon.is_negation(word) for token, word in zip(doc, words)]
    for key, group in doc.spans.items():
        for span in group:
            if span.label or key != SPAN_KEY:
                free[span.start : span.end] = [False] * len(span)
    for length in set(map(len, protected)):
        for i in range(len(words) - length + 1):
            if tuple(words[i : i + length]) in protected:
                free[i : i + length] = [False] * length
    return free


def may_change(span: Span, free: list[bool]) -> bool:
    # Repairing an article must not touch a label either.
    article = article_before(span, lexicon_for(span.doc.lang_))
    crosses = any(token.is_sent_start for token in span[1:])
    return all(free[span.start : span.end]) and not crosses and (article is None or free[article.i])
