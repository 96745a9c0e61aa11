"""The component's scorer, for `spacy evaluate` on a DocBin written by `lexsub convert`."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.training import Example

from ..pipeline.extensions import stored_targets
from .metrics import semeval_counts, summarise, with_gold_capitals

_METRICS = ("best", "best_mode", "oot", "oot_mode", "p@1", "p@3", "r@10")


def score_examples(
    examples: Iterable[Example], *, suggest: Callable, **unused: Any
) -> dict[str, float | None]:
    """Scores from 0 to 1. The gold is the reference's substitutes, with counts as scores."""
    golds, spans = [], []
    for example in examples:
        for span, gold in stored_targets(example.reference):
            golds.append({each.lemma: each.score for each in gold})
            predicted = example.predicted
            spans.append(
                predicted.char_span(span.start_char, span.end_char, alignment_mode="expand")
            )
    found = suggest([span for span in spans if span is not None], 10)
    guesses = (
        []
        if span is None
        else [with_gold_capitals(each.lemma, gold, span.text) for each in next(found)]
        for span, gold in zip(spans, golds)
    )
    summary = summarise(list(map(semeval_counts, golds, guesses)), intervals=False)
    return {f"lexsub_{name}": summary[name] / 100 if name in summary else None for name in _METRICS}
