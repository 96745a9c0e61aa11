"""Probes against exact validation: python -m scripts.experiments.agreement DATASET EXACT."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from spacy_lexsub.cli.options import Data, DatasetName, Metrics, command, report
from spacy_lexsub.evaluation.datasets import load_dataset
from spacy_lexsub.evaluation.items import prepared_spans
from spacy_lexsub.evaluation.predictions import read_predictions
from spacy_lexsub.pipeline.presets import PRESETS
from spacy_lexsub.pipelines import load_pipeline, suggester_of


def _spearman(first: np.ndarray, second: np.ndarray) -> float:
    ranks = np.stack([first, second]).argsort().argsort().astype(float)
    return float(np.corrcoef(ranks)[0, 1])


def agreement(
    dataset: DatasetName,
    exact: Annotated[Path, typer.Argument(help="The predictions of `evaluate --preset paper`")],
    model: Annotated[str, typer.Option(help="The model that made them")] = PRESETS["default"].model,
    data: Data = Path("assets"),
    output: Metrics = None,
) -> None:
    """The mean Spearman correlation, over each item's 50 proposals, with equation 2, times 100."""
    nlp = load_pipeline(None, {"preset": "paper", "model.name": model})
    suggester, items = suggester_of(nlp), load_dataset(dataset, data).items
    method, spans = suggester.method, prepared_spans(nlp, items, raw=False)
    # Exact validation is slow, so its scores are recovered from equation 3 and the proposal's.
    proposals = suggester.varied(method=replace(method, rank_by="proposal")).suggest(spans, 50)
    combined = read_predictions(exact).answers
    words, expected = [], []
    for item, found in zip(items, proposals):
        scores = dict(combined[item.id])
        shared = [each for each in found if each.lemma in scores]
        words.append([each.text for each in shared])
        expected.append([scores[each.lemma] - method.alpha * each.score for each in shared])
    figures = {"items": len(items), "words_per_item": float(np.mean([len(w) for w in words]))}
    for n in (0, 3):
        probed = suggester.varied(method=replace(method, neighbours=n, rank_by="validation"))
        correlations = [
            _spearman(np.array([s.score for s in ranked.substitutes]), np.array(scores))
            for ranked, scores in zip(probed.rank(spans, words, inflect=False), expected)
            if len(scores) > 1
        ]
        figures[f"correlation_{n}_neighbours"] = round(100 * float(np.mean(correlations)), 2)
    report(figures, output)


if __name__ == "__main__":
    typer.run(command(agreement))
