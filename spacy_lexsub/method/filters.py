"""What keeps a candidate from being offered. Each gives a flat mask, and changes no score."""

from collections.abc import Iterable

import numpy as np

from ..lexicon.base import Lexicon, clean
from .batch import Batch


def _mask(values: Iterable[bool]) -> np.ndarray:
    return np.fromiter(values, dtype=bool)


def forms_of(lexicon: Lexicon, words: Iterable[str]) -> frozenset[str]:
    return frozenset(form for word in words for form in lexicon.forms(clean(word).lower()))


def not_excluded(forms: frozenset[str], batch: Batch) -> np.ndarray:
    texts = zip(batch.pairs.lemmas, batch.lowered)
    return _mask(
        forms.isdisjoint([lemma, text, *text.replace("-", " ").split()]) for lemma, text in texts
    )


def inoffensive(lexicon: Lexicon, batch: Batch) -> np.ndarray:
    return ~_mask(map(lexicon.offends, batch.lowered, batch.pairs.lemmas, batch.places))


def same_group(lexicon: Lexicon, batch: Batch) -> np.ndarray:
    return ~_mask(map(lexicon.swaps_group, batch.pairs.lemmas, batch.places))


def same_thing(lexicon: Lexicon, batch: Batch) -> np.ndarray:
    return ~lexicon.contradicts(batch.pairs)


def fitting(lexicon: Lexicon, batch: Batch) -> np.ndarray:
    return _mask(map(lexicon.fits, batch.lowered, batch.pairs.lemmas, batch.places))


def in_dialect(lexicon: Lexicon, batch: Batch) -> np.ndarray:
    spellings = [batch.targets[row].spelling for row in batch.owners.tolist()]
    return _mask(text is not None for text in map(lexicon.respell, batch.lowered, spellings))
