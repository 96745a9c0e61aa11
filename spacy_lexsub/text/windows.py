"""Gives each target a window of pieces, and finds the target in it by character offsets."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from spacy.attrs import LOWER
from spacy.tokens import Doc, Span
from spacy_transformers.align import get_span2wp_from_offset_mapping
from spacy_transformers.span_getters import get_sent_spans, get_strided_spans

from ..encoder.pieces import Pieces
from ..lexicon.base import Lexicon, clean
from ..lexicon.case import case_of
from ..types import LONGEST_TARGET, Target, Window
from .articles import article_before
from .targets import is_glued

# In tokens. Without sentences, a target has at least the margin on either side, if the Doc does.
_WINDOW, _STRIDE, _MARGIN = 96, 64, 16
_LONGEST_SENTENCE = 256
_WORDS_AROUND = 6


class _Split(NamedTuple):
    """A stretch of a Doc as pieces: each token's range of them, and where each word begins."""

    ids: list[int]
    ranges: list[tuple[int, int] | None]
    word_starts: list[int]


class Aligner:
    """Turns the spans of one Doc into Targets. Costs one pass over the Doc, then little a span."""

    def __init__(
        self, doc: Doc, pieces: Pieces, lexicon: Lexicon, *, spelling: str, hide_articles: bool
    ) -> None:
        self._doc, self._pieces = doc, pieces
        self._lexicon, self._hide_articles = lexicon, hide_articles
        if spelling == "auto":
            spelling = lexicon.spelling_of(doc.vocab.strings[key] for key in doc.count_by(LOWER))
        self._spelling = spelling
        self._known = doc.has_annotation("SENT_START")
        sentences = get_sent_spans([doc])[0] if self._known else [doc[:]]
        self._edges = [sentence.start for sentence in sentences] + [len(doc)]
        self._strides: dict[tuple[int, int], list[Span]] = {}
        self._last: tuple[tuple[int, int], _Split] | None = None
        self._windows: dict[tuple[int, int], Window] = {}

    def target(self, span: Span) -> Target | None:
        """None if the span has no pieces, or more than a word may have."""
        if span.end_char - span.start_char > LONGEST_TARGET:
            raise ValueError(
                f"The target {span.text[:30]!r}... is over {LONGEST_TARGET} characters long. "
                "Ask about a word or a short phrase."
            )
        if not len(span) or not (text := clean(span.text)):
            return None
        context = self._context(span)
        split, start, end = self._locate(span, context)
        if not 0 < end - start <= self._pieces.longest_word:
            return None
        doc = self._doc
        before, after = (
            tuple(clean(token.lower_) for token in side if not token.is_space)
            for side in (
                doc[max(context.start, span.start - _WORDS_AROUND) : span.start],
                doc[span.end : min(context.end, span.end + _WORDS_AROUND)],
            )
        )
        window, shift = self._window(split, start, end)
        start, end = start + shift, end + shift
        if self._hide_articles and (article := article_before(span, self._lexicon)) is not None:
            window = self._masked(window, start, article.text)
        head = span[0] if len(span) == 1 else None
        known = (
            (head.lemma_, head.pos_, head.tag_)
            if head is not None
            else (None, _phrase_pos(span), None)
        )
        lemma, pos, tag = (value or None for value in known)
        replaceable = (
            self._pieces.unknown_id not in window.ids[start:end]
            and any(map(str.isalpha, text))
            and not is_glued(span)
        )
        return Target(
            window,
            start,
            end,
            text,
            lemma,
            pos,
            tag,
            before,
            after,
            self._spelling,
            case_of(text),
            replaceable,
        )

    def _context(self, span: Span) -> Span:
        """The span's sentence, or a window around it if that is unknown or very long."""
        start = self._edges[bisect_right(self._edges, span.start) - 1]
        end = self._edges[bisect_left(self._edges, span.end)]
        sentence = self._doc[start:end]
        if len(sentence) <= (_LONGEST_SENTENCE if self._known else _WINDOW):
            return sentence
        if (start, end) not in self._strides:
            self._strides[start, end] = get_strided_spans([sentence], _WINDOW, _STRIDE)[0]  # type: ignore[list-item]
        strides = self._strides[start, end]
        window = strides[min(max(span.start - start - _MARGIN, 0) // _STRIDE, len(strides) - 1)]
        return self._doc[window.start : max(window.end, span.end)]

    def _locate(self, span: Span, context: Span) -> tuple[_Split, int, int]:
        place = (context.start, context.end)
        if self._last is None or self._last[0] != place:
            self._last, self._windows = (place, self._split(context)), {}
        split = self._last[1]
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
        doc = self._doc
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
