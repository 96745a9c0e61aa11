"""What a teacher's lists say of pairs of words."""

import re
from collections.abc import Callable

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from .lists import Lists
from .vocabulary import Vocabulary, look_up, mirrored, pair_keys, split

_WIDTH = 96
_COORDINATED = re.compile(
    r"\b(?=([a-z]+)(?:,? (?:and|or|nor|but|not|than|versus)|,) (?:(?:the|an?|his|her) )?([a-z]+))"
)


class Teacher:
    def __init__(self, lists: Lists, vocabulary: Vocabulary, lemma: Callable[[str], str]) -> None:
        size, numbers = len(vocabulary.words), vocabulary.numbers(lists.words)
        targets, offered = numbers[lists.lemmas], lists.scores > 0
        rows, ranks = np.nonzero(offered)
        keys = pair_keys(targets[rows], lists.classes[rows], numbers[lists.substitutes[offered]])
        self.keys, pairs, self.counts = np.unique(keys, return_inverse=True, return_counts=True)
        # By word and part of speech.
        entries = targets * 4 + lists.classes
        self.seen = np.bincount(entries, minlength=4 * size)
        self._best = np.bincount(entries, lists.scores[:, 0], 4 * size) / np.maximum(self.seen, 1)
        first, classes, second = split(self.keys)
        self._offers = np.bincount(second * 4 + classes, self.counts, 4 * size)

        self.scores = np.bincount(pairs, lists.scores[offered]) / self.counts
        seen = self.seen[first * 4 + classes]
        highest = np.zeros(len(self.keys), np.float32)
        np.maximum.at(highest, pairs, lists.scores[offered])
        columns = [
            np.log1p(self.counts),
            self.counts / (seen + 1),
            self.scores,
            highest,
            np.bincount(pairs, 1 / (ranks + 1)) / self.counts,
            np.bincount(pairs, ranks == 0) / (seen + 1),
        ]
        self._statistics = np.stack(columns, 1, dtype=np.float32)

        weights = np.sqrt(self.counts * self.scores / self._offers[second * 4 + classes] ** 0.5)
        places = (first * 4 + classes, second * 4 + classes)
        matrix = sparse.csr_array((weights.astype(np.float32), places), (4 * size, 4 * size))
        self._profiles = _profiles(matrix + matrix.T)

        sentences = sparse.csr_array((np.ones(len(targets), bool), (lists.sentences, targets)))
        together = (sentences.T.astype(np.float32) @ sentences.astype(np.float32)).tocoo()
        self._together = _counted(pair_keys(together.row, np.array(0), together.col), together.data)
        found = [pair for text in lists.texts for pair in _COORDINATED.findall(text.lower())]
        ends = vocabulary.numbers(lemma(word) for pair in found for word in pair).reshape(-1, 2)
        joined = pair_keys(ends[:, 0], np.array(0), ends[:, 1])[(ends >= 0).all(1)]
        self._coordinated = np.unique(np.append(joined, mirrored(joined)), return_counts=True)

    def features(self, keys: np.ndarray) -> list[np.ndarray]:
        first, classes, second = split(keys)
        entries = (first * 4 + classes, second * 4 + classes)
        words = pair_keys(first, np.array(0), second)
        expected = np.sqrt((1.0 + self.seen[entries[0]]) * (1.0 + self.seen[entries[1]]))
        together = [look_up(*table, words) for table in (self._together, self._coordinated)]
        return [
            *look_up(self.keys, self._statistics, keys).T,
            *look_up(self.keys, self._statistics, mirrored(keys)).T,
            *(np.log1p(self.seen[each]) for each in entries),
            *(np.log1p(self._offers[each]) for each in entries),
            *(self._best[each] for each in entries),
            np.einsum("ij,ij->i", *(self._profiles[each] for each in entries)),
            *(np.log1p(counts) for counts in together),
            *(np.sqrt(counts / expected) for counts in together),
        ]


def _counted(keys: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = keys.argsort()
    return keys[order], counts[order]


def _profiles(matrix: sparse.csr_array) -> np.ndarray:
    """Short vectors whose products say how far two words' lists overlap."""
    used = np.flatnonzero(np.diff(matrix.indptr))
    dense = normalize(matrix[used][:, used])
    left, strengths, _ = randomized_svd(dense, _WIDTH, n_iter=2, random_state=0)
    profiles = np.zeros((matrix.shape[0], len(strengths)), np.float32)
    profiles[used] = normalize(left * strengths)
    return profiles
