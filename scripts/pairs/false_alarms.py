"""How much gold `contradicts` removes: python -m scripts.pairs.false_alarms DATASET."""

from pathlib import Path

import numpy as np
import typer

from spacy_lexsub.cli.options import Data, DatasetName, Metrics, report
from spacy_lexsub.evaluation.datasets import load_dataset
from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.lexicon.base import Pairs, Reading


def false_alarms(dataset: DatasetName, data: Data = Path("assets"), output: Metrics = None) -> None:
    """Count the annotators' responses that would be withheld as opposites or other things."""
    items = load_dataset(dataset, data).items
    readings = [Reading((item.lemma or "").lower(), item.pos) for item in items]
    gold = [(i, word.lower(), n) for i, item in enumerate(items) for word, n in item.gold.items()]
    owners, lemmas, counts = zip(*gold)
    removed = lexicon_for("en").contradicts(Pairs(readings, np.array(owners), lemmas))
    share = 100 * float(np.average(removed, weights=counts))
    report({"responses": int(sum(counts)), "removed": share}, output)


if __name__ == "__main__":
    typer.run(false_alarms)
