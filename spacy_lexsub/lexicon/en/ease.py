"""How easy a word is: how often it is met, and at which level learners are taught it."""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path

from ..base import Ease, skeleton
from .arrays import Archive
from .lists import DATA
from .morphology import Morphology

FORMAT = 1
EASE = DATA / "ease.npz"
GRADES = ("A1", "A2", "B1", "B2", "C1", "C2")
# Frequencies are on the Zipf scale, log10 of the uses in a billion words, and stored in steps.
STEPS_PER_ZIPF = 25
RAREST_LISTED = 1.7
_UNLISTED = 1.3
# Past this, a commoner word is only a vaguer one.
_COMMONEST = 5.5
# A phrase is rarer than its rarest word, and "put up with" is not easy though its words are.
_COMMONEST_PART, _PHRASE_COST = 5.0, 0.8
_CACHED_WORDS = 30_000


class EaseTable:
    def __init__(self, path: Path = EASE) -> None:
        archive = Archive(path, FORMAT)
        self._steps = dict(zip(archive.lines("words"), archive["frequencies"].tobytes()))
        # By "lemma|POS", and by the lemma alone for its lowest.
        self.grades = dict(zip(archive.lines("graded"), archive["grades"].tobytes()))
        # The median frequency of each grade's words, which puts grades on the Zipf scale.
        self.grade_frequencies: list[float] = archive["grade_frequencies"].tolist()

    def frequency(self, word: str) -> float:
        steps = self._steps.get(word) or self._steps.get(skeleton(word))
        return steps / STEPS_PER_ZIPF if steps else _UNLISTED


class Easiness(Morphology):
    has_ease = True

    @cached_property
    def _ease_table(self) -> EaseTable:
        return EaseTable()

    @cached_property
    def _cached_ease(self) -> Callable[[str, str, str | None], Ease]:
        return lru_cache(_CACHED_WORDS)(self._judge_ease)

    def ease(self, word: str, lemma: str, pos: str | None) -> Ease:
        return self._cached_ease(word, lemma, pos)

    def _judge_ease(self, word: str, lemma: str, pos: str | None) -> Ease:
        # "More often" is as easy as "often".
        word = lemma if word.partition(" ")[2] == lemma else word
        form, base = self._commonness(word), self._commonness(lemma)
        grade = self._grade(lemma, pos, base)
        return Ease((2 * form + base + grade) / 4, form, base, grade)

    def _commonness(self, text: str) -> float:
        """The same for both spellings of a word."""
        parts = [
            max(map(self._ease_table.frequency, [part, *self._variants(part)]))
            for part in re.split("[ -]+", text)
        ]
        if len(parts) > 1:
            return min(*parts, _COMMONEST_PART) - _PHRASE_COST
        return min(parts[0], _COMMONEST)

    def _grade(self, lemma: str, pos: str | None, frequency: float) -> float:
        """A word that no list teaches is taken to be B2, or as much harder as it is rarer."""
        table, spellings = self._ease_table, [lemma, *self._variants(lemma)]
        for keys in ([f"{each}|{pos}" for each in spellings], spellings):
            if grades := [table.grades[key] for key in keys if key in table.grades]:
                return table.grade_frequencies[min(grades)]
        return min(frequency, table.grade_frequencies[GRADES.index("B2")])
