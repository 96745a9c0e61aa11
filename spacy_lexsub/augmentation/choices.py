"""Finds each Doc's substitutes: those stored on it, or else a pipeline's."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..component import LexSub
from ..lexicon import lexicon_for
from ..pipeline.extensions import stored_targets
from ..pipeline.presets import PRESETS
from ..pipelines import lexsub_of, load_pipeline
from ..text.targets import SPAN_KEY, is_content, is_word
from ..types import Substitute

# A few kilobytes each. Past this many Docs, the encoder runs again for those not kept.
_MOST_CACHED_DOCS = 500_000

# Token ranges, each with its substitutes that reach the floor, which may be none.
Choices = list[tuple[int, int, list[Substitute]]]


def above(min_score: float, targets: Iterable[tuple[Span, list[Substitute]]]) -> Choices:
    return [
        (span.start, span.end, [each for each in found if each.score >= min_score])
        for span, found in targets
        if found
    ]


def words_key(words: Doc | Span) -> bytes:
    text = "\0".join(token.text_with_ws for token in words)
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


# A loop that calls augment() for each text must not load the model each time.
@lru_cache(1)
def _preset(name: str, language: str) -> Language:
    return load_pipeline(None, {"preset": name}, language)


class ChoiceFinder:
    def __init__(self, pipeline: str | Path | Language | None, min_score: float) -> None:
        if not isinstance(pipeline, str | Path | Language | None):
            raise TypeError("pipeline must be a preset's name, a saved pipeline or a loaded one.")
        if isinstance(pipeline, Language) and not any(
            isinstance(component, LexSub) for _, component in pipeline.pipeline
        ):
            raise ValueError('The pipeline has no lexsub. Add it with nlp.add_pipe("lexsub").')
        self._pipeline, self._min_score = pipeline, min_score
        self._language = pipeline.lang if isinstance(pipeline, Language) and pipeline.lang else "en"
        self._cache: dict[bytes, Choices] = {}
        # By `words_key`, for sentences that have lost what was stored on their Docs.
        self.by_sentence: dict[bytes, Choices] = {}

    @cached_property
    def nlp(self) -> Language:
        if isinstance(self._pipeline, Language):
            return self._pipeline
        if self._pipeline is None:
            raise ValueError(
                "A text has no stored substitutes, and the augmenter has no pipeline. Name a "
                "preset or a saved pipeline, or run `lexsub annotate` on the corpus first. A "
                "Corpus made in Python drops stored substitutes under gold_preproc and "
                "max_length: leave those off, or describe the corpus in the pipeline's config."
            )
        if self._pipeline in PRESETS:
            return _preset(str(self._pipeline), self._language)
        return load_pipeline(str(self._pipeline))

    def find(self, docs: Sequence[Doc], *, remember: bool) -> list[Choices]:
        """With `remember`, the pipeline sees each Doc once, however often it is asked about."""
        found = [self._known(doc) for doc in docs]
        waiting = [doc for doc, choices in zip(docs, found) if choices is None]
        made = self._from_the_pipeline(waiting) if waiting else []
        if remember and len(self._cache) < _MOST_CACHED_DOCS:
            self._cache.update(zip(map(_digest, waiting), made))
        rest = iter(made)
        return [next(rest) if choices is None else choices for choices in found]

    def asks_the_pipeline(self, doc: Doc) -> bool:
        return self._pipeline is not None and self._stored(doc) is None

    def _known(self, doc: Doc) -> Choices | None:
        stored = self._stored(doc)
        return self._cache.get(_digest(doc)) if stored is None and self._cache else stored

    def _stored(self, doc: Doc) -> Choices | None:
        self._language = doc.lang_ or self._language
        if stored := list(stored_targets(doc)):
            return above(self._min_score, stored)
        if self.by_sentence and (key := words_key(doc)) in self.by_sentence:
            return self.by_sentence[key]
        lexicon = lexicon_for(self._language)
        if self._pipeline is None and not any(is_word(t) and is_content(t, lexicon) for t in doc):
            return []
        return None

    def _from_the_pipeline(self, docs: list[Doc]) -> list[Choices]:
        # Later components add nothing here, and one that merges tokens would lose targets.
        nlp, names = self.nlp, self.nlp.pipe_names
        later = names[names.index(lexsub_of(nlp).name) + 1 :]
        copies = (
            Doc(nlp.vocab).from_bytes(doc.to_bytes(exclude=["user_data", "tensor"])) for doc in docs
        )
        found = []
        for doc, copy in zip(docs, nlp.pipe(copies, disable=later), strict=True):
            # Earlier ones may have found entities, and merged or split tokens: go by characters.
            targets = [
                (gold, substitutes)
                for span, substitutes in stored_targets(copy)
                if not any(token.ent_type for token in span)
                and (gold := doc.char_span(span.start_char, span.end_char))
            ]
            found.append(above(self._min_score, targets))
        return found


def _digest(doc: Doc) -> bytes:
    columns = doc.to_array(["ORTH", "SPACY", "TAG", "POS", "LEMMA", "ENT_TYPE", "SENT_START"])
    asked = [(span.start, span.end) for span in doc.spans.get(SPAN_KEY, ())]
    return hashlib.blake2b(columns.tobytes() + repr(asked).encode(), digest_size=16).digest()
