"""Tells the unchanged output of `lexsub augment` from a file that someone would miss."""

import hashlib
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..editing.replace import replace
from ..pipeline.extensions import get_edits

FORMAT = 1
_KEY = "lexsub_augment"


def sealed(docs: DocBin) -> bytes:
    """The DocBin with its own digest in one more field, which spaCy ignores and never writes."""
    content = _unpacked(docs.to_bytes())
    return zlib.compress(srsly.msgpack_dumps({**content, _KEY: _seal(content)}))


def marked(variant: Doc) -> Doc:
    """Shows that the variant's file had a seal, once someone has saved it again without one."""
    variant.user_data[_KEY] = FORMAT
    return variant


def check_replaceable(output: Path, originals: Iterator[Doc], vocab: Vocab) -> None:
    if not output.exists() or not (data := output.read_bytes()):
        return
    try:
        content = _unpacked(data)
        seal = content.pop(_KEY, None)
        own = seal == _seal(content) if seal else _holds_only_variants(data, originals, vocab)
    except Exception:  # zlib, msgpack, numpy and spaCy each raise their own
        own = False
    if not own:
        raise FileExistsError(
            f"{output} exists, and is not the unchanged output of augment. "
            "Choose another name, or add --overwrite to replace it."
        )


def _unpacked(data: bytes) -> Any:
    return srsly.msgpack_loads(zlib.decompress(data))


def _seal(content: dict[str, Any]) -> dict[str, Any]:
    return {"format": FORMAT, "sha256": hashlib.sha256(srsly.msgpack_dumps(content)).hexdigest()}


def _holds_only_variants(data: bytes, originals: Iterator[Doc], vocab: Vocab) -> bool:
    """The first release left no seal. Its file is the input's Docs, each with its own variants."""
    original, upcoming, variants = None, next(originals, None), 0
    for doc in DocBin().from_bytes(data).get_docs(vocab):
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
