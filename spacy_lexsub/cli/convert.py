from pathlib import Path
from typing import Annotated

import typer

from .options import Data, DatasetName


def convert(
    dataset: DatasetName,
    output: Annotated[Path, typer.Argument(dir_okay=False, help="The .spacy file to write")],
    data: Data = Path("assets"),
    lang: Annotated[str, typer.Option(help="Language of the tokenizer")] = "en",
) -> None:
    """Write a data set as a DocBin for `spacy evaluate`."""
    import spacy
    from spacy.tokens import DocBin

    from ..evaluation.datasets import load_dataset
    from ..evaluation.items import make_span
    from ..pipeline.extensions import set_substitutes

    if output.suffix != ".spacy":
        raise ValueError(
            f"spaCy reads a DocBin only if its name ends in .spacy, and {output} does not."
        )
    nlp, docs = spacy.blank(lang), DocBin(store_user_data=True)
    for item in load_dataset(dataset, data).items:
        gold = item.gold or {word: yes for word, (yes, _) in item.judgements.items() if yes}
        span = make_span(nlp, item)
        # With --gold-preproc, spaCy copies each marked sentence, and leaves the gold behind.
        for token in span.doc[1:]:
            token.is_sent_start = None
        set_substitutes(span, [(word, count, word) for word, count in gold.items()])
        docs.add(span.doc)
    output.parent.mkdir(parents=True, exist_ok=True)
    docs.to_disk(output)
    typer.echo(f"Wrote {len(docs):,} Docs to {output}")
