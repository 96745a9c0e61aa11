"""Makes variants of Docs, for augment(), `lexsub augment` and `spacy train` alike."""

import logging
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example

from ..editing.replace import replace
from ..pipeline.config import Checked, Count, Words
from ..text.markup import prose_text
from ..text.targets import SPAN_KEY
from .choices import ChoiceFinder, Choices, words_key
from .configured import categorised_docs, stored_by_sentence
from .drawing import Drawing, Swap
from .guards import Guards
from .items import Item
from .labels import LabelledWords
from .rereading import still_fine
from .summary import Reason, Summary

# About 100 bytes each. Past this many, a text's draws follow its place in the stream.
_MOST_COUNTED_TEXTS = 5_000_000


class Options(Checked):
    kind = "augmenter's"

    n: Count
    rate: float = Field(gt=0, le=1, description="a share above 0 and at most 1")
    min_score: float = Field(description="a number")
    protect: Words
    seed: int = Field(description="a whole number")


class Outcome(NamedTuple):
    variants: list[Doc]
    # Why there are fewer than n, if there are.
    reason: Reason | None


class Augmenter:
    """Called by spaCy, it yields each example and up to n variants, drawn afresh in each epoch."""

    def __init__(self, pipeline: str | Path | Language | None, **options: Any) -> None:
        # Seeds often come from numpy, and words in a set.
        plain = {k: v.tolist() if hasattr(v, "tolist") else v for k, v in options.items()}
        self.options = Options.of(
            {k: list(v) if isinstance(v, set | frozenset) else v for k, v in plain.items()}
        )
        self._finder = ChoiceFinder(pipeline, self.options.min_score)
        self._labelled: LabelledWords | None = None
        # spaCy does not say which epoch it is, so that is how often a text has come before.
        self._epochs: Counter[bytes] = Counter()
        self._summary = Summary(self.options.n)

    def __call__(self, nlp: Language, example: Example) -> Iterator[Example]:
        yield example
        gold = example.reference
        if not self._epochs:
            self._finder.by_sentence = stored_by_sentence(nlp, self.options.min_score)
            self.learn_labels(categorised_docs(nlp) if gold.cats else ())
        (choices,) = self._finder.find([gold], remember=True)
        variants, reason = self._outcome(Item(gold, gold.cats), choices, self._next_epoch(gold))
        self._summary.add(len(variants), reason)
        preprocessed = [t.text for t in example.predicted] == [t.text for t in gold] and (
            [t.text for t in nlp.make_doc(gold.text)] != [t.text for t in gold]
        )
        for variant in variants:
            words, spaces = [t.text for t in variant], [bool(t.whitespace_) for t in variant]
            # Under gold_preproc, the model is given the gold tokens.
            predicted = (
                Doc(nlp.vocab, words, spaces) if preprocessed else nlp.make_doc(variant.text)
            )
            yield Example(predicted, variant)

    def _next_epoch(self, doc: Doc) -> int:
        key, summary = words_key(doc), self._summary
        epoch = self._epochs[key]
        if epoch == 1 and key == next(iter(self._epochs)) and summary.missing:
            logging.getLogger("spacy_lexsub").warning("%s", summary)  # the corpus has come round
        if not epoch and len(self._epochs) >= _MOST_COUNTED_TEXTS:
            return summary.items
        self._epochs[key] += 1
        return epoch

    @property
    def nlp(self) -> Language:
        return self._finder.nlp

    def needs_the_model(self, doc: Doc) -> bool:
        return self._finder.asks_the_pipeline(doc)

    def learn_labels(self, examples: Iterable[tuple[str | Doc, Any]]) -> None:
        """From now on, no labelled text gains a word that these have mostly under other labels."""
        examples = iter(examples)
        if first := next(examples, None):
            language = first[0].lang_ if isinstance(first[0], Doc) else self.nlp.lang
            texts = ((str(item), label) for item, label in chain([first], examples))
            self._labelled = LabelledWords(texts, language or "en")

    def outcomes(self, items: Sequence[Item]) -> list[Outcome]:
        """For each item, up to n variants that differ from it and from each other."""
        found = self._finder.find([item.doc for item in items], remember=False)
        return [self._outcome(*each, epoch=0) for each in zip(items, found, strict=True)]

    def _outcome(self, item: Item, choices: Choices, epoch: int) -> Outcome:
        options, doc = self.options, item.doc
        drawing = Drawing(doc, options.rate, random.Random(f"{options.seed} {epoch} {doc.text}"))
        swaps, reason = self._allowed(item, choices, drawing)
        variants: dict[str, Doc] = {}
        tried: set[frozenset[Swap]] = set()
        for drawn in drawing.sets(swaps, options.n):
            if frozenset(drawn) in tried:
                continue
            tried.add(frozenset(drawn))
            if len(drawn) > 1 and self.needs_the_model(doc):
                drawn = still_fine(self.nlp, drawn, drawing, options.min_score)
            variant = _replaced(doc, drawn)
            if variant.text != doc.text:
                variants.setdefault(variant.text, variant)
            if len(variants) == options.n:
                return Outcome(list(variants.values()), None)
        return Outcome(list(variants.values()), reason)

    def _allowed(self, item: Item, choices: Choices, drawing: Drawing) -> tuple[list[Swap], Reason]:
        """The swaps that keep the text's facts and label, and the last rule that refused any."""
        doc, label, guards = item.doc, item.label, Guards(item, self.options.protect)
        reason = Reason.unsure if choices else Reason.no_words
        swaps = [
            Swap(start, end, new)
            for start, end, found in choices
            if found and guards.may_go(doc[start:end])
            for new in found
            if guards.may_come(doc[start:end], new)
            and not drawing.repeats_a_word(Swap(start, end, new))
        ]
        if len(swaps) < sum(len(found) for _, _, found in choices):
            reason = Reason.guarded
        if self._labelled is None:
            return swaps, reason
        kept = [
            swap
            for swap in swaps
            if self._labelled.allows(prose_text(doc[swap.start : swap.end]), swap.new.text, label)
        ]
        return kept, Reason.other_labels if len(kept) < len(swaps) else reason


def _replaced(doc: Doc, drawn: list[Swap]) -> Doc:
    """The variant, less the asked-for spans that begin or end inside a replaced phrase."""
    inner = {i for swap in drawn for i in range(swap.start + 1, swap.end)}

    def is_cut(span: Span) -> bool:
        return span.start in inner or span.end in inner

    if any(map(is_cut, doc.spans.get(SPAN_KEY, ()))):
        doc = doc.copy()
        asked = doc.spans[SPAN_KEY]
        whole = [span for span in asked if not is_cut(span)]
        doc.spans[SPAN_KEY] = SpanGroup(doc, name=asked.name, attrs=asked.attrs, spans=whole)
    return replace(doc, {doc[swap.start : swap.end]: swap.new for swap in drawn})
