from pathlib import Path
from typing import Annotated

import typer

from .options import Data, DatasetName, Metrics, Sample, Task, TaskOption, report


def score(
    dataset: DatasetName,
    predictions: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="In SemEval, Swords or TSAR format")
    ],
    data: Data = Path("assets"),
    output: Metrics = None,
    task: TaskOption = Task.generate,
    sample: Sample = None,
) -> None:
    """Score any system's predictions as the official scorers do."""
    from ..evaluation.datasets import as_evaluated, load_sample
    from ..evaluation.predictions import read_predictions
    from ..scoring.metrics import repeats_a_guess, summarise

    if output and output.resolve() == predictions.resolve():
        raise ValueError("--output would overwrite the predictions. Choose another file.")
    whole = load_sample(dataset, data, sample)
    found = read_predictions(predictions, whole)
    items = as_evaluated(whole, data, found.answers)
    unanswered = sum(item.id not in found.answers for item in items.items)
    if unanswered == len(items.items):
        raise ValueError(
            f"No id in {predictions} is an item of {dataset}. Check the data set's name."
        )
    note_left_out(len(whole.items) - len(items.items))
    repeating = sum(
        repeats_a_guess([word for word, _ in found.answers.get(item.id, ())[:10]])
        for item in items.items
        if task is Task.generate and not item.judgements and item.answers is None
    )
    if repeating:
        typer.echo(
            f"Answers that repeat a guess: {repeating:,}. Each guess is credited once here; "
            "SemEval's score.pl would credit the repeats too.",
            err=True,
        )
    if items.has_verdicts:
        figures = found.trust(items, task.value)
    else:
        figures = summarise(found.counts(items, task.value))
    report(figures | {"unanswered": unanswered}, output)


def note_left_out(n: int) -> None:
    if n:
        typer.echo(
            f"Left out the {n:,} items that are also in swords-dev, which rankers are fitted on.",
            err=True,
        )
