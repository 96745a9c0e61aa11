"""python -m scripts.pairs ANNOTATED WORDNET [OUTPUT]"""

from pathlib import Path
from typing import Annotated

import spacy
import typer

from spacy_lexsub.cli.options import Metrics, report, unquoted_path
from spacy_lexsub.lexicon.en.judgements import JUDGED, LABELLED

from .build import build
from .lists import read_lists
from .vectors import embed
from .vocabulary import read_labels


def judge_pairs(
    annotated: Annotated[
        Path, typer.Argument(parser=unquoted_path, help="JSONL from `lexsub annotate --top-k 16`")
    ],
    wordnet: Annotated[
        Path, typer.Argument(parser=unquoted_path, help="Folder of WordNet's index.sense")
    ],
    output: Annotated[Path, typer.Argument(parser=unquoted_path)] = JUDGED,
    metrics: Metrics = None,
    tagger: Annotated[str, typer.Option(help="Tags the targets")] = "en_core_web_sm",
) -> None:
    """Judge the pairs in an annotated corpus, with a model learnt from the labelled pairs."""
    lists = read_lists(annotated, spacy.load(tagger, exclude=["ner", "parser"]))
    report(build(lists, read_labels(LABELLED), embed, wordnet, output), metrics)


if __name__ == "__main__":
    typer.run(judge_pairs)
