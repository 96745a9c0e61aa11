"""The file format of a lexicon: one list of words, and tables of integers that refer to it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from pathlib import Path

import numpy as np

from ...types import PARTS_OF_SPEECH as PARTS_OF_SPEECH
from .arrays import Archive, Table

FORMAT = 2
ENGLISH = Path(__file__).parent / "data" / "english.npz"

TAGS = ("NN", "NNS", "VB", "VBD", "VBG", "VBN", "VBZ", "JJ", "JJR", "JJS", "RB", "RBR", "RBS")
BASE_TAG = {"NOUN": "NN", "VERB": "VB", "ADJ": "JJ", "ADV": "RB"}
POS_OF_TAG = {tag: pos for tag in TAGS for pos, base in BASE_TAG.items() if tag[:2] == base}
LINKS = ("similar", "hypernym", "hyponym", "antonym", "derived")
OFFENSIVE, NOT_AMERICAN, NOT_BRITISH = 1, 2, 4
# The level of a word that SCOWL does not list; its own run from 10 (commonest) to 80.
UNLISTED = 95

# A number that carries a tag or a kind of link keeps it in its low bits.
LABEL_BITS = 4
LABEL = (1 << LABEL_BITS) - 1


def pack(number: int, label: int) -> int:
    return number << LABEL_BITS | label


def unpack(packed: int) -> tuple[int, int]:
    return packed >> LABEL_BITS, packed & LABEL


class Tables:
    """What a lexicon file takes from its sources. Its other arrays are derived from these."""

    def __init__(self, path: Path) -> None:
        self.archive = Archive(path, FORMAT)
        self.words = self.archive.lines("words")
        self.index = dict(zip(self.words, range(len(self.words))))
        self.levels = self.archive["levels"].tobytes()
        self.flags = self.archive["flags"].tobytes()

    def find(self, words: Sequence[str]) -> np.ndarray:
        """Each word's place in the list, or -1."""
        return np.fromiter(map(self.index.get, words, repeat(-1)), np.int64, len(words))

    def flagged(self, flags: int) -> list[str]:
        """The words that have any of these flags."""
        places = np.flatnonzero(np.frombuffer(self.flags, np.uint8) & flags)
        return [self.words[place] for place in places.tolist()]

    @cached_property
    def forms(self) -> Table:
        """By word: (form, tag)."""
        return self.archive.table("forms")

    @cached_property
    def lemmas(self) -> Table:
        """By word: (lemma, tag)."""
        return self.archive.table("lemmas")

    @cached_property
    def senses(self) -> Table:
        """By word: (synset, part of speech), by part of speech and then commonest first."""
        return self.archive.table("senses")

    @cached_property
    def counts(self) -> Table:
        """By word: how often each of its senses was tagged."""
        return self.archive.table("counts")

    @cached_property
    def variants(self) -> Table:
        """By word: its other spellings."""
        return self.archive.table("variants")

    @cached_property
    def members(self) -> Table:
        """By synset: its words."""
        return self.archive.table("members")

    @cached_property
    def links(self) -> Table:
        """By synset: (synset, kind of link)."""
        return self.archive.table("links")

    @cached_property
    def defining(self) -> Table:
        """By synset: the lemmas of its own class that define it."""
        return self.archive.table("defining")
