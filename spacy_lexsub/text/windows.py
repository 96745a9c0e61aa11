"""Gives each target a window of pieces, and finds the target in it by character offsets."""

import re
from typing import NamedTuple

from spacy.attrs import LOWER
from spacy.tokens import Doc, Span
from spacy_transformers.align import get_span2wp_from_offset_mapping

from ..encoder.pieces import Pieces
from ..lexicon.base import Lexicon, clean
from ..types import LONGEST_TARGET, Target, Window
from .articles import article_before
from .cache import per_doc
from .markup import MARK, UNSEEN, page_of, prose_range, prose_text
from .passages import Passage
from .sentences import Sentences
from .words import case_in_place, has_sound_tags, is_mistagged, is_name, is_plain, is_whole, tags_of

_WORDS_AROUND = 6


class _Split(NamedTuple):
    """A stretch of a Doc as pieces: each token's range of them, and where each word begins."""

    ids: list[int]
    ranges: list[tuple[int, int] | None]
    word_starts: list[int]


class _Context(NamedTuple):
    """What the targets of one sentence share."""

    place: tuple[int, int, re.Pattern[str] | None]
    passage: Passage
    split: _Split
    lowered: list[str | None]  # None for white space


@per_doc
def _spelling_of(doc: Doc, lexicon: Lexicon) -> str:
    return lexicon.spelling_of(doc.vocab.strings[key] for key in doc.count_by(LOWER))


