from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import PipelineOptions, fail_for_bad_records, resumable


class Shards(StrEnum):
    jsonl = "jsonl"
    parquet = "parquet"


def annotate(
    input: Annotated[
        Path, Argument(help="A .txt, .jsonl, .csv, .tsv or .spacy file, a folder, or -")
    ],
    output: Annotated[Path, Argument(help="A .jsonl or .spacy file, or -; with --ray, a folder")],
    options: PipelineOptions,
    format: Annotated[
        str | None, Option(help="text, jsonl, csv, tsv or docbin, if the name does not say")
    ] = None,
    text_field: Annotated[str, Option(help="The field or column that holds the text")] = "text",
    encoding: Annotated[str | None, Option(help="For input that is not UTF-8 or UTF-16")] = None,
    n_process: Annotated[int | None, Option(min=1, help="Processes, or with --ray actors")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Start again instead of resuming")
    ] = False,
    ray: Annotated[bool, Option("--ray", help="Run on Ray: locally, or at RAY_ADDRESS")] = False,
    shard_format: Annotated[Shards | None, Option(help="With --ray  [default: jsonl]")] = None,
    shard_size: Annotated[int | None, Option(min=1, help="Records a shard  [default: 500]")] = None,
) -> None:
    """Add substitutes to every record of a corpus. Run it again to resume."""
    from ..corpus.records import Source

    source = Source(input, format, text_field, encoding)
    if not ray and (shard_format or shard_size):
        raise ValueError("--shard-format and --shard-size need --ray. Add it, or leave them out.")
    with resumable(output, overwrite):
        if ray:
            from ..corpus.cluster import annotate_on_ray

            bad = annotate_on_ray(
                lambda device: replace(options, device=device or options.device).load(),
                source,
                output,
                shard_format=(shard_format or Shards.jsonl).value,
                shard_size=shard_size or 500,
                n_actors=n_process,
                overwrite=overwrite,
            )
        else:
            from ..corpus.annotate import annotate as run

            bad = run(options.load(), source, output, n_process=n_process or 1, overwrite=overwrite)
    fail_for_bad_records(bad)
