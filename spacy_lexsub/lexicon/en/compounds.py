"""Which part of a phrase or compound is inflected."""

import re
from collections.abc import Callable, Sequence

from ..base import Reading
from . import grammar

LookUp = Callable[[str], Sequence[Reading]]

# Adjectives that follow their noun in titles: "attorney general", "court-martial".
_POSTPOSITIVES = frozenset(
    """general martial errant apparent presumptive laureate elect designate royal superior public
    emeritus plenipotentiary extraordinary""".split()
)
# Before these the same words are nouns, and so the head: "major general", "general public".
_MODIFIERS = frozenset("major lieutenant brigadier field full general nobel army".split())
_ALWAYS_JOINING = frozenset(["of", "de", "du"])
_NUMBERS = frozenset("one two three four five six seven eight nine ten".split())
PARTICLES = grammar.PARTICLES | grammar.PREPOSITIONS


def split_at_head(phrase: str, pos: str, look_up: LookUp) -> tuple[str, str, str]:
    """The word of a phrase that is inflected, with the text on either side of it."""
    if phrase.isalpha():
        return "", phrase, ""
    words = phrase.split(" ")
    at = _head_word(words, look_up) if pos == "NOUN" else 0
    parts = words[at].split("-")
    part = _head_part(parts, look_up) if pos == "NOUN" else len(parts) - 1
    start = sum(len(each) + 1 for each in words[:at] + parts[:part])
    return phrase[:start], parts[part], phrase[start + len(parts[part]) :]


def _head_word(words: list[str], look_up: LookUp) -> int:
    prepositions = (i for i, word in enumerate(words) if i and word in grammar.PREPOSITIONS)
    end = next(prepositions, len(words))
    return end - 1 - _ends_in_modifier(words[:end], look_up)


def _head_part(parts: list[str], look_up: LookUp) -> int:
    for at, link in enumerate(parts[1:-1]):
        first = parts[at]
        repeated = parts[-1] in (first, first + "s")
        if link in _ALWAYS_JOINING and first not in grammar.FUNCTION_WORDS | PARTICLES:
            return at
        # "Mother-in-law" is a mother; "stay-at-home" and "heart-to-heart" have no head.
        if link in grammar.PREPOSITIONS and not repeated and _is_noun(first, look_up):
            return at
    return len(parts) - 1 - _ends_in_modifier(parts, look_up)


def _ends_in_modifier(words: list[str], look_up: LookUp) -> bool:
    if len(words) < 2:
        return False
    first, last = words[-2:]
    if last in _POSTPOSITIVES:
        return first not in _MODIFIERS and _is_noun(first, look_up)
    # A "running back" is a back.
    if last not in PARTICLES or last == "back" or not re.search("(er|ing)s?$", first):
        return False
    # A doer or a deed takes the plural ("runner-up", "going-over"), unlike a "cover-up".
    tags = {reading.tag for reading in look_up(first.removesuffix("s"))}
    return "NN" in tags and tags.isdisjoint(["VB", "JJR"])


def _is_noun(word: str, look_up: LookUp) -> bool:
    """Whether that is what the word mostly is."""
    readings = look_up(word)
    if not readings or word in _NUMBERS:
        return False
    nouns = sum(reading.weight for reading in readings if reading.pos == "NOUN")
    return 2 * nouns > sum(reading.weight for reading in readings)
