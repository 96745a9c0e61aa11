"""STREUSLE's content words as targets, with their gold class and an out-of-fold `bound`."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import Doc, Span

from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.lexicon.en.binding import SIGNALS, Weights, chance
from spacy_lexsub.text.markup import prose_range
from spacy_lexsub.text.passages import Passage
from spacy_lexsub.text.targets import as_span, select_targets
from spacy_lexsub.text.words import is_whole
from spacy_lexsub.types import PARTS_OF_SPEECH

FOLDS = 10
_RIDGE = 0.5
_NEWTON_STEPS = 25


@dataclass
class Item:
    """A noun, verb, adjective, adverb or name by its gold tag."""

    span: Span
    document: str
    gold: str  # "fixed", "weak" (in a mere collocation) or "free"
    is_name: bool  # names are fitted on, and left out of the figures
    served: bool  # whether `targets="content"` picks it
    signals: dict[str, float]
    shipped_bound: float
    bound: float = 0.0  # from weights that were fitted without its document


def items(path: Path, tagger: str | None = None) -> list[Item]:
    """Each sentence is a Doc of its raw text, made by the tagger or by a blank pipeline."""
    nlp = spacy.load(tagger) if tagger else spacy.blank("en")
    sentences = list(_sentences(path))
    found = [
        item
        for doc, (document, _, rows) in zip(nlp.pipe(s[1] for s in sentences), sentences)
        for item in _items_of(doc, document, rows)
    ]
    for fold in range(FOLDS):
        weights = fit([item for item in found if _fold(item) != fold])
        for item in found:
            if _fold(item) == fold:
                item.bound = chance(item.signals, weights)
    return found


def _fold(item: Item) -> int:
    return zlib.crc32(item.document.encode()) % FOLDS


def _sentences(path: Path) -> Iterator[tuple[str, str, list[list[str]]]]:
    for block in path.read_text("utf-8").strip().split("\n\n"):
        lines = block.splitlines()
        notes = dict(line[2:].split(" = ", 1) for line in lines if line[0] == "#" and " = " in line)
        rows = [line.split("\t") for line in lines if line.partition("\t")[0].isdigit()]
        yield notes["sent_id"].rpartition("-")[0], notes["text"], rows


def _items_of(doc: Doc, document: str, rows: list[list[str]]) -> Iterator[Item]:
    lexicon, text, done = lexicon_for("en"), doc.text, 0
    served = {prose_range(as_span(each)) for each in select_targets(doc, "content", lexicon)}
    for row in rows:
        start = text.index(row[1], done)
        done = start + len(row[1])
        if row[3] in (*PARTS_OF_SPEECH, "PROPN") and (
            span := doc.char_span(start, done, alignment_mode="expand")
        ):
            passage = Passage(span.sent if doc.has_annotation("SENT_START") else doc[:], lexicon)
            words = passage.words_at(*prose_range(span))
            yield Item(
                span,
                document,
                "fixed" if row[10] != "_" else "weak" if row[15] != "_" else "free",
                row[3] == "PROPN",
                prose_range(span) in served and is_whole(span),
                passage.phrasing.signals(*words),  # type: ignore[attr-defined]
                passage.phrasing.bound(*words),
            )


def fit(found: Sequence[Item]) -> Weights:
    """Logistic regression of fixed against free words. No sign of an expression counts against."""
    used = [item for item in found if item.gold != "weak" and is_whole(item.span)]
    x = np.array([[1, *(item.signals.get(name, 0) for name in SIGNALS)] for item in used])
    y = np.array([item.gold == "fixed" for item in used])
    active = np.ones(x.shape[1], dtype=bool)
    while True:
        weights = np.zeros(x.shape[1])
        weights[active] = _newton(x[:, active], y)
        if weights[1:].min() >= 0:
            return dict(zip(("bias", *SIGNALS), weights.round(3).tolist()))
        active[1 + weights[1:].argmin()] = False


def _newton(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    ridge = np.diag([0.0] + [_RIDGE] * (x.shape[1] - 1))
    weights = np.zeros(x.shape[1])
    for _ in range(_NEWTON_STEPS):
        p = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * p * (1 - p)) @ x + ridge
        weights -= np.linalg.solve(curvature, x.T @ (p - y) + ridge @ weights)
    return weights
