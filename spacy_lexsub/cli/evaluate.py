from pathlib import Path
from typing import Annotated

from typer import Option

from .options import Data, DatasetName, Metrics, PipelineOptions, Sample, Task, TaskOption, report
from .score import note_left_out


def evaluate(
    dataset: DatasetName,
    options: PipelineOptions,
    data: Data = Path("assets"),
    output: Metrics = None,
    task: TaskOption = Task.generate,
    sample: Sample = None,
    seeds: Annotated[int, Option(min=1, help="Average over this many seeds")] = 1,
    raw: Annotated[
        bool, Option("--raw", help="Withhold the gold lemma and part of speech")
    ] = False,
) -> None:
    """Run a pipeline on a data set and score it. With --output, an interrupted run resumes."""
    from ..evaluation.datasets import load_sample, without_fitting_items
    from ..evaluation.evaluate import evaluate as run
    from ..pipelines import suggester_of

    whole = load_sample(dataset, data, sample)
    nlp = options.load()
    items = without_fitting_items(whole, data) if suggester_of(nlp).method.fitted else whole
    note_left_out(len(whole.items) - len(items.items))
    report(run(nlp, items, output, task=task.value, raw=raw, seeds=seeds), output)
