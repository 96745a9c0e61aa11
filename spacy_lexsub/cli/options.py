"""What the commands share: the options that choose a pipeline, and how errors are shown."""

import functools
import inspect
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

if TYPE_CHECKING:
    from spacy.language import Language


class Task(StrEnum):
    generate = "generate"
    rank = "rank"


def unquoted_path(value: str | Path) -> Path:
    """On Windows, `spacy project run` passes on the quotes around a path."""
    return Path(str(value).strip('"'))


DatasetName = Annotated[
    str,
    typer.Argument(
        help="ls07-{trial,test}, {coinco,swords,fine}-{dev,test}, benchls, prolex-dev, or a path"
    ),
]
Data = Annotated[
    Path, Option(parser=unquoted_path, metavar="PATH", help="Folder of the named data sets' files")
]
Metrics = Annotated[
    Path | None, Option("--output", "-o", dir_okay=False, help="JSON file for the figures")
]
TaskOption = Annotated[Task, Option(help="Propose substitutes, or rank the given ones")]
Sample = Annotated[int | None, Option(min=1, help="Use this many items, always the same ones")]


@dataclass(frozen=True)
class PipelineOptions:
    preset: Annotated[str | None, Option(help="paper, instant, fast, default or accurate")] = None
    pipeline: Annotated[
        str | None,
        Option(
            "--pipeline",
            "--config",
            help="A saved pipeline, package or config; lexsub is added if missing",
        ),
    ] = None
    model: Annotated[str | None, Option(help="A masked LM's hub name or folder")] = None
    lang: Annotated[str | None, Option(help="Language of the blank pipeline  [default: en]")] = None
    device: Annotated[str | None, Option(help="cpu, cuda or mps")] = None
    top_k: Annotated[int | None, Option(help="Substitutes per target")] = None
    level: Annotated[str | None, Option(help="Only simpler, or only harder, words")] = None
    setting: Annotated[
        list[str] | None,
        Option(
            "--set", metavar="NAME=VALUE", help="Any other setting, such as method.neighbours=3"
        ),
    ] = None

    def settings(self) -> dict[str, Any]:
        named = {
            "preset": self.preset,
            "model.name": self.model,
            "model.device": self.device,
            "top_k": self.top_k,
            "level": self.level,
        }
        settings = {name: value for name, value in named.items() if value is not None}
        for pair in self.setting or ():
            name, equals, value = pair.partition("=")
            if not equals:
                raise ValueError(f"--set takes NAME=VALUE, such as min_score=0.4, not {pair!r}.")
            try:
                settings[name] = json.loads(value)
            except ValueError:
                settings[name] = value
        return settings

    def load(self) -> "Language":
        from ..pipelines import load_pipeline

        return load_pipeline(self.pipeline, self.settings(), self.lang)


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Show bad input as one message, and spell out a parameter `options` as PipelineOptions."""
    own = dict(inspect.signature(function).parameters)
    shared = inspect.signature(PipelineOptions).parameters if own.pop("options", None) else {}

    @functools.wraps(function)
    def run(**arguments: Any) -> None:
        if shared:
            arguments["options"] = PipelineOptions(**{name: arguments.pop(name) for name in shared})
        try:
            function(**arguments)
        except BrokenPipeError:
            raise
        except (ValueError, OSError, ImportError) as error:
            typer.echo(f"Error: {str(error).strip()}", err=True)
            raise typer.Exit(1) from error

    parameters = {**own, **shared}
    run.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    run.__annotations__ = {name: each.annotation for name, each in parameters.items()}
    return run


@contextmanager
def resumable(output: Path, overwrite: bool) -> Iterator[None]:
    """Answer Ctrl-C with how to go on."""
    try:
        yield
    except KeyboardInterrupt:
        advice = f" Run it again{' without --overwrite' * overwrite} to resume."
        typer.echo(f"Stopped.{advice * (str(output) != '-')}", err=True)
        raise typer.Exit(130) from None


def fail_for_bad_records(bad: int) -> None:
    if bad:
        typer.echo(f"Left out: {bad:,} bad record{'s' * (bad > 1)}. The rest is written.", err=True)
        raise typer.Exit(1)


def report(figures: Mapping[str, Any], output: Path | None) -> None:
    """Print flat figures as a table, and write them as JSON."""
    for name, value in figures.items():
        if name.rpartition("_")[2] in ("low", "high", "sd"):
            continue
        line = (
            f"{name:<58}{value:>10.2f}" if isinstance(value, float) else f"{name:<58}{value!s:>10}"
        )
        if f"{name}_low" in figures:
            line += f"   {figures[f'{name}_low']:.1f} to {figures[f'{name}_high']:.1f}"
        if f"{name}_sd" in figures:
            line += f"   sd {figures[f'{name}_sd']:.2f}"
        typer.echo(line)
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text(json.dumps(figures, indent=2) + "\n", "utf-8")
