from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..augmentation.defaults import MIN_SCORE, RATE
from .options import PipelineOptions, fail_for_bad_records, resumable


def augment(
    input: Annotated[
        Path,
        Argument(
            exists=True,
            dir_okay=False,
            allow_dash=True,
            help="A .txt, .jsonl, .csv, .tsv, .conll or .spacy file, or -",
        ),
    ],
    output: Annotated[
        Path, Argument(dir_okay=False, allow_dash=True, help="The file to write, or -")
    ],
    options: PipelineOptions,
    n: Annotated[int, Option(help="Most variants of each record")] = 1,
    rate: Annotated[float, Option(help="Share of a text's words to replace")] = RATE,
    min_score: Annotated[
        float, Option(help="Draw only substitutes that score this or more")
    ] = MIN_SCORE,
    protect: Annotated[list[str] | None, Option(help="A word to leave alone; repeatable")] = None,
    seed: Annotated[int, Option(help="Seeds the draws")] = 0,
    format: Annotated[
        str | None, Option(help="text, jsonl, csv, tsv, conll or docbin, if the name does not say")
    ] = None,
    text_field: Annotated[str, Option(help="The field or column that holds the text")] = "text",
    label_field: Annotated[
        str | None,
        Option(help='The one that holds the label; "" for none  [default: label, category, ...]'),
    ] = None,
    encoding: Annotated[str | None, Option(help="For input that is not UTF-8 or UTF-16")] = None,
    n_process: Annotated[int, Option(min=1, help="Processes")] = 1,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Start again, in place of whatever is there")
    ] = False,
) -> None:
    """Write each record and then its variants. Run it again to resume."""
    from ..augmentation.augmenter import Augmenter
    from ..corpus.augment.run import augment_file
    from ..corpus.records import Source

    augmenter = Augmenter(
        options.load(), n=n, rate=rate, min_score=min_score, protect=protect or [], seed=seed
    )
    with resumable(output, overwrite):
        summary, bad, sources = augment_file(
            augmenter,
            Source(input, format, text_field, encoding),
            output,
            label_field=label_field,
            n_process=n_process,
            overwrite=overwrite,
        )
    if summary is None:
        typer.echo(f"{output} is already complete.", err=True)
    elif str(output) != "-":
        beside = f", and their sources to {sources}" if sources else ""
        typer.echo(
            f"Wrote {summary.items:,} records and {summary.made:,} variants to {output}{beside}"
        )
    if summary and summary.missing:
        typer.echo(summary, err=True)
    fail_for_bad_records(bad)
