from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import report


def distil(
    labels: Annotated[
        Path, Argument(help="What annotate wrote: a .jsonl file, or a folder of them")
    ],
    output: Annotated[Path, Argument(file_okay=False, help="The student's folder")],
    base: Annotated[
        str, Option(help="The BERT to start from: a hub name or a folder")
    ] = "sentence-transformers/all-MiniLM-L6-v2",
    tagger: Annotated[
        str | None, Option(help="A pipeline that tags the targets  [default: the lexicon guesses]")
    ] = None,
    epochs: Annotated[int, Option(min=1, help="Passes over the labels")] = 1,
    minutes: Annotated[
        float | None, Option(min=0.01, help="Shorten the training to end within this time")
    ] = None,
    frozen_layers: Annotated[int, Option(min=0, help="Lower layers that are not trained")] = 1,
    bfloat16: Annotated[
        bool, Option("--bfloat16", help="Faster, on a GPU or a CPU that has the instructions")
    ] = False,
    device: Annotated[str, Option(help="cpu or cuda")] = "cpu",
    seed: Annotated[int, Option(min=0, help="For the first weights and the order")] = 0,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Start again instead of resuming")
    ] = False,
) -> None:
    """Train a student for the instant preset. Run it again to resume."""
    from ..corpus.records import Source
    from ..training.distil import Recipe, check_output
    from ..training.distil import distil as run
    from ..training.distil_labels import load_tagger, read_labels

    recipe = Recipe(base, epochs, minutes, frozen_layers, bfloat16, device, seed)
    check_output(output, overwrite=overwrite)
    found = read_labels(Source(labels), load_tagger(tagger))
    report(run(found, output, recipe, overwrite=overwrite), None)
