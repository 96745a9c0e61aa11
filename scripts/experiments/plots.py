"""Plots. For accuracy by speed: python -m scripts.experiments.plots METRICS OUTPUT."""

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

# The file and the keys of each system's accuracy. A fitted preset's is cross-validated.
_ACCURACY = {
    "instant": ("fit-instant", "proposal/ls07-trial/"),
    "fast": ("fit-default", "proposal/ls07-trial/"),
    "default": ("fit-default", "sentence/ls07-trial/"),
    "accurate": ("fit-accurate", "verified/ls07-trial/"),
    "probes_0": ("trial-probes_0", ""),
    "probes_3": ("trial-probes_3", ""),
    "exact:bert-base-uncased": ("trial-exact-bert-base-uncased", ""),
    "fill_mask:bert-base-uncased": ("trial-fill_mask-bert-base-uncased", ""),
}
_TEST_ACCURACY = {name: (f"{name}-ls07", "") for name in ("instant", "fast", "default", "accurate")}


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


def plot_tradeoff(metrics: Path, output: Path, test: bool = False) -> None:
    """Draw accuracy against speed: on LS07 trial, from `fit`, or with --test from `evaluate`."""
    systems, data = (_TEST_ACCURACY, "LS07 test") if test else (_ACCURACY, "LS07 trial")

    def read(name: str) -> dict[str, float]:
        return json.loads((metrics / f"{name}.json").read_bytes())

    speeds = read("benchmark-accurate") | read("benchmark")
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    for axes, metric in zip(figure.subplots(1, 2), ("p@1", "oot")):
        for system, (file, prefix) in systems.items():
            point = speeds[f"{system}/targets_per_second"], read(file)[prefix + metric]
            axes.plot(*point, "o", color="#2f7fd1" if prefix or test else "#7b8594")
            axes.annotate(system.partition(":")[0], point, (6, 4), textcoords="offset points")
        axes.set(xscale="log", xlabel="targets per second", ylabel=f"{metric} on {data}")
        axes.axvline(speeds["fill_mask:bert-base-uncased/targets_per_second"], ls=":", c="#7b8594")
        axes.margins(x=0.15, y=0.12)
    figure.savefig(output, dpi=100)


if __name__ == "__main__":
    typer.run(plot_tradeoff)
