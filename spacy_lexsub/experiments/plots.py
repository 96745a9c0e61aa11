"""Plots. For accuracy by speed: python -m spacy_lexsub.experiments.plots METRICS OUTPUT."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import typer

try:
    from matplotlib.figure import Figure
except ImportError as error:
    raise ImportError(
        'Plots need the plots extra. In the project\'s folder, run: pip install ".[plots]"'
    ) from error


def plot_sweeps(results: Mapping[str, Any], output: Path) -> None:
    figure = Figure(figsize=(11, 3.4), layout="constrained")
    panels = (
        ("alpha", "gap", "alpha"),
        ("rate", "hit", "dropout rate"),
        ("rate", "oot", "dropout rate"),
    )
    for axes, (sweep, metric, label) in zip(figure.subplots(1, 3), panels):
        for dataset, experiments in results.items():
            settings, rows = list(experiments[sweep]), experiments[sweep].values()
            x = settings if sweep == "alpha" else list(map(float, settings))
            axes.plot(x, [row[metric] for row in rows], "o-", label=dataset)
            low, high = ([row[f"{metric}_{end}"] for row in rows] for end in ("low", "high"))
            axes.fill_between(x, low, high, alpha=0.15)
        axes.set(xlabel=label, ylabel=metric if metric == "oot" else metric.upper())
    axes.legend()
    figure.savefig(output, dpi=100)


def plot_tradeoff(metrics: Path, output: Path) -> None:
    """Draw P@1 on LS07 trial against speed, from the files of the `benchmark` workflow."""
    files = sorted(metrics.glob("benchmark*.json"))
    speeds = {key: value for file in files for key, value in json.loads(file.read_bytes()).items()}
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for key, speed in speeds.items():
        system, _, measure = key.partition("/")
        path = metrics / f"trial-{system.replace(':', '-')}.json"
        if measure == "targets_per_second" and path.exists():
            scores = json.loads(path.read_bytes())
            error = [[scores["p@1"] - scores["p@1_low"]], [scores["p@1_high"] - scores["p@1"]]]
            axes.errorbar(speed, scores["p@1"], error, fmt="o", color="#2f7fd1", ecolor="#b5d7f7")
            axes.annotate(
                system.partition(":")[0], (speed, scores["p@1"]), (6, 4), textcoords="offset points"
            )
    axes.set(xscale="log", xlabel="targets per second", ylabel="P@1 on LS07 trial")
    axes.margins(x=0.15)
    figure.savefig(output, dpi=100)


if __name__ == "__main__":
    typer.run(plot_tradeoff)
