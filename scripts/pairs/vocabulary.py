"""Words and pairs as numbers, and the labels that the package ships."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from spacy_lexsub.lexicon.en.dictionary import Dictionary
from spacy_lexsub.lexicon.en.judgements import LABELS
from spacy_lexsub.types import PARTS_OF_SPEECH

Pair = tuple[str, str, str]  # lemma, part of speech, substitute

_BITS = 20
_WORD = (1 << _BITS) - 1


def read_labels(path: Path) -> dict[Pair, str]:
    labels = {}
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        if line.startswith("#"):
            continue
        lemma, pos, judged = line.split("|")
        for substitute, _, label in (each.partition("=") for each in judged.split(",")):
            if pos not in PARTS_OF_SPEECH or label not in list(LABELS):
                raise ValueError(f"{path}, line {number}: write lemma|POS|substitute=LABEL,...")
            labels[lemma, pos, substitute] = label
    return labels


def pair_keys(targets: np.ndarray, classes: np.ndarray, words: np.ndarray) -> np.ndarray:
    return (targets.astype(np.int64) << 2 | classes) << _BITS | words


def split(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return keys >> (_BITS + 2), keys >> _BITS & 3, keys & _WORD


def mirrored(keys: np.ndarray) -> np.ndarray:
    return pair_keys(*split(keys)[::-1])


def look_up(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The rows of `values` under sorted `keys`, and zeros for a key that is missing."""
    places = keys.searchsorted(wanted).clip(max=len(keys) - 1)
    found = values[places]
    found[keys[places] != wanted] = 0
    return found


class Vocabulary:
    """Numbers words in the order given. Both spellings of a word have one number."""

    def __init__(self, english: Dictionary, words: Iterable[str]) -> None:
        self._english = english
        self.words = list(dict.fromkeys(map(self._spelt, words)))
        self._numbers = {word: number for number, word in enumerate(self.words)}

    def _spelt(self, word: str) -> str:
        return self._english.respell(word, "american") or word

    def in_british(self) -> list[str]:
        return [self._english.respell(word, "british") or word for word in self.words]

    def numbers(self, words: Iterable[str]) -> np.ndarray:
        """-1 for any other word."""
        return np.array([self._numbers.get(self._spelt(word), -1) for word in words], np.int64)

    def keys(self, pairs: Iterable[Pair]) -> np.ndarray:
        lemmas, classes, substitutes = zip(*pairs)
        numbered = np.array([PARTS_OF_SPEECH.index(pos) for pos in classes])
        return pair_keys(self.numbers(lemmas), numbered, self.numbers(substitutes))
