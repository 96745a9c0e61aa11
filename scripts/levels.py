"""python -m scripts.levels CACHE --data FOLDER [--sample N] [pipeline options]"""

import json
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer
from spacy.language import Language

from spacy_lexsub.cli.options import Data, PipelineOptions, Sample, command
from spacy_lexsub.evaluation.datasets import load_dataset
from spacy_lexsub.evaluation.items import Item, prepared_spans
from spacy_lexsub.evaluation.journal import run_resumably
from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.method.level import FORMAT, WEIGHTS, priorities
from spacy_lexsub.pipelines import suggester_of
from spacy_lexsub.scoring.metrics import Counts, summarise, tsar_counts

_DATASETS = {"simpler": "benchls", "harder": "prolex-dev"}
_SIGNALS = ("ease_frequency", "ease_lemma_frequency", "ease_grade", "ease_brevity")
_FOLDS, _BATCH = 5, 32
_PENALTY, _NEWTON_STEPS = 10.0, 20
_SHOWN = ("acc@1", "acc@1@top1", "map@3", "potential@3", "potential@10")


class Finalists(NamedTuple):
    item: Item
    words: list[str]
    scores: np.ndarray
    signals: np.ndarray  # [words, _SIGNALS]

    @classmethod
    def of(cls, item: Item, rows: Sequence[dict]) -> "Finalists":
        values = np.array([[row[name] for name in ("score", *_SIGNALS)] for row in rows])
        values = values.reshape(-1, 1 + len(_SIGNALS))
        return cls(item, [row["text"] for row in rows], values[:, 0], values[:, 1:])

    @property
    def target(self) -> str:
        return self.item.text[self.item.start : self.item.end]

    @property
    def fold(self) -> int:
        return zlib.crc32(lexicon_for("en").lemma(self.target.lower()).encode()) % _FOLDS

    def counts(self, weights: np.ndarray) -> Counts:
        keys = priorities(self.scores, self.signals @ weights, np.zeros(len(self.words)))
        ordered = [self.words[i] for i in np.argsort(-keys, kind="stable")]
        return tsar_counts(self.item.answers or {}, ordered, self.target)


def fit(lists: Sequence[Finalists]) -> np.ndarray:
    """The signals' weights in log-odds of the score: a softmax fitted to people's choices."""
    examples = []
    for item, words, scores, signals in lists:
        shares = np.array([(item.answers or {}).get(word, 0) for word in words])
        if shares.any():
            values = np.column_stack([np.log(scores / (1 - scores)), signals])
            examples.append((values, shares / shares.sum()))
    penalty = np.diag([0] + [_PENALTY] * len(_SIGNALS))
    weights = np.zeros(len(penalty))
    for _ in range(_NEWTON_STEPS):
        slope, curvature = penalty @ weights, penalty.copy()
        for values, shares in examples:
            chances = np.exp(values @ weights - np.logaddexp.reduce(values @ weights))
            centred = values - chances @ values
            slope += (chances - shares) @ values
            curvature += centred.T * chances @ centred
        weights -= np.linalg.solve(curvature, slope) / 2
    return weights[1:] / weights[0]


def cross_validated(lists: Sequence[Finalists]) -> list[Counts]:
    weights = [fit([each for each in lists if each.fold != fold]) for fold in range(_FOLDS)]
    return [each.counts(weights[each.fold]) for each in lists]


def _explained(nlp: Language, items: Sequence[Item], level: str) -> list[list[dict]]:
    suggester = suggester_of(nlp)
    spans, request = prepared_spans(nlp, items, raw=True), suggester.settings.request(level=level)
    return [
        [vars(each) | dict(zip(names, row)) for each, row in zip(found, features.tolist())]
        for found, names, features in suggester.shortlists(spans, request)
    ]


def main(
    cache: Annotated[Path, typer.Argument(help="A folder that keeps the model's lists")],
    options: PipelineOptions,
    data: Data = Path("assets"),
    sample: Sample = None,
    output: Annotated[Path, typer.Option()] = WEIGHTS,
) -> None:
    """Fit the order of simpler and harder words, and report it cross-validated by lemma."""
    nlp, stored = options.load(), {}
    cache.mkdir(parents=True, exist_ok=True)
    for level, name in _DATASETS.items():
        dataset = load_dataset(name, data)
        items = replace(dataset, items=[i for i in dataset.items if i.answers]).sample(sample).items
        rows = run_resumably(
            nlp,
            items,
            lambda part, level=level: _explained(nlp, part, level),  # type: ignore[misc]
            cache / f"{level}.jsonl",
            [level],
            _BATCH,
        )
        lists = [Finalists.of(item, rows[item.id]) for item in items]
        stored[level] = dict(zip(_SIGNALS, fit(lists).round(3).tolist()))
        print(f"{level}: {len(lists)} items, {sum(not each.words for each in lists)} unanswered")
        for order, counts in {
            "by score": [each.counts(np.zeros(len(_SIGNALS))) for each in lists],
            "cross-validated": cross_validated(lists),
        }.items():
            found = summarise(counts)
            figures = (
                f"{m} {found[m]:.1f} ({found[f'{m}_low']:.1f} to {found[f'{m}_high']:.1f})"
                for m in _SHOWN
            )
            print(f"  {order}: {', '.join(figures)}")
    output.write_text(json.dumps({"format": FORMAT, **stored}, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    typer.run(command(main))
