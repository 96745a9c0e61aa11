"""Knows an output of the first release's `lexsub augment`, which left no progress file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...editing.replace import replace
from ...pipeline.extensions import get_edits
from ..formats.docbin import read_docbin


def wrote(output: Path, originals: Iterator[Doc], vocab: Vocab) -> bool:
    """Whether the file is just the input's Docs, each with its own variants."""
    try:
        return _holds_only_variants(read_docbin(output.read_bytes(), vocab), originals)
    except (ValueError, TypeError):  # no DocBin, or edits that were made to another text
        return False


def _holds_only_variants(docs: Iterator[Doc], originals: Iterator[Doc]) -> bool:
    original, upcoming, variants = None, next(originals, None), 0
    for doc in docs:
        if upcoming is not None and _annotations(doc) == _annotations(upcoming):
            original, upcoming = upcoming, next(originals, None)
            continue
        if original is None or not (edits := get_edits(doc)):
            return False
        changes: Any = {original.char_span(e.start_char, e.end_char): e.new for e in edits}
        if _annotations(doc) != _annotations(replace(original, changes)):
            return False
        variants += 1
    return upcoming is None and variants > 0


def _annotations(doc: Doc) -> tuple:
    """All but the lemmas, which a variant takes from its substitutes and not from its edits."""
    columns = ["ORTH", "SPACY", "TAG", "POS", "MORPH", "DEP", "HEAD", "ENT_IOB", "ENT_TYPE"]
    spans = {key: [(s.start, s.end, s.label) for s in group] for key, group in doc.spans.items()}
    return doc.to_array(columns).tobytes(), spans, doc.cats, doc.user_data  # type: ignore[arg-type]
