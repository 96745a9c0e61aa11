"""What the method asks of a language. This base class answers for one with no lexicon."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

WORD_SIGNALS = ("rarity", "uses", "senses")
RELATION_SIGNALS = ("shared_neighbours", "opposed", "sibling")
# Each lies between 0 and 1, and all but the last are 0 for a pair that is not known.
PAIR_SIGNALS = (
    "same_meaning",  # the chance that the two mean the same
    "same_sense",  # that they do so in at least one sense
    "other_thing",  # that they are opposites, or two things of one kind
    "labelled_pair",
    "known_pair",
    "teacher_score",  # the candidate's mean score where a strong preset offered it for the target
    "teacher_share",  # how often it offered it
    "known_target",  # how much of the target that preset saw
)
FRAME_SIGNALS = ("next_fit", "previous_fit", "frame_likeness", "seen_beside", "frame_doubt")


class Reading(NamedTuple):
    """One way to understand a word; `weight` is roughly how often it is meant that way."""

    lemma: str
    pos: str | None = None
    tag: str | None = None
    weight: float = 1.0


class Slot(NamedTuple):
    """A target's place in its sentence, all in lower case."""

    word: str
    reading: Reading
    before: tuple[str, ...]
    after: tuple[str, ...]


@dataclass(frozen=True, eq=False)  # hashed by identity, so that a lexicon can look it up once
class Pairs:
    """Candidates for many targets: `lemmas[i]` is one for `readings[owners[i]]`."""

    readings: Sequence[Reading]
    owners: np.ndarray
    lemmas: Sequence[str]


class Related(NamedTuple):
    """What a wordnet knows of some Pairs. Senses are padded with zeros."""

    signals: np.ndarray  # [pairs, RELATION_SIGNALS]
    ties: np.ndarray  # [pairs, senses]: how close the candidate is to each sense of its target
    priors: np.ndarray  # [readings, senses]: the chance that each sense is the one meant


class Precedents(NamedTuple):
    """The labelled examples of the targets of some Pairs."""

    # By example: its target, how like this use it is, and whether any word was fine in it.
    owners: np.ndarray
    likeness: np.ndarray
    answered: np.ndarray
    # `pairs[i]` was fine in `examples[i]`, and the best there if `best[i]`.
    pairs: np.ndarray
    examples: np.ndarray
    best: np.ndarray
    # By pair: whether it was asked about, and never fine.
    refused: np.ndarray


class Ease(NamedTuple):
    """How easy a word is. Each is on the Zipf scale of frequency, and higher is easier."""

    overall: float  # what decides which of two words is the simpler
    frequency: float
    lemma_frequency: float
    grade: float  # from the level at which learners are taught it


class Word(NamedTuple):
    """A word of a sentence, in lower case, with whatever a tagger and a parser said of it."""

    text: str
    # Where its capital stands, if it has one: "opening" a sentence, "inner", or in a "headline".
    capital: str = ""
    pos: str = ""
    dep: str = ""
    child_deps: tuple[str, ...] = ()


class Phrasing:
    """The terms, names and idioms among some words. This base class knows of none."""

    def bound(self, start: int, end: int) -> float:
        """The chance that these words are only a part of one."""
        return 0.0

    def whole(self, start: int, end: int) -> Reading | None:
        """The expression that is just these words; it has no `pos` if nothing can replace it."""
        return None

    def phrasal_verb(self, index: int) -> tuple[int, int] | None:
        """The verb and adjacent particles that a word is among."""
        return None


def clean(text: str) -> str:
    """The text as a reader sees it: composed accents, no invisible characters, plain spaces."""
    if not text.isascii():
        visible = (char for char in text if unicodedata.category(char) != "Cf")
        text = unicodedata.normalize("NFC", "".join(visible)).replace("’", "'")
    return " ".join(text.split())


def skeleton(text: str) -> str:
    """What is left of a word without case, accents, hyphens and spaces."""
    if text.isascii() and text.isalpha():
        return text.lower()
    return "".join(char for char in unicodedata.normalize("NFD", text.casefold()) if char.isalnum())


def is_letters(text: str) -> bool:
    """Like str.isalpha, but also for scripts whose vowels are combining marks."""
    return text.isalpha() or (
        text[:1].isalpha() and all(unicodedata.category(char)[0] in "LM" for char in text)
    )


