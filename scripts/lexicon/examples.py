"""Packs the model-labelled examples: python -m scripts.lexicon.examples

Each line of examples.jsonl.xz is a target: its `lemma` and `pos`, the candidates that the labeller
was `shown`, and its `examples`, each with the words that were fine, best first, and then its cues.
"""

import json
import lzma
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.lexicon.base import Lexicon, Reading
from spacy_lexsub.lexicon.en.arrays import as_table, as_text, write_archive
from spacy_lexsub.lexicon.en.examples import EXAMPLES, FORMAT

LABELS = Path(__file__).with_name("examples.jsonl.xz")


def _adjectives(record: dict, english: Lexicon) -> set[str]:
    """Adjectives among an adverb's labels. The tagger erred there, so they stay out of its pool."""
    if record["pos"] != "ADV":
        return set()
    adjective, adverb = Reading("", "ADJ", "JJ"), Reading("", "ADV", "RB")
    words = {word for fine, _ in record["examples"] for word in fine if word.isalpha()}
    return {w for w in words if english.lemma_as(w, adjective) and not english.lemma_as(w, adverb)}


def pack(records: Iterable[dict], path: Path) -> None:
    english, numbers = lexicon_for("en"), dict[str, int]()

    def numbered(words: Iterable[str]) -> list[int]:
        spelt = dict.fromkeys(english.respell(word, "american") or word for word in words)
        return [numbers.setdefault(word, len(numbers)) for word in spelt]

    targets, sizes = [], []
    tables: dict[str, list[list[int]]] = {"ever": [], "never": [], "fine": [], "cues": []}
    for record in records:
        targets.append(f"{record['lemma']}|{record['pos']}")
        sizes.append(len(record["examples"]))
        fine = [numbered(words) for words, _ in record["examples"]]
        counts = Counter(word for words in fine for word in words)
        strays = numbered(_adjectives(record, english))
        tables["ever"].append([word for word, _ in counts.most_common() if word not in strays])
        tables["never"].append([word for word in numbered(record["shown"]) if word not in counts])
        tables["fine"] += fine
        tables["cues"] += [sorted(numbered(cues)) for _, cues in record["examples"]]
    arrays = {"words": as_text(numbers), "targets": as_text(targets)}
    for name, rows in tables.items():
        arrays |= as_table(name, rows)
    write_archive(path, FORMAT, arrays | {"sizes": np.array(sizes, np.int32)})


if __name__ == "__main__":
    with lzma.open(LABELS, "rt", encoding="utf-8") as lines:
        pack(map(json.loads, lines), EXAMPLES)
