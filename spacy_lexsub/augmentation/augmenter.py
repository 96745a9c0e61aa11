"""Makes variants of annotated Docs, for `spacy train` and for `lexsub augment`."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from functools import cached_property

from pydantic import Field
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example

from ..editing.replace import replace
from ..lexicon import lexicon_for
from ..lexicon.base import clean
from ..pipeline.config import Checked, Count, Words
from ..pipeline.extensions import stored_targets
from ..pipeline.presets import PRESETS
from ..pipelines import lexsub_of, load_pipeline
from ..text.targets import SPAN_KEY, is_content, is_word
from ..types import Substitute
from .guards import Choices, free_tokens, may_change, usable_choices
from .sentences import stored_by_sentence, words_key

_TRIES_PER_VARIANT = 8
# A few kilobytes each. Past this many Docs, the encoder runs again for those not kept.
_MOST_CACHED_DOCS = 500_000


class _Options(Checked):
    kind = "augmenter's"

    n: Count
    rate: float = Field(gt=0, le=1, description="a share above 0 and at most 1")
    min_score: float = Field(description="a number")
    protect: Words


class Augmenter:
    """Yields each example, and then up to n variants of it, drawn afresh on every call."""

    def __init__(
        self,
        pipeline: str | Language | None,
        *,
        n: int,
        rate: float,
        min_score: float,
        protect: Sequence[str],
        seed: int,
    ) -> None:
        _Options.of({"n": n, "rate": rate, "min_score": min_score, "protect": protect})
        self._pipeline, self._n, self._rate, self._min_score = pipeline, n, rate, min_score
        self._protect, self._seed = protect, seed
        self._language = "en"
        self._choices: dict[bytes, Choices] = {}
        self._by_sentence: dict[bytes, Choices] | None = None
        self._calls = 0

    def __call__(self, nlp: Language, example: Example) -> Iterator[Example]:
        yield example
        if self._by_sentence is None:
            self._by_sentence = stored_by_sentence(nlp, self._min_score)
        gold = example.reference
        preprocessed = [t.text for t in example.predicted] == [t.text for t in gold] and (
            [t.text for t in nlp.make_doc(gold.text)] != [t.text for t in gold]
        )
        for variant in next(self.variants([gold])):
            words, spaces = [t.text for t in variant], [bool(t.whitespace_) for t in variant]
            # The predicted side is tokenised as the corpus tokenised the original.
            predicted = (
                Doc(nlp.vocab, words, spaces) if preprocessed else nlp.make_doc(variant.text)
            )
            yield Example(predicted, variant)

    def variants(self, docs: Sequence[Doc]) -> Iterator[list[Doc]]:
        """For each Doc, up to n variants that differ from it and from each other."""
        for doc, choices in zip(docs, self._find_choices(docs)):
            self._calls += 1
            generator = random.Random(f"{self._seed} {self._calls}")
            free = free_tokens(doc, self._protected)
            open_ = [(doc[a:b], found) for a, b, found in choices if may_change(doc[a:b], free)]
            variants: dict[str, Doc] = {}
            for _ in range(_TRIES_PER_VARIANT * self._n if open_ else 0):
                variant = _replaced(doc, self._draw(open_, doc, generator))
                if variant.text != doc.text:
                    variants.setdefault(variant.text, variant)
                if len(variants) == self._n:
                    break
            yield list(variants.values())

    def _draw(
        self, choices: list[tuple[Span, list[Substitute]]], doc: Doc, generator: random.Random
    ) -> dict[Span, Substitute]:
        wanted = max(1, int(self._rate * sum(map(is_word, doc)) + generator.random()))
        drawn: dict[Span, Substitute] = {}
        taken: set[int] = set()
        for span, found in generator.sample(choices, len(choices)):
            if len(drawn) < wanted and taken.isdisjoint(range(span.start, span.end)):
                taken.update(range(span.start, span.end))
                (drawn[span],) = generator.choices(found, [max(s.score, 1e-6) for s in found])
        return drawn

    @cached_property
    def _protected(self) -> set[tuple[str, ...]]:
        lexicon = lexicon_for(self._language)
        return {
            tuple(form.split())
            for word in self._protect
            for form in lexicon.forms(clean(word).lower())
        }

    @cached_property
    def _nlp(self) -> Language:
        if isinstance(self._pipeline, Language):
            return self._pipeline
        if self._pipeline is None:
            raise ValueError(
                "A Doc has no stored substitutes, and the augmenter has no pipeline. Name a preset "
                "or a saved pipeline, or run `lexsub annotate` on the corpus first. A Corpus made "
                "in Python drops stored substitutes under gold_preproc and max_length: leave "
                "those off, or describe the corpus in the pipeline's config."
            )
        if self._pipeline in PRESETS:
            return load_pipeline(None, {"preset": self._pipeline}, self._language)
        return load_pipeline(self._pipeline)

    def _find_choices(self, docs: Sequence[Doc]) -> list[Choices]:
        """From what is stored on a Doc, or else from the pipeline, which sees each Doc once."""
        found: dict[int, Choices] = {}
        waiting = []
        for i, doc in enumerate(docs):
            self._language = doc.lang_ or self._language
            stored = list(stored_targets(doc))
            if stored:
                found[i] = usable_choices(stored, self._min_score)
            elif self._by_sentence and (key := words_key(doc)) in self._by_sentence:
                found[i] = self._by_sentence[key]
            elif self._pipeline is None and not self._has_targets(doc):
                found[i] = []
            elif (known := self._choices.get(_digest(doc))) is not None:
                found[i] = known
            else:
                waiting.append(i)
        if waiting:
            # Later components add nothing here, and one that merges tokens would lose targets.
            names = self._nlp.pipe_names
            later = names[names.index(lexsub_of(self._nlp).name) + 1 :]
            copies = self._nlp.pipe((self._copy(docs[i]) for i in waiting), disable=later)
            for i, copy in zip(waiting, copies, strict=True):
                # Earlier ones may have merged or split tokens, so go by characters.
                targets = [
                    (gold, substitutes)
                    for span, substitutes in stored_targets(copy)
                    if (gold := docs[i].char_span(span.start_char, span.end_char))
                ]
                found[i] = usable_choices(targets, self._min_score)
                if len(self._choices) < _MOST_CACHED_DOCS:
                    self._choices[_digest(docs[i])] = found[i]
        return [found[i] for i in range(len(docs))]

    def _has_targets(self, doc: Doc) -> bool:
        return any(
            is_word(token) and is_content(token, lexicon_for(self._language)) for token in doc
        )

    def _copy(self, doc: Doc) -> Doc:
        """The gold tokens and annotations, for the pipeline to write on."""
        return Doc(self._nlp.vocab).from_bytes(doc.to_bytes(exclude=["user_data", "tensor"]))


def _replaced(doc: Doc, drawn: dict[Span, Substitute]) -> Doc:
    """The variant, less the asked-for spans that begin or end inside a replaced phrase."""
    inner = {i for span in drawn for i in range(span.start + 1, span.end)}

    def is_cut(span: Span) -> bool:
        return span.start in inner or span.end in inner

    if any(map(is_cut, doc.spans.get(SPAN_KEY, ()))):
        doc = doc.copy()
        asked = doc.spans[SPAN_KEY]
        whole = [span for span in asked if not is_cut(span)]
        doc.spans[SPAN_KEY] = SpanGroup(doc, name=asked.name, attrs=asked.attrs, spans=whole)
    return replace(doc, {doc[span.start : span.end]: new for span, new in drawn.items()})


def _digest(doc: Doc) -> bytes:
    columns = doc.to_array(["ORTH", "SPACY", "TAG", "POS", "LEMMA", "ENT_TYPE", "SENT_START"])
    asked = [(span.start, span.end) for span in doc.spans.get(SPAN_KEY, ())]
    return hashlib.blake2b(columns.tobytes() + repr(asked).encode(), digest_size=16).digest()
