from pathlib import Path
from typing import Annotated

import typer

from .options import Data, DatasetName, Metrics, Sample, Task, TaskOption, report


def score(
    dataset: DatasetName,
    predictions: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="In the SemEval or Swords format")
    ],
    data: Data = Path("assets"),
    output: Metrics = None,
    task: TaskOption = Task.generate,
    sample: Sample = None,
) -> None:
    """Score any system's predictions as the official scorers do."""
    from ..evaluation.datasets import load_sample
    from ..evaluation.predictions import read_predictions
    from ..scoring.metrics import summarise

    if output and output.resolve() == predictions.resolve():
        raise ValueError("--output would overwrite the predictions. Choose another file.")
    items, found = load_sample(dataset, data, sample), read_predictions(predictions)
    unanswered = sum(item.id not in found.answers for item in items.items)
    if unanswered == len(items.items):
        raise ValueError(
            f"No id in {predictions} is an item of {dataset}. Check the data set's name."
        )
    report(summarise(found.counts(items, task.value)) | {"unanswered": unanswered}, output)
