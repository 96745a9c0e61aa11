"""English words by table: what Morphology would answer for each listed word, built ahead.

An answer is kept as the change that turns the word into it. Most words change alike, so each
word names one of a few thousand patterns, which are rows of such changes.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..base import Reading
from .arrays import Archive
from .morphology import Morphology
from .tables import NOT_AMERICAN, NOT_BRITISH, PARTS_OF_SPEECH, POS_OF_TAG, TAGS

SPELLINGS = ("american", "british")
# The columns of a word's paradigm: its forms, its lemmas and its spellings. 0 stands for None.
_FORM = {tag: column for column, tag in enumerate(TAGS)}
_LEMMA = {(POS_OF_TAG[tag], tag): len(TAGS) + column for tag, column in _FORM.items()}
_SPELLING = {spelling: 2 * len(TAGS) + column for column, spelling in enumerate(SPELLINGS)}
_PARADIGM_WIDTH = 2 * len(TAGS) + len(SPELLINGS)
# The columns of a word's measures; the last is for any part of speech.
_MEASURE = {pos: column for column, pos in enumerate(PARTS_OF_SPEECH)}


class _Changes(dict[int, tuple[str, slice, str, slice]]):
    """A change is a lead such as "more ", and a text that goes between two slices of the word.

    Each is unpacked when first used: most serve one rare word.
    """

    def __init__(self, archive: Archive) -> None:
        self._texts, self._edges = archive.lines("change_texts"), archive["change_edges"].tobytes()

    def __missing__(self, change: int) -> tuple[str, slice, str, slice]:
        lead, text = self._texts[change].split("|")
        end, tail = self._edges[2 * change : 2 * change + 2]
        self[change] = lead, slice(-end or None), text, slice(-tail, None) if tail else slice(0)
        return self[change]


class _Answers:
    def __init__(self, archive: Archive) -> None:
        self.changes = _Changes(archive)
        self.paradigm_of, self.paradigms = archive["paradigm_of"].data, archive["paradigms"].data
        self.measures_of, self.measures = archive["measures_of"], archive["measures"]
        self.signals = archive["word_signals"]
        self.family_of, self.families = archive["family_of"].data, archive.table("families")
        self.readings_of, self.readings = archive["readings_of"].data, archive.table("readings")
        # By reading.
        self.lemmas: list[int] = archive["reading_changes"].tolist()
        self.tags = [TAGS[tag] for tag in archive["reading_tags"].tobytes()]
        self.weights: list[float] = archive["reading_weights"].tolist()


class Dictionary(Morphology):
    @cached_property
    def _answers(self) -> _Answers:
        return _Answers(self._tables.archive)

    @cached_property
    def _dialect_words(self) -> frozenset[str]:
        """The few words of one dialect, which are quicker to search than all words."""
        return frozenset(self._tables.flagged(NOT_AMERICAN | NOT_BRITISH))

    def _changed(self, word: str, index: int, column: int) -> str | None:
        answers = self._answers
        if not (change := answers.paradigms[answers.paradigm_of[index] * _PARADIGM_WIDTH + column]):
            return None
        lead, head, text, tail = answers.changes[change]
        return lead + word[head] + text + word[tail]

    def word_signals(self, lemma: str, pos: str | None) -> tuple[float, ...]:
        if (index := self._tables.index.get(lemma)) is None:
            return super().word_signals(lemma, pos)
        return tuple(self._measured(index, _MEASURE.get(pos or "", len(_MEASURE))).tolist())

    def _measured(self, words: np.ndarray | int, classes: np.ndarray | int) -> np.ndarray:
        """The WORD_SIGNALS of listed words, by their numbers."""
        answers = self._answers
        rows = answers.measures_of[words] * np.intp(len(_MEASURE) + 1)
        return answers.signals[answers.measures[rows + classes]]

    def _look_up(self, word: str) -> tuple[Reading, ...]:
        if (index := self._tables.index.get(word)) is None:
            return super()._look_up(word)
        answers = self._answers
        readings = []
        for each in answers.readings[answers.readings_of[index]]:
            lead, head, text, tail = answers.changes[answers.lemmas[each]]
            lemma, tag = lead + word[head] + text + word[tail], answers.tags[each]
            readings.append(Reading(lemma, POS_OF_TAG[tag], tag, answers.weights[each]))
        return tuple(readings)

    def _tag_shares(self, word: str) -> Sequence[tuple[str | None, float]]:
        if (index := self._tables.index.get(word)) is None:
            return super()._tag_shares(word)
        answers = self._answers
        tags, weights = answers.tags, answers.weights
        readings = answers.readings[answers.readings_of[index]]
        if len(readings) == 1:
            return [(tags[readings[0]], 1.0)]
        total = sum(map(weights.__getitem__, readings))
        return [(tags[each], weights[each] / total) for each in readings]

    def lemma_as(self, word: str, reading: Reading) -> str | None:
        index, column = self._tables.index.get(word), _LEMMA.get(reading[1:3])  # type: ignore[arg-type]
        if index is None or column is None:
            return super().lemma_as(word, reading)
        return self._changed(word, index, column)

    def inflect(self, lemma: str, tag: str | None, *, force: bool = False) -> str | None:
        index = self._tables.index.get(lemma)
        if index is not None and tag is not None:
            form = self._changed(lemma, index, _FORM[tag])
            if form or not force:
                return form
        return super().inflect(lemma, tag, force=force)

    def forms(self, word: str) -> frozenset[str]:
        if (index := self._tables.index.get(word)) is None:
            return super().forms(word)
        answers = self._answers
        changes = map(answers.changes.__getitem__, answers.families[answers.family_of[index]])
        return frozenset(
            [lead + word[head] + text + word[tail] for lead, head, text, tail in changes]
        )

    def respell(self, text: str, spelling: str) -> str | None:
        if text.isalpha() and text not in self._dialect_words:
            return text
        if (index := self._tables.index.get(text)) is None:
            return super().respell(text, spelling)
        return self._changed(text, index, _SPELLING[spelling])
