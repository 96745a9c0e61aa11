"""What the augmenter reads from the corpus that a training config names.

spaCy hands it one example at a time, so it cannot see which words go with which categories.
Under gold_preproc or max_length, those are copies of sentences, without their Doc's user data.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Corpus

from ..pipeline.extensions import stored_targets
from .choices import Choices, above, words_key


def stored_by_sentence(nlp: Language, min_score: float) -> dict[bytes, Choices]:
    """By `words_key`, each sentence's choices, counted from its first token."""
    found: dict[bytes, Choices] = {}
    for doc in _docs_to_be_cut(nlp):
        if not (stored := list(stored_targets(doc))):
            continue
        starting = defaultdict(list)
        for start, end, substitutes in above(min_score, stored):
            starting[start].append((end, substitutes))
        for sentence in doc.sents:
            choices = [
                (start - sentence.start, end - sentence.start, substitutes)
                for start in range(sentence.start, sentence.end)
                for end, substitutes in starting.get(start, ())
                if end <= sentence.end
            ]
            key = words_key(sentence)
            found[key] = found.get(key) or choices
    return found


def categorised_docs(nlp: Language) -> Iterator[tuple[Doc, dict[str, float]]]:
    for reader in _readers(nlp.config.interpolate().get("corpora", {})):
        yield from ((doc, doc.cats) for doc in _docs(nlp, reader) if doc.cats)


def _docs_to_be_cut(nlp: Language) -> Iterator[Doc]:
    for reader in _readers(nlp.config.interpolate().get("corpora", {})):
        if (longest := reader.get("max_length")) or reader.get("gold_preproc"):
            for doc in _docs(nlp, reader):
                too_long = longest and len(doc) >= longest
                if (reader.get("gold_preproc") or too_long) and doc.has_annotation("SENT_START"):
                    yield doc


def _docs(nlp: Language, reader: Mapping[str, Any]) -> Iterator[Doc]:
    # A pipeline that was trained elsewhere still names its corpus.
    if (path := reader.get("path")) and Path(path).exists():
        yield from (each.reference for each in Corpus(path, limit=reader.get("limit", 0))(nlp))


def _readers(block: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """The DocBin readers that have an augmenter, at any depth."""
    if block.get("@readers") == "spacy.Corpus.v1" and block.get("augmenter"):
        yield block
    for inner in block.values():
        if isinstance(inner, Mapping):
            yield from _readers(inner)
