"""Stored substitutes for a corpus that spaCy cuts into sentences.

Under gold_preproc or max_length, spaCy's reader hands the augmenter copies of sentences without
their Doc's user data, so the substitutes are read from the files that the config names.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Corpus

from ..pipeline.extensions import stored_targets
from .guards import Choices, usable_choices


def words_key(words: Doc | Span) -> bytes:
    text = "\0".join(token.text_with_ws for token in words)
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def stored_by_sentence(nlp: Language, min_score: float) -> dict[bytes, Choices]:
    """By `words_key`, each sentence's choices, counted from its first token."""
    found: dict[bytes, Choices] = {}
    for doc in _docs_to_be_cut(nlp):
        if not (stored := list(stored_targets(doc))):
            continue
        starting = defaultdict(list)
        for start, end, substitutes in usable_choices(stored, min_score):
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


def _docs_to_be_cut(nlp: Language) -> Iterator[Doc]:
    for reader in _readers(nlp.config.interpolate().get("corpora", {})):
        path, longest = reader.get("path"), reader.get("max_length")
        # A pipeline that was trained elsewhere still names its corpus.
        if (reader.get("gold_preproc") or longest) and path and Path(path).exists():
            for example in Corpus(path, limit=reader.get("limit", 0))(nlp):
                doc = example.reference
                too_long = longest and len(doc) >= longest
                if (reader.get("gold_preproc") or too_long) and doc.has_annotation("SENT_START"):
                    yield doc


def _readers(block: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """The DocBin readers that have an augmenter, at any depth."""
    if block.get("@readers") == "spacy.Corpus.v1" and block.get("augmenter"):
        yield block
    for inner in block.values():
        if isinstance(inner, Mapping):
            yield from _readers(inner)
