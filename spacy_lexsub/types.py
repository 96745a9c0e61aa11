"""The plain values that the layers hand to each other. Substitute and Edit are public."""

from dataclasses import dataclass
from typing import NamedTuple

# Limits, set well above real use.
MOST_SUBSTITUTES = 1_000
MOST_GIVEN_CANDIDATES = 10_000
LONGEST_TARGET = 500  # characters, for candidates too

PARTS_OF_SPEECH = ("NOUN", "VERB", "ADJ", "ADV")

# A fitted preset's word that scores less is shown as unsure.
UNSURE_BELOW = 0.4
# True in Doc.user_data if the scores are the paper's. A token's key survives Doc.from_docs.
NO_CHANCES_KEY = ("._.", "lexsub_no_chances", 0, None)


@dataclass(frozen=True)
class Substitute:
    """A word or phrase that can stand in a target's place; `text` fits the sentence as it is."""

    text: str
    score: float
    lemma: str


@dataclass(frozen=True)
class Edit:
    """One change made by `replace`, with character offsets in the old text."""

    start_char: int
    end_char: int
    old: str
    new: str


class Window(NamedTuple):
    """The piece ids that the encoder sees, special tokens included, and each word's range."""

    ids: tuple[int, ...]
    words: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Target:
    """A word or phrase to substitute: pieces `start` to `end` of its window."""

    window: Window
    start: int
    end: int
    text: str
    # What earlier components know: a lemma, a universal part of speech, a fine-grained tag.
    lemma: str | None = None
    pos: str | None = None
    tag: str | None = None
    # A few lower-cased words on either side, in the order of the text.
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    spelling: str = "american"
    # The capitals that a substitute takes; see lexicon.case.
    case: str = "lower"
    # Whether anything may be offered for it. `rank` scores given words all the same.
    replaceable: bool = True
    # The chance that it is only a part of a term, name or idiom.
    bound: float = 0.0
