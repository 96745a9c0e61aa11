"""A teacher's lists as `lexsub annotate` wrote them, wrong words and all."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import srsly
from spacy.language import Language

from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.lexicon.base import clean
from spacy_lexsub.types import PARTS_OF_SPEECH

_SUBSTITUTES = 16


class Lists(NamedTuple):
    """Arrays have a row for each target. Words are places in `words`; a score of 0 is padding."""

    texts: Sequence[str]
    words: Sequence[str]
    sentences: np.ndarray
    lemmas: np.ndarray
    classes: np.ndarray
    substitutes: np.ndarray
    scores: np.ndarray


def read_lists(path: Path, tagger: Language) -> Lists:
    """Each record should be one sentence."""
    english = lexicon_for("en")
    texts: list[str] = []
    words: dict[str, int] = {}
    fields, substitutes, scores = [], [], []
    records = ((record["text"], record["targets"]) for record in srsly.read_jsonl(path))
    for doc, targets in tagger.pipe(records, as_tuples=True):
        for target in targets:
            span = doc.char_span(target["start"], target["end"])
            if span is None or span[0].pos_ not in PARTS_OF_SPEECH:
                continue
            lemma = english.lemma(clean(span.text).lower(), span[0].pos_)
            number = words.setdefault(lemma, len(words))
            fields.append((len(texts), number, PARTS_OF_SPEECH.index(span[0].pos_)))
            best = target["substitutes"][:_SUBSTITUTES]
            padding = [0] * (_SUBSTITUTES - len(best))
            substitutes.append([words.setdefault(s["lemma"], len(words)) for s in best] + padding)
            scores.append([s["score"] for s in best] + padding)
        texts.append(doc.text)
    if not fields:
        raise ValueError(f"{path} has no targets. Give the JSONL that `lexsub annotate` wrote.")
    sentences, lemmas, classes = np.array(fields).T
    found = np.array(substitutes), np.array(scores, np.float32)
    return Lists(texts, list(words), sentences, lemmas, classes, *found)