class Aligner:
    """Turns the spans of one Doc into Targets, each at about the cost of its sentence."""

    def __init__(
        self, doc: Doc, pieces: Pieces, lexicon: Lexicon, *, spelling: str, hide_articles: bool
    ) -> None:
        self._doc, self._pieces = doc, pieces
        self._lexicon, self._hide_articles = lexicon, hide_articles
        self._spelling = _spelling_of(doc, lexicon) if spelling == "auto" else spelling
        self._page = page_of(doc)
        self._sentences = Sentences(doc)
        self._last: _Context | None = None
        self._windows: dict[tuple[int, int], Window] = {}

    def target(self, span: Span) -> Target | None:
        """None if the span has no pieces, or more than a word may have."""
        first, last = span.start_char, span.end_char
        if not (plain := is_plain(self._page.prose, first, last)):
            first, last = prose_range(span)
        if last - first > LONGEST_TARGET:
            raise ValueError(
                f"The target {span.text[:30]!r}... is over {LONGEST_TARGET} characters long. "
                "Ask about a word or a short phrase."
            )
        if not len(span) or not (text := clean(self._page.text[first:last])):
            return None
        context = self._context(span, first, last)
        passage = context.passage
        seen = passage.within(first, last)
        split, start, end = self._locate(seen, passage.span, context.split)
        if not 0 < end - start <= self._pieces.longest_word:
            return None
        at, to = seen.start - passage.span.start, seen.end - passage.span.start
        before, after = (
            tuple(word for word in context.lowered[a:b] if word is not None)
            for a, b in ((max(at - _WORDS_AROUND, 0), at), (to, to + _WORDS_AROUND))
        )
        window, shift = self._window(split, start, end)
        start, end = start + shift, end + shift
        lexicon = self._lexicon
        if self._hide_articles and (article := article_before(span, lexicon)) is not None:
            window = self._masked(window, start, prose_text(article))
        words = passage.words_at(first, last)
        expression = passage.phrasing.whole(*words) if words[1] - words[0] > 1 else None
        lemma, pos, tag = expression[:3] if expression else self._tags(span, text, plain)
        replaceable = (
            self._pieces.unknown_id not in window.ids[start:end]
            and (plain or (any(map(str.isalpha, text)) and is_whole(span)))
            and not (expression and expression.pos is None)
            and (text.islower() or " " in text or not is_name(span, lexicon))
        )
        return Target(
            window,
            start,
            end,
            text,
            lemma or None,
            pos or None,
            tag or None,
            before,
            after,
            self._spelling,
            "lower" if plain else case_in_place(span, text, lexicon),
            replaceable,
            passage.phrasing.bound(*words),
        )

    def _tags(self, span: Span, text: str, plain: bool) -> tuple[str, str, str]:
        """The lemma, part of speech and tag that earlier components gave, if they can be right."""
        token = span[0]
        if not (token.pos or token.tag or token.lemma):
            return "", "", ""
        if is_mistagged(token, self._lexicon) if plain else not has_sound_tags(span, self._lexicon):
            return "", "", ""
        if len(span) == 1:
            return token.lemma_, *tags_of(token)
        # "Well-known" is no verb, though its root is one.
        return "", _phrase_pos(span) if " " in text else "", ""

    def _context(self, span: Span, first: int, last: int) -> _Context:
        # Code stays in its tokens, unless the target shares one. Markup stays if it is the target.
        cut: re.Pattern[str] | None
        cut = UNSEEN if (first, last) == (span.start_char, span.end_char) else MARK
        if self._page.has_markup and UNSEEN.search(self._page.prose, first, last):
            cut = None
        place = (*self._sentences.context(span), cut)
        if self._last is None or self._last.place != place:
            tokens = self._doc[place[0] : place[1]]
            passage = Passage(tokens, self._lexicon, cut)
            lowered = [None if token.is_space else clean(token.lower_) for token in passage.span]
            self._last = _Context(place, passage, self._split(passage.span), lowered)
            self._windows = {}
        return self._last

    def _locate(self, span: Span, context: Span, split: _Split) -> tuple[_Split, int, int]:
        first, last = span.start - context.start, span.end - context.start
        own = [found for found in split.ranges[first:last] if found]
        if not own:
            return split, 0, 0
        start, end = own[0][0], own[-1][1]
        left = next((found for found in reversed(split.ranges[:first]) if found), (0, 0))
        right = next((found for found in split.ranges[last:] if found), (end, end))
        if left[1] <= start and right[0] >= end:
            return split, start, end
        # A piece reaches into a neighbour, so the text is split at the target's edges.
        doc = span.doc
        head, tail = (
            self._split(doc[context.start : span.start]),
            self._split(doc[span.end : context.end]),
        )
        word = self._pieces.of_word(span.text)
        start, end = len(head.ids), len(head.ids) + len(word)
        starts = [*head.word_starts, start, *(end + i for i in tail.word_starts)]
        return _Split([*head.ids, *word, *tail.ids], [], starts), start, end

    def _split(self, span: Span) -> _Split:
        ids, offsets = self._pieces.split(span.text)
        if not ids or not len(span):
            return _Split([], [None] * len(span), [])
        aligned = get_span2wp_from_offset_mapping(span, offsets)  # type: ignore[arg-type]
        ranges = [
            (min(found), max(found) + 1) if found and not token.is_space else None
            for token, found in zip(span, aligned)
        ]
        # Tokens that share a piece are one word.
        starts, reached = {0}, 0
        for start, end in filter(None, ranges):
            if start >= reached:
                starts.update((reached, start))
            reached = max(reached, end)
        return _Split(ids, ranges, sorted((starts | {reached}) - {len(ids)}))

    def _window(self, split: _Split, start: int, end: int) -> tuple[Window, int]:
        """As many pieces around the target as the model takes, and how far that moves it."""
        pieces, size = self._pieces, self._pieces.longest_window
        # Moving by steps lets nearby targets share a window.
        step = max(1, size // 4)
        first = max(0, min((start // step - 1) * step, len(split.ids) - size))
        last = min(first + size, len(split.ids))
        shift = len(pieces.prefix) - first
        shared = bool(split.ranges)
        if shared and (first, last) in self._windows:
            return self._windows[first, last], shift
        edges = [first, *(i for i in split.word_starts if first < i < last), last]
        words = tuple((a + shift, b + shift) for a, b in zip(edges, edges[1:]))
        window = Window((*pieces.prefix, *split.ids[first:last], *pieces.suffix), words)
        if shared:
            self._windows[first, last] = window
        return window, shift

    def _masked(self, window: Window, start: int, article: str) -> Window:
        """Hide the article, which would favour words that begin as the target does."""
        ids, own = window.ids, self._pieces.of_word(article)
        for i in range(start - 1, max(start - 6, -1), -1):
            if ids[i : i + 1] == own:
                return window._replace(ids=(*ids[:i], self._pieces.mask_id, *ids[i + 1 :]))
        return window


def _phrase_pos(span: Span) -> str:
    """A phrase's part of speech, if a tagger has been at work."""
    if span[0].pos_ == "VERB" or not span[0].has_dep():
        return span[0].pos_ if span[0].pos_ == "VERB" else ""
    return span.root.pos_ if span.root.pos_ in ("NOUN", "ADJ", "ADV") else ""
