"""What the judge sees of a pair."""

from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA

from spacy_lexsub.lexicon.en.meanings import Meanings
from spacy_lexsub.lexicon.en.wordnet import Batch
from spacy_lexsub.types import PARTS_OF_SPEECH

from .teacher import Teacher
from .vocabulary import Vocabulary, split

_LEXICOGRAPHER_FILES = 45
_CLASS_OF_SENSE_KEY = {"1": 0, "2": 1, "3": 2, "4": 3, "5": 2}
_TOPICS = 24
_LETTERS = 8


class Features:
    def __init__(
        self,
        english: Meanings,
        vocabulary: Vocabulary,
        teacher: Teacher,
        vectors: np.ndarray,
        wordnet: Path,
    ) -> None:
        words = vocabulary.words
        self._wordnet, self._teacher, self._vectors = english._wordnet, teacher, vectors
        self._listed = english._tables.find(words)
        self._topics = PCA(_TOPICS, random_state=0).fit_transform(vectors[0])
        self._signals = np.array(
            [
                [(*english.word_signals(word, pos), " " in word) for pos in PARTS_OF_SPEECH]
                for word in words
            ],
            np.float32,
        )
        self._files = _lexicographer_files(wordnet, vocabulary)
        self._ends = [
            np.array([w[::step].encode() for w in words], f"S{_LETTERS}").view("u1")
            for step in (1, -1)
        ]

    def __call__(self, keys: np.ndarray) -> np.ndarray:
        first, classes, second = split(keys)
        files = self._files[first, classes], self._files[second, classes]
        topics = self._topics[first], self._topics[second]
        letters = [each.reshape(-1, _LETTERS) for each in self._ends]
        columns = [
            *np.eye(len(PARTS_OF_SPEECH))[classes].T,
            *self._teacher.features(keys),
            *self._relations(first, classes, second),
            *self._relations(second, classes, first),
            *self._signals[first, classes].T,
            *self._signals[second, classes].T,
            *(np.einsum("ij,ij->i", each[first], each[second]) for each in self._vectors),
            *((each[first] == each[second]).cumprod(1).sum(1) for each in letters),
            np.einsum("ij,ij->i", *files),
            *np.minimum(*files).T,
            *(topics[0] + topics[1]).T,
        ]
        return np.stack(columns, dtype=np.float32).T

    def _relations(self, first: np.ndarray, classes: np.ndarray, second: np.ndarray) -> list:
        entries, owners = np.unique(first * 4 + classes, return_inverse=True)
        batch = Batch(self._listed[entries // 4], entries % 4, owners, self._listed[second])
        signals, ties, priors = self._wordnet.relate(batch)
        return [
            *signals.T,
            ties.max(1),
            ties[:, 0],
            np.einsum("ij,ij->i", ties, priors[owners]),
            priors.max(1)[owners],
            self._wordnet.antonyms(batch),
            self._wordnet.rivals(batch),
        ]


def _lexicographer_files(wordnet: Path, vocabulary: Vocabulary) -> np.ndarray:
    """[words, parts of speech, files]: the share of uses in each of WordNet's broad fields."""
    senses = [line.split() for line in (wordnet / "index.sense").read_text("latin-1").splitlines()]
    numbers = vocabulary.numbers(key.split("%")[0].replace("_", " ") for key, *_ in senses)
    files = np.zeros((len(vocabulary.words), 4, _LEXICOGRAPHER_FILES), np.float32)
    for number, (key, _, rank, count) in zip(numbers, senses):
        if number >= 0:
            kind, file = key.split("%")[1].split(":")[:2]
            files[number, _CLASS_OF_SENSE_KEY[kind], int(file)] += int(count) + 1 / int(rank)
    return files / np.maximum(files.sum(2, keepdims=True), 1e-6)
