"""Runs a pipeline over a data set and scores it."""

import statistics
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Span

from ..corpus.batches import stop_if_the_machine_failed
from ..corpus.checkpoint import locked
from ..pipeline.suggester import Suggester
from ..pipelines import suggester_of
from ..scoring.metrics import Counts, summarise
from ..text.targets import as_span, select_targets
from ..types import Substitute
from .items import Dataset, Item, prepared_spans
from .journal import discard, run_resumably
from .predictions import Answer, Predictions


@dataclass(frozen=True)
class System:
    """A pipeline as it is asked about a data set's items."""

    nlp: Language
    suggester: Suggester
    task: str = "generate"
    raw: bool = False

    @property
    def batch_size(self) -> int:
        # Exact validation takes seconds an item, and all of a batch is lost if it is interrupted.
        return 4 if self.suggester.method.neighbours is None else 64

    def answer(self, items: Sequence[Item]) -> list[Answer | None]:
        """None for an item that the pipeline fails on."""
        try:
            return list(self._answer(items))
        except Exception as error:
            if len(items) > 1:
                return [self.answer([item])[0] for item in items]
            stop_if_the_machine_failed(error, f"item {items[0].id}")
            print(f"Item {items[0].id} failed and scores 0: {error}", file=sys.stderr)
            return [None]

    def _answer(self, items: Sequence[Item]) -> list[Answer]:
        suggester, spans = self.suggester, prepared_spans(self.nlp, items, raw=self.raw)
        if self.task == "rank":
            ranked = suggester.rank(spans, [item.candidates for item in items], inflect=True)
            return [
                sorted(
                    zip(item.candidates, (s.score for s in each.substitutes)),
                    key=lambda pair: -pair[1],
                )
                for item, each in zip(items, ranked)
            ]
        # The paper's method has scored all of its proposals anyway, and HIT needs them.
        top_k = max(
            10,
            suggester.settings.top_k,
            0 if suggester.method.fitted else suggester.method.n_candidates,
        )
        return [
            [(s.lemma if item.answers is None else s.text, s.score) for s in found]
            if item.fine is None
            else self._as_stored(span, found)
            for item, span, found in zip(items, spans, suggester.suggest(spans, top_k))
        ]

    def _as_stored(self, span: Span, found: Sequence[Substitute]) -> Answer:
        """What a reader gets: words as they are written, and none for what is no target."""
        targets = map(as_span, select_targets(span.doc, "content", self.suggester.lexicon))
        served = any((each.start, each.end) == (span.start, span.end) for each in targets)
        return [(s.text, s.score) for s in found if served]


def suggester_for(nlp: Language, dataset: Dataset, seed_offset: int = 0) -> Suggester:
    """The pipeline's suggester, following the gold's spelling in place of the text's."""
    suggester = suggester_of(nlp)
    spelling = suggester.settings.spelling
    if spelling == "auto" and suggester.method.fitted and suggester.lexicon.has_relations:
        spelling = dataset.spelling or spelling
    return suggester.varied(spelling=spelling, seed=suggester.settings.seed + seed_offset)


def evaluate(
    nlp: Language, dataset: Dataset, output: Path | None, *, task: str, raw: bool, seeds: int
) -> dict[str, float]:
    """The metrics. Predictions go beside `output`, and so does the work of an unfinished run."""
    stem = output.with_suffix("") if output else None
    journals = [Path(f"{stem}.seed{seed}.partial") if stem else None for seed in range(seeds)]
    runs, failures = [], 0
    with locked(stem) if stem else nullcontext():
        for seed, journal in enumerate(journals):
            system = System(nlp, suggester_for(nlp, dataset, seed), task, raw)
            system.suggester.load()  # a bad model is an error, not a failed item
            answers = run_resumably(
                nlp, dataset.items, system.answer, journal, [task, raw, seed], system.batch_size
            )
            failures += sum(answer is None for answer in answers.values())
            predictions = Predictions({id_: answer or [] for id_, answer in answers.items()})
            runs.append(predictions)
            if stem:
                predictions.write(dataset, Path(f"{stem}.seed{seed}") if seed else stem, task)
        for journal in filter(None, journals):
            discard(journal)
    if not dataset.has_verdicts:
        return summarise_seeds([run.counts(dataset, task) for run in runs]) | {"failures": failures}
    found = [run.trust(dataset, task) for run in runs]
    means = {name: statistics.mean(f[name] for f in found if name in f) for name in found[0]}
    return means | {"failures": failures}


def summarise_seeds(runs: Sequence[Sequence[Counts]]) -> dict[str, float]:
    """Means over the seeds, with the interval of that mean and the seeds' standard deviation."""
    means: list[Counts] = [
        {
            name: tuple(map(statistics.fmean, zip(*(each[name] for each in item))))
            for name in item[0]
        }
        for item in zip(*runs)
    ]
    summary = summarise(means)
    if len(runs) > 1:
        singles = [summarise(run, intervals=False) for run in runs]
        for name in [name for name in singles[0] if not name.startswith("items")]:
            values = [single[name] for single in singles]
            summary |= {name: statistics.fmean(values), f"{name}_sd": statistics.stdev(values)}
    return summary
