from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .options import PipelineOptions

_DOCS_AT_ONCE = 64


def augment(
    input: Annotated[
        Path, Argument(exists=True, dir_okay=False, help="A .spacy file of gold Docs")
    ],
    output: Annotated[Path, Argument(dir_okay=False, help="The .spacy file to write")],
    options: PipelineOptions,
    n: Annotated[int, Option(help="Most variants of each Doc")] = 1,
    rate: Annotated[float, Option(help="Share of a Doc's words to replace")] = 0.15,
    min_score: Annotated[float, Option(help="Draw only substitutes that score this or more")] = 0.4,
    protect: Annotated[list[str] | None, Option(help="A word to leave alone; repeatable")] = None,
    seed: Annotated[int, Option(help="Seeds the draws")] = 0,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace an output that this command did not write")
    ] = False,
) -> None:
    """Write each Doc and then its variants, with the annotations carried over."""
    from spacy.tokens import DocBin
    from spacy.util import minibatch
    from tqdm import tqdm

    from ..augmentation.augmenter import Augmenter
    from ..augmentation.output import check_replaceable, marked, sealed
    from ..corpus.checkpoint import atomically
    from ..corpus.formats.docbin import read_docbin
    from ..corpus.records import Source

    Source(input, "docbin").check_apart(output)
    nlp = options.load()
    augmenter = Augmenter(
        nlp, n=n, rate=rate, min_score=min_score, protect=protect or [], seed=seed
    )
    data = input.read_bytes()
    try:
        seen = {doc.text for doc in read_docbin(data, nlp.vocab)}
    except ValueError as error:
        raise ValueError(f"{input}: {error}.") from error
    if not overwrite:
        check_replaceable(output, read_docbin(data, nlp.vocab), nlp.vocab)
    written, added = DocBin(store_user_data=True), 0
    for docs in minibatch(tqdm(read_docbin(data, nlp.vocab), unit=" Docs"), _DOCS_AT_ONCE):
        for doc, (variants, _) in zip(docs, augmenter.outcomes(docs, [None] * len(docs))):
            written.add(doc)
            for variant in variants:
                if variant.text not in seen:
                    seen.add(variant.text)
                    written.add(marked(variant))
                    added += 1
    if not overwrite:  # again, as a file may have come during a long run
        check_replaceable(output, read_docbin(data, nlp.vocab), nlp.vocab)
    output.parent.mkdir(parents=True, exist_ok=True)
    with atomically(output) as unfinished:
        unfinished.write_bytes(sealed(written))
    typer.echo(f"Wrote {len(written) - added:,} Docs and {added:,} variants to {output}")
