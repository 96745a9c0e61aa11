import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import Data, PipelineOptions, Sample, report


def fit(
    options: PipelineOptions,
    output: Annotated[
        Path, Option("--output", "-o", dir_okay=False, help="The ranker file to write")
    ],
    datasets: Annotated[
        list[str] | None,
        Argument(help="Names, NAME:N for N items, or paths  [default: ls07-trial swords-dev]"),
    ] = None,
    data: Data = Path("assets"),
    metrics: Annotated[
        Path | None, Option(dir_okay=False, help="JSON file for the figures")
    ] = None,
    sample: Sample = None,
    also_model: Annotated[
        list[str] | None, Option(help="Fit for this model too; repeatable")
    ] = None,
    ablate: Annotated[bool, Option("--ablate", help="Also leave out each feature")] = False,
) -> None:
    """Fit a ranker for a model or a domain, and print its cross-validated figures."""
    from ..evaluation.datasets import load_dataset
    from ..training.fitting import fit as run

    loaded = []
    for name in datasets or ("ls07-trial", "swords-dev"):
        sized = re.fullmatch(r"([\w-]+):([1-9]\d*)", name)
        dataset = load_dataset(sized[1] if sized else name, data)
        loaded.append(dataset.sample(int(sized[2]) if sized else sample))
    pipelines = [
        options.load(),
        *(replace(options, model=name).load() for name in also_model or ()),
    ]
    ranker, figures = run(pipelines, loaded, ablate=ablate)
    output.parent.mkdir(parents=True, exist_ok=True)
    ranker.write(output)
    report(figures, metrics)