class Lexicon:
    """Takes and gives lower-case words, unless a method says otherwise."""

    # Whether it has senses and relations to offer, and so which signals exist.
    has_relations = False
    # Whether it knows how easy words are, which `level` needs.
    has_ease = False
    # Whether a capital inside a sentence is a sign of a name. In German it is not.
    capitalises_names = False
    # The values of the setting `spelling`. Words are scored in the first.
    spellings: tuple[str, ...] = ()
    # The last parts of the names of models that know no other language.
    models: frozenset[str] = frozenset()
    # What `verify` runs.
    entailment_model: str | None = None
    # Words whose form depends on the next word, and so give away how the target begins.
    articles: frozenset[str] = frozenset()

    def is_word(self, word: str) -> bool:
        return True

    def is_content(
        self, word: str, *, pos: str | None, is_stop: bool, is_number: bool, opens: bool
    ) -> bool:
        """Whether a word, in its own case, is no function word, number or name."""
        return not is_number and (pos is not None or not is_stop)

    def is_name(self, word: str, following: Sequence[str], *, opens: bool) -> bool:
        """Whether a word with a capital is surely a name; all is in its own case."""
        return False

    def is_everyday(self, word: str) -> bool:
        """Whether a lower-case word is surely a common content word, and nobody's name."""
        return False

    def is_headline(self, words: Iterable[str], *, has_stop: bool) -> bool:
        """Whether a line's words, in their own case, have capitals for being a headline."""
        return False

    def phrasing(self, words: Sequence[Word]) -> Phrasing:
        return Phrasing()

    def is_always_capital(self, word: str) -> bool:
        """Whether a word, in its own case, has a capital that its substitute does not take."""
        return False

    def possessive(self, old: str, new: str, after: str, before: str) -> tuple[str, str] | None:
        """The possessive ending that the text `after` a word opens with, and its form for `new`."""
        return None

    def is_negation(self, word: str) -> bool:
        return False

    def is_quantity(self, word: str) -> bool:
        """Whether a word names a number, a unit, a date or a time."""
        return False

    def offends(self, word: str, lemma: str, slot: Slot) -> bool:
        """Whether a word is an obscenity, or in this place a slur or a dated label."""
        return False

    def swaps_group(self, lemma: str, slot: Slot) -> bool:
        """Whether a lemma would put one group of people in the place of another."""
        return False

    def names_group(self, word: str, before: Sequence[str], after: Sequence[str]) -> bool:
        """Whether a word here names people by race, faith, sex, disability or the like."""
        return False

    def readings(self, word: str, pos: str | None = None) -> Sequence[Reading]:
        """The ways to read a word, likeliest first; given `pos`, there is at least one."""
        return (Reading(word, pos),)

    def lemma(self, word: str, pos: str | None = None) -> str:
        """The likeliest lemma, in the part of speech if the word can have it."""
        readings = self.readings(word)
        readings = [reading for reading in readings if reading.pos == pos] or readings
        return readings[0].lemma if readings else word

    def read(
        self,
        word: str,
        known: Reading,
        before: Sequence[str],
        alternatives: Iterable[tuple[str, float]],
    ) -> Reading:
        """Complete what is `known` of a word from the words that are likely in its place."""
        return Reading(known.lemma or word, known.pos)

    def lemma_as(self, word: str, reading: Reading) -> str | None:
        """The lemma under which a word can replace one read that way, if it can."""
        return word

    def inflect(self, lemma: str, tag: str | None, *, force: bool = False) -> str | None:
        """The lemma's form for a tag; if there is none, None, or a best guess when forced."""
        return lemma

    def forms(self, word: str) -> frozenset[str]:
        """The word in every inflection and spelling."""
        return frozenset([word])

    def fits(self, word: str, lemma: str, slot: Slot) -> bool:
        """Whether the words around a target leave room for this word."""
        return True

    def frame_signals(
        self, pairs: Pairs, words: Sequence[str], slots: Sequence[Slot]
    ) -> np.ndarray:
        """[pairs, FRAME_SIGNALS]: how well each lemma, as this word, goes with its slot."""
        return np.zeros((len(words), len(FRAME_SIGNALS)))

    def spelling_of(self, words: Iterable[str]) -> str:
        return "american"

    def respell(self, text: str, spelling: str) -> str | None:
        """The text in that spelling, or None if only the other dialect has it."""
        return text

    def article(self, text: str) -> str | None:
        """Which of `articles` goes before a text, given in its own case."""
        return None

    def head_of(self, words: Sequence[str], pos: str) -> int:
        """Which word of a phrase governs the others, given a part of speech or a tag."""
        return 0 if pos.startswith("V") else len(words) - 1

    def neighbours(self, readings: Sequence[Reading], n: int | None = None) -> list[list[str]]:
        """For each reading, the n lemmas closest to it in meaning, the closest first."""
        return [[] for _ in readings]

    def contradicts(self, pairs: Pairs) -> np.ndarray:
        """Whether each candidate is its target's opposite, or another thing of the same kind."""
        return np.zeros(len(pairs.lemmas), dtype=bool)

    def judge_pairs(self, pairs: Pairs) -> np.ndarray:
        """What is known of each pair apart from any sentence: [pairs, PAIR_SIGNALS]."""
        return np.zeros((len(pairs.lemmas), len(PAIR_SIGNALS)), np.float32)

    def swap_rates(self, reading: Reading) -> Mapping[str, float]:
        """Lemmas, each with the share of this word's uses in which it can be dropped in."""
        return {}

    def ever_fine(self, reading: Reading) -> Sequence[str]:
        """The lemmas that were fine in labelled examples of a word, the most often fine first."""
        return ()

    def precedents(self, pairs: Pairs, beliefs: np.ndarray) -> Precedents:
        """Likeness goes by `beliefs`, the model's chance of each candidate in its place."""
        places, flags = np.zeros(0, int), np.zeros(0, bool)
        refused = np.zeros(len(pairs.lemmas), bool)
        return Precedents(places, np.zeros(0), flags, places, places, flags, refused)

    def ease(self, word: str, lemma: str, pos: str | None) -> Ease:
        """For a lexicon that has ease."""
        raise NotImplementedError

    def relate(self, pairs: Pairs) -> Related:
        """For a lexicon that has relations."""
        raise NotImplementedError

    def word_signals(self, lemma: str, pos: str | None) -> tuple[float, ...]:
        """The values of WORD_SIGNALS, for a lexicon that has relations."""
        raise NotImplementedError

    def candidate_signals(self, pairs: Pairs) -> np.ndarray:
        """Each lemma's `word_signals` in its target's part of speech: [pairs, WORD_SIGNALS]."""
        classes = (pairs.readings[owner].pos for owner in pairs.owners)
        return np.array(list(map(self.word_signals, pairs.lemmas, classes)))
