"""From a teacher's lists and the labels to a judgement of every pair worth shipping."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from spacy_lexsub.lexicon.base import Reading
from spacy_lexsub.lexicon.en.judgements import LABELS
from spacy_lexsub.lexicon.en.meanings import Meanings
from spacy_lexsub.types import PARTS_OF_SPEECH

from .features import Features
from .judge import Judge, figures, held_out
from .packing import Judged, write_judged
from .teacher import Lists, Teacher
from .vocabulary import Pair, Vocabulary, look_up, mirrored, pair_keys, split

_AT_ONCE = 20_000
_NEIGHBOURS = 8
# A pair that was offered once, and under this score, is shipped only if it may contradict.
_FAINT, _SUSPECT = 0.2, 0.6


def build(
    lists: Lists,
    labelled: dict[Pair, str],
    embed: Callable[[Sequence[str]], np.ndarray],
    wordnet: Path,
    output: Path,
) -> dict[str, float]:
    """Write the judged pairs, and return the judge's cross-validated figures."""
    english = Meanings()
    # With the commonest words first, the steps between a target's candidates are short.
    offers = np.bincount(lists.substitutes[lists.scores > 0], minlength=len(lists.words))
    words = [lists.words[word] for word in np.argsort(-offers, kind="stable")]
    vocabulary = Vocabulary(english, words + [word for pair in labelled for word in pair[::2]])
    teacher = Teacher(lists, vocabulary, cache(english.lemma))
    features = Features(english, vocabulary, teacher, embed(vocabulary.words), wordnet)

    known, places = np.unique(vocabulary.keys(labelled), return_index=True)
    labels = np.array([LABELS.index(label) for label in labelled.values()])[places]
    examples = features(known)
    judge = Judge(examples, labels)
    close = _close_pairs(english, vocabulary)
    keys = np.unique(np.concatenate([teacher.keys, known, mirrored(known), close]))
    parts = np.split(keys, range(_AT_ONCE, len(keys), _AT_ONCE))
    judged = Judged(
        keys,
        np.concatenate([judge(features(part)) for part in parts]),
        _marks(keys, known, labels),
        look_up(teacher.keys, teacher.scores, keys),
        look_up(teacher.keys, teacher.counts, keys),
    )
    first, _, second = split(keys)
    faint = (judged.counts == 1) & (judged.scores < _FAINT) & ~np.isin(keys, close)
    kept = (~faint | (judged.marks > 0) | (judged.chances[:, 2] >= _SUSPECT)) & (first != second)
    shipped = Judged(*(column[kept] for column in judged))
    write_judged(output, shipped, teacher.seen, vocabulary, english._tables)
    return figures(labels, held_out(known, labels, examples)) | {"shipped": len(shipped.keys)}


def _marks(keys: np.ndarray, known: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A pair's own label, or else its mirror image's.

    X is not mirrored, since a word that is too narrow for another may well be replaced by it,
    and it gives way to a K or an O, which say more.
    """
    own, mirror = (look_up(known, labels + 1, each) for each in (keys, mirrored(keys)))
    same_kind, opposite, other = (LABELS.index(label) + 1 for label in "KOX")
    usable = (own == 0) & (mirror > 0) & (mirror != other)
    usable |= (own == other) & np.isin(mirror, [same_kind, opposite])
    return np.where(usable, mirror + len(LABELS), own)


def _close_pairs(english: Meanings, vocabulary: Vocabulary) -> np.ndarray:
    """Each word with its first neighbours in WordNet, as far as the vocabulary has them."""
    keys = []
    for number, pos in enumerate(PARTS_OF_SPEECH):
        rows = english.neighbours([Reading(word, pos) for word in vocabulary.words])
        rows = [row[:_NEIGHBOURS] for row in rows]
        targets = np.arange(len(rows)).repeat([len(row) for row in rows])
        words = vocabulary.numbers(word for row in rows for word in row)
        keys.append(pair_keys(targets, np.array(number), words)[words >= 0])
    return np.concatenate(keys)
