"""Our model-labelled verdicts on substitutes in their sentences. They hold no one else's text."""

import json
import re
from pathlib import Path

from .items import Item
from .readers import read_text

_DATA = Path(__file__).parent / "data"


def read_verdicts(name: str, treebank: Path) -> list[Item]:
    """The sentences are a treebank's, by `sent_id`, or else our own."""
    texts = dict(line.split("\t") for line in read_text(_DATA / "sentences.tsv").splitlines())
    texts.update(
        re.findall(r"^# sent_id = (.*?)$.*?^# text = (.*?)$", read_text(treebank), re.M | re.S)
    )
    rows = map(json.loads, read_text(_DATA / f"{name}.jsonl").splitlines())
    return [
        Item(
            f"{row['sent_id']}:{row['start']}",
            texts[row["sent_id"]],
            row["start"],
            row["end"],
            fine=row["fine"],
        )
        for row in rows
    ]
