"""The file format of a lexicon: one list of words, and tables of integers that refer to it."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from ...types import PARTS_OF_SPEECH as PARTS_OF_SPEECH

FORMAT = 1
ENGLISH = Path(__file__).parent / "data" / "english.npz"

TAGS = ("NN", "NNS", "VB", "VBD", "VBG", "VBN", "VBZ", "JJ", "JJR", "JJS", "RB", "RBR", "RBS")
BASE_TAG = {"NOUN": "NN", "VERB": "VB", "ADJ": "JJ", "ADV": "RB"}
POS_OF_TAG = {tag: pos for tag in TAGS for pos, base in BASE_TAG.items() if tag[:2] == base}
LINKS = ("similar", "hypernym", "hyponym", "antonym", "derived")
OFFENSIVE, NOT_AMERICAN, NOT_BRITISH = 1, 2, 4
# The level of a word that SCOWL does not list; its own run from 10 (commonest) to 80.
UNLISTED = 95

# A number that carries a tag or a kind of link keeps it in its low bits.
_LABEL_BITS = 4
LABEL = (1 << _LABEL_BITS) - 1


def pack(number: int, label: int) -> int:
    return number << _LABEL_BITS | label


def unpack(packed: int) -> tuple[int, int]:
    return packed >> _LABEL_BITS, packed & LABEL


class Table:
    """Rows of integers of any length, read without building a Python object for each."""

    def __init__(self, lengths: np.ndarray, values: np.ndarray) -> None:
        self._offsets = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]).data
        self._values = values.data

    def __getitem__(self, row: int) -> list[int]:
        return self._values[self._offsets[row] : self._offsets[row + 1]].tolist()


class Tables:
    """A lexicon file, loaded."""

    def __init__(self, path: Path) -> None:
        with np.load(path, allow_pickle=False) as arrays:
            if arrays["format"] != FORMAT:
                raise ValueError(f"{path} is from another release. Reinstall spacy_lexsub.")

            def table(name: str) -> Table:
                return Table(arrays[f"{name}_lengths"], arrays[name])

            self.words: list[str] = arrays["words"].tobytes().decode().split("\n")
            self.levels = arrays["levels"].tobytes()
            self.flags = arrays["flags"].tobytes()
            # By word.
            self.forms = table("forms")  # (form, tag)
            self.lemmas = table("lemmas")  # (lemma, tag)
            self.senses = table("senses")  # (synset, part of speech), commonest first
            self.counts = table("counts")  # how often each of those senses was tagged
            self.variants = table("variants")
            # By synset.
            self.members = table("members")
            self.links = table("links")  # (synset, kind of link)
            self.defining = table("defining")  # lemmas of its own class that define it
        self.index = dict(zip(self.words, range(len(self.words))))


def write_tables(
    path: Path,
    words: Sequence[str],
    columns: dict[str, Sequence[int]],
    tables: dict[str, Sequence[Sequence[int]]],
) -> None:
    arrays = {"format": np.array(FORMAT), "words": np.frombuffer("\n".join(words).encode(), "u1")}
    for name, column in columns.items():
        arrays[name] = np.array(column, dtype="u1")
    for name, rows in tables.items():
        arrays[f"{name}_lengths"] = np.array([len(row) for row in rows], dtype="u2")
        arrays[name] = np.fromiter(chain.from_iterable(rows), dtype="i4")
    np.savez_compressed(path, allow_pickle=False, **arrays)
