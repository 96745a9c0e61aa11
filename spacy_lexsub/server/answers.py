"""The work behind the routes. It knows nothing of HTTP, and raises ValueError for bad input."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..component import LexSub
from ..editing.edits import edits_for
from ..pipeline.suggester import Suggester
from ..pipelines import suggester_of
from ..text.limits import check_size, check_text
from ..text.markup import prose_range, prose_text
from ..text.targets import as_span, select_targets, target_at
from ..types import LONGEST_TARGET, UNSURE_BELOW, Substitute
from ..viewer.units import CodePoints, Utf16
from .excerpts import excerpt_around
from .schemas import (
    LONGEST_ANNOTATED,
    Choice,
    Health,
    PlaceRequest,
    Suggestion,
    Target,
    TextRequest,
)

_UNITS = {"utf16": Utf16, "codepoints": CodePoints}
_MOST_WORDS_KEPT = 10_000
_SPELLING_SAMPLE = 4_000  # characters
_WORD = re.compile(r"[^\W\d_]+")


class Answers:
    def __init__(self, nlp: Language) -> None:
        self._nlp, self._suggester = nlp, suggester_of(nlp)
        self._own = [name for name, component in nlp.pipeline if isinstance(component, LexSub)]
        self._spelled = cache(lambda spelling: self._suggester.varied(spelling=spelling))
        self._spelling_of = lru_cache(64)(self._judge_spelling)
        self._most_words = len(nlp.vocab) + _MOST_WORDS_KEPT
        self._zone, self._zone_lock, self._in_zone = ExitStack(), threading.Lock(), 0
        # Loads the weights and the tables, or says why not, before the first user waits on them.
        self._suggester.load()
        self.suggest(PlaceRequest.of({"text": "It was an enormous mistake.", "offset": 12}))

    def health(self) -> Health:
        return Health(
            preset=self._suggester.settings.preset,
            language=self._suggester.language,
            unsure_below=UNSURE_BELOW if self._suggester.method.fitted else None,
        )

    @contextmanager
    def holding_docs(self) -> Iterator[None]:
        """spaCy keeps every word that it sees, unless in a memory zone, where it is slower.

        So the first words are kept, and later ones are freed whenever no request holds a Doc.
        """
        with self._zone_lock:
            if not self._in_zone and len(self._nlp.vocab) > self._most_words:
                self._zone.enter_context(self._nlp.memory_zone())
            self._in_zone += 1
        try:
            yield
        finally:
            with self._zone_lock:
                self._in_zone -= 1
                if not self._in_zone:
                    self._zone.close()

    def suggest(self, request: PlaceRequest) -> Suggestion:
        text, units, place = request.text, _UNITS[request.units], request.place()
        check_size(text)
        start, end = _trimmed(text, *(units.code_points(text, at) for at in (place[0], place[-1])))
        nothing = Suggestion(start=place[0], end=place[0], text="", substitutes=[])
        cursor = place[0] == place[-1]
        if (start == end and not cursor) or not (
            bounds := excerpt_around(text, start, end + cursor)
        ):
            return nothing
        first, last = bounds
        with self.holding_docs():
            doc = self._read(text[first:last])
            span = (
                target_at(doc, start - first, self._suggester.lexicon)
                if cursor
                else doc.char_span(start - first, end - first, alignment_mode="expand")
            )
            if span is None:
                return nothing
            (found,) = self._suggester_for(text, first, last).suggest([span], **request.options())
            offsets = units(text[first:last], text[:first])
            start, end = map(offsets.offset, prose_range(span))
            choices = [
                Choice(**vars(each), edits=[offsets.edit(edit) for edit in edits_for(span, each)])
                for each in found
            ]
            return Suggestion(start=start, end=end, text=prose_text(span), substitutes=choices)

    def targets(self, request: TextRequest) -> list[Span]:
        """The spans to annotate, in order. Call it, and use them, while `holding_docs`."""
        if len(request.text) > LONGEST_ANNOTATED:
            raise ValueError(
                f"The text is over {LONGEST_ANNOTATED:,} characters long. "
                "Send it in parts, or use `lexsub annotate`."
            )
        suggester = self._suggester
        found = select_targets(
            self._read(request.text), suggester.settings.targets, suggester.lexicon
        )
        spans = {(span.start, span.end): span for span in map(as_span, found)}
        return [spans[place] for place in sorted(spans)]

    def substitutes(self, spans: Sequence[Span], request: TextRequest) -> list[list[Substitute]]:
        return list(self._suggester.suggest(spans, **request.options()))

    def annotated(
        self, spans: Sequence[Span], found: Sequence[list[Substitute]], request: TextRequest
    ) -> list[Target]:
        offset = _UNITS[request.units](request.text).offset
        return [
            Target(start=offset(start), end=offset(end), text=prose_text(span), substitutes=each)
            for span, (start, end), each in zip(spans, map(prose_range, spans), found)
        ]

    def _read(self, text: str) -> Doc:
        check_text(text, self._nlp.tokenizer)
        return self._nlp(text, disable=self._own)

    def _suggester_for(self, text: str, first: int, last: int) -> Suggester:
        """One sentence seldom shows its spelling, so the text's opening and the passage tell it."""
        if last - first == len(text) or self._suggester.settings.spelling != "auto":
            return self._suggester
        # Moving by steps lets nearby words share a verdict.
        step = _SPELLING_SAMPLE // 4
        near = max((first // step - 1) * step, _SPELLING_SAMPLE)
        spelling = self._spelling_of(
            f"{text[:_SPELLING_SAMPLE]} {text[near : near + _SPELLING_SAMPLE]}"
        )
        if spelling == self._judge_spelling(text[first:last]):
            return self._suggester
        return self._spelled(spelling)

    def _judge_spelling(self, text: str) -> str:
        return self._suggester.lexicon.spelling_of(set(_WORD.findall(text.lower())))


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """A selection, less the white space that a double click or a drag takes in."""
    selected = text[start:end]
    words = selected.strip()
    if len(words) > LONGEST_TARGET:
        raise ValueError(
            f"The selection is over {LONGEST_TARGET} characters long. "
            "Select a word or a short phrase."
        )
    start += selected.find(words)
    return start, start + len(words)
