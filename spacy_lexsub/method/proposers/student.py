"""The instant preset's proposer: a student's best lemmas, inflected to agree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...encoder.student import Opinion, Student
from ...lexicon.base import Slot
from ...types import PARTS_OF_SPEECH, Target
from ..batch import Batch, Candidate
from ..wording import Wording

_POOL_WORDS = 20
# A lemma that the student was taught less often than this gets the lexicon's neighbours too.
_WELL_TAUGHT, _NEIGHBOURS = 5, 12
_LABELLED = 12
_KINDS = {pos: kind for kind, pos in enumerate(PARTS_OF_SPEECH)}


class Evidence(NamedTuple):
    # One for each part of speech in the batch.
    opinions: list[Opinion]
    # For each target: its part of speech, its place in that opinion, and the student's faith in it.
    kinds: np.ndarray
    places: np.ndarray
    faith: np.ndarray


@dataclass(frozen=True)
class StudentProposer:
    student: Student
    wording: Wording

    def propose(self, batch: Batch, n: int) -> Batch:
        wider = 2 * n > _POOL_WORDS
        batch, evidence, best, pools = self._pools(batch, 4 * n if wider else _POOL_WORDS)
        lists = pools
        if wider:
            more = (lemmas[_POOL_WORDS:] for lemmas in best)
            lists = list(map(self.wording.agreeing, batch.targets, batch.slots, more, pools))
        return batch.holding(lists, list(map(len, pools)), evidence)

    def consider(
        self, batch: Batch, given: Sequence[Sequence[str]], inflect: bool
    ) -> tuple[Batch, list[list[tuple[int, Candidate]]]]:
        batch, evidence, _, pools = self._pools(batch, _POOL_WORDS)
        written = (
            [self.wording.given(target, slot, word, inflect=inflect) for word in words]
            for target, slot, words in zip(batch.targets, batch.slots, given)
        )
        lists, places = zip(*map(self.wording.among, batch.targets, pools, written))
        return batch.holding(lists, list(map(len, pools)), evidence), list(places)

    def _pools(
        self, batch: Batch, k: int
    ) -> tuple[Batch, Evidence, list[list[str]], list[list[Candidate]]]:
        """The batch with its slots, and the evidence, each target's k best lemmas and its pool."""
        student, lexicon, targets = self.student, self.wording.lexicon, batch.targets
        states = student.states(batch.sentences(), batch.windows, targets)
        classes, tags = student.grammar(states)
        slots = list(map(self._slot, targets, classes.tolist(), tags.tolist()))
        # It was taught no function word or name. Those get nothing, but `rank` needs some class.
        taught = [slot.reading.pos in _KINDS for slot in slots]
        guesses = classes.argmax(1).tolist()
        kinds = np.array([_KINDS.get(s.reading.pos or "", g) for s, g in zip(slots, guesses)])

        best: list[list[str]] = [[] for _ in targets]
        opinions, places, rare = [], np.zeros_like(kinds), []
        for kind in np.unique(kinds).tolist():
            rows = np.flatnonzero(kinds == kind).tolist()
            own = [self.wording.respelt(slots[row].reading.lemma) for row in rows]
            opinions.append(opinion := student.consider(states[rows], kind, own, k))
            places[rows] = range(len(rows))
            lemma_of = student.lemmas[kind].__getitem__
            for row, found, seen in zip(rows, opinion.best.tolist(), opinion.seen.tolist()):
                if taught[row]:
                    best[row] = list(map(lemma_of, found))
                    rare += [row] * (seen < _WELL_TAUGHT)
        labelled = (self.wording.labelled(slot, _LABELLED) for slot in slots)
        lemmas = [list(dict.fromkeys(b[:_POOL_WORDS] + more)) for b, more in zip(best, labelled)]
        related = lexicon.neighbours([slots[row].reading for row in rare], _NEIGHBOURS)
        for row, words in zip(rare, related):
            lemmas[row] += words
        pools = list(map(self.wording.agreeing, targets, slots, lemmas))
        evidence = Evidence(opinions, kinds, places, classes[np.arange(len(kinds)), kinds])
        return replace(batch, slots=slots), evidence, best, pools

    def _slot(self, target: Target, classes: list[float], tags: list[float]) -> Slot:
        """How the target is meant. The student decides what a tagger and the lexicon leave open."""
        lexicon, slot = self.wording.lexicon, self.wording.slot(target, ())
        if target.pos and target.tag:
            return slot
        # A lexicon that knows word classes gives none to a function word.
        if slot.reading.pos not in _KINDS and (target.pos or lexicon.has_relations):
            return slot
        known = lexicon.readings(slot.word, target.pos and slot.reading.pos)
        options = [each for each in known if each.pos in _KINDS] or [
            lexicon.readings(slot.word, pos)[0] for pos in PARTS_OF_SPEECH
        ]
        options = [each for each in options if each.lemma == target.lemma] or options
        if len(options) == 1:
            return slot
        chance_of = dict(zip(self.student.tags, tags))
        pos = max((each.pos or "" for each in options), key=lambda pos: classes[_KINDS[pos]])
        forms = [each.tag for each in options if each.pos == pos and each.tag in chance_of]
        tag = target.tag or max(forms, key=lambda tag: chance_of[tag or ""], default=None)
        if pos == slot.reading.pos and tag in (None, slot.reading.tag):
            return slot
        return self.wording.slot(replace(target, pos=pos, tag=tag), ())
