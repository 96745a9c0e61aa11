"""How candidates relate to the senses of their targets, for a whole batch at once.

An entry is a word in one part of speech; -1 is the entry of whatever WordNet lacks.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ..base import RELATION_SIGNALS, Pairs, Reading, Related
from .arrays import Cells, Table, among, join, keys, ranges
from .tables import LABEL, LABEL_BITS, PARTS_OF_SPEECH, Tables

# How strongly each relation ties a word to a sense.
STRENGTH = {
    "synonym": 1.0,
    "similar": 0.6,
    "hypernym": 0.6,
    "hyponym": 0.25,
    "sibling": 0.12,
    "distant": 0.15,
    "defining": 0.5,
}
RELATIONS = tuple(STRENGTH)
# A word counts as an opposite if this share of its uses is loosely opposed, and no tie is close.
OPPOSED_SHARE, CLOSE_TIE = 0.1, 0.15

_STRENGTHS = np.array(list(STRENGTH.values()))
_SIBLING, _DISTANT = RELATIONS.index("sibling"), RELATIONS.index("distant")
_CLASSES = {pos: number for number, pos in enumerate(PARTS_OF_SPEECH)}
NO_CLASS = len(PARTS_OF_SPEECH)


class Batch(NamedTuple):
    """Pairs as numbers. An unknown word is -1."""

    targets: np.ndarray
    classes: np.ndarray  # each target's place in PARTS_OF_SPEECH, or NO_CLASS
    owners: np.ndarray
    words: np.ndarray

    def only(self, pairs: np.ndarray) -> "Batch":
        used, owners = np.unique(self.owners[pairs], return_inverse=True)
        return Batch(self.targets[used], self.classes[used], owners, self.words[pairs])


class _Senses(NamedTuple):
    """The senses of some entries, end to end."""

    rows: np.ndarray
    synsets: np.ndarray
    places: np.ndarray  # in the lexicon's list of all senses


class _Sides(NamedTuple):
    """The entries and senses on both sides of a batch."""

    target_entries: np.ndarray
    entries: np.ndarray
    targets: _Senses
    candidates: _Senses
    keys: np.ndarray  # of (owner, synset), for each sense of a candidate


class WordNet:
    def __init__(self, tables: Tables) -> None:
        self._tables, archive = tables, tables.archive
        packed, width = tables.senses.values, NO_CLASS + 1
        slots = np.arange(len(tables.words)).repeat(tables.senses.lengths[:-1]) * width
        slots += packed & LABEL
        starts = np.flatnonzero(np.diff(slots, prepend=-1))
        # Entries are numbered by their first sense, which puts like rows together to be compressed.
        order = (packed[starts].astype(np.int64) << 32 | starts).argsort()
        starts, lengths = starts[order], np.diff(starts, append=len(slots))[order]
        self._entries = np.full((len(tables.words) + 1, width), -1, np.int32)
        self._entries.flat[slots[starts]] = np.arange(len(starts))
        entries, senses = ranges(starts, lengths)
        # By entry.
        self._senses = Table(lengths.astype(np.int32), packed[senses] >> LABEL_BITS)
        self._neighbours = archive.table("neighbours")
        self._circles = archive.table("circles")  # the words closest to any of its senses
        # By sense.
        self._ranks = senses - starts[entries]
        weights = tables.counts.values[senses] + 2 / (self._ranks + 2)
        self._chances = weights / np.bincount(entries, weights)[entries]
        # By synset. Most siblings are left out of `around`, and found as its parents' children.
        self._around = archive.table("around")  # (synset, relation)
        self._parents, self._children = archive.table("parents"), archive.table("children")
        self._antonyms = archive.table("antonyms")
        self._opposites = archive.table("opposites")  # the antonyms of its kin
        self._spread = archive.table("spread")  # what shares in an opposition to it
        self.batch = lru_cache(1)(self._batch)

    def _batch(self, pairs: Pairs) -> Batch:
        owners = np.asarray(pairs.owners, np.int64)
        return Batch(*self._targets(pairs.readings), owners, self._tables.find(pairs.lemmas))

    def _targets(self, readings: Sequence[Reading]) -> tuple[np.ndarray, np.ndarray]:
        classes = [_CLASSES.get(reading.pos or "", NO_CLASS) for reading in readings]
        return self._tables.find([each.lemma for each in readings]), np.array(classes, np.int64)

    def entries(self, words: np.ndarray, classes: np.ndarray) -> np.ndarray:
        return self._entries[words, classes]

    def neighbours(self, readings: Sequence[Reading], n: int | None = None) -> list[list[str]]:
        entries, word = self.entries(*self._targets(readings)), self._tables.words.__getitem__
        return [
            list(map(word, self._neighbours[entry][:n])) if entry >= 0 else []
            for entry in entries.tolist()
        ]

    def _senses_of(self, entries: np.ndarray) -> _Senses:
        rows, places = self._senses.places(entries)
        return _Senses(rows, self._senses.values.take(places), places)

    def _sides(self, batch: Batch) -> _Sides:
        target_entries = self.entries(batch.targets, batch.classes)
        entries = self.entries(batch.words, batch.classes.take(batch.owners))
        candidates = self._senses_of(entries)
        wanted = keys(batch.owners.take(candidates.rows), candidates.synsets)
        return _Sides(target_entries, entries, self._senses_of(target_entries), candidates, wanted)

    def relate(self, batch: Batch) -> Related:
        sides = self._sides(batch)
        ties, siblings = self._ties(batch, sides)
        places = sides.targets.places
        priors = np.zeros((len(batch.targets), ties.shape[1]), np.float32)
        priors[sides.targets.rows, self._ranks.take(places)] = self._chances.take(places)
        signals = np.empty((len(batch.words), len(RELATION_SIGNALS)), np.float32)
        signals[:, 0] = self._overlap(batch, sides)
        signals[:, 1] = self._opposed(sides)
        signals[:, 2] = siblings
        return Related(signals, ties, priors)

    def _ties(self, batch: Batch, sides: _Sides) -> tuple[np.ndarray, np.ndarray]:
        """Each candidate's tie to each sense, and whether it is a noun's mere sibling."""
        targets, candidates = sides.targets, sides.candidates
        ranks = self._ranks.take(targets.places)
        ties = np.zeros((len(batch.words), 1 + ranks.max(initial=0)), np.float32)
        near = self._around.gather(targets.synsets)
        siblings = self._children.follow(self._parents.gather(targets.synsets))
        senses = np.concatenate([near.rows, siblings.rows])
        synsets = np.concatenate([near.values >> LABEL_BITS, siblings.values])
        relations = np.concatenate([near.values & LABEL, np.full(len(siblings.rows), _SIBLING)])
        found, paths = join(sides.keys, keys(targets.rows.take(senses), synsets))
        pairs, relations = candidates.rows.take(found), relations.take(paths)
        strengths = _STRENGTHS.take(relations)
        strengths *= self._chances.take(candidates.places.take(found)) ** 0.33
        cells = pairs * ties.shape[1] + ranks.take(senses.take(paths))
        np.maximum.at(ties.reshape(-1), cells, strengths.astype(np.float32))

        senses, words = self._tables.defining.gather(targets.synsets)
        wanted = keys(batch.owners, batch.words)
        defining, paths = join(wanted, keys(targets.rows.take(senses), words))
        tied = defining, ranks.take(senses.take(paths))
        ties[tied] = np.maximum(ties[tied], STRENGTH["defining"] * 0.5**0.33)

        # Nouns that share only a hypernym, as "hour" and "minute" do, look alike and mean unlike.
        mere = np.zeros(len(batch.words), bool)
        mere[pairs[relations == _SIBLING]] = True
        mere[pairs[(relations != _SIBLING) & (relations != _DISTANT)]] = False
        mere[defining] = False
        return ties, mere & (batch.classes == _CLASSES["NOUN"]).take(batch.owners)

    def _overlap(self, batch: Batch, sides: _Sides) -> np.ndarray:
        circles = self._circles
        own = keys(*circles.gather(sides.target_entries))
        sizes = circles.lengths.take(sides.entries)
        wanted = keys(batch.owners, np.array(0)).repeat(sizes)
        wanted += circles.values_of(sides.entries)
        shared = np.diff(among(wanted, own).searchsorted(sizes.cumsum()), prepend=0)
        sizes = sizes * circles.lengths.take(sides.target_entries).take(batch.owners)
        return np.sqrt(shared / np.sqrt(np.maximum(sizes, 1)))

    def _opposed(self, sides: _Sides) -> np.ndarray:
        """The share of each candidate's uses that is loosely opposed to its target."""
        opposed = self._spread.follow(self._opposites.follow(Cells(*sides.targets[:2])))
        found = among(sides.keys, keys(*opposed))
        chances = self._chances.take(sides.candidates.places.take(found))
        return np.bincount(sides.candidates.rows.take(found), chances, len(sides.entries))

    def _has_sense_in(self, sides: _Sides, synsets: Cells) -> np.ndarray:
        """Whether each candidate has a sense among the synsets of its target's row."""
        found = np.zeros(len(sides.entries), bool)
        found[sides.candidates.rows.take(among(sides.keys, keys(*synsets)))] = True
        return found

    def antonyms(self, batch: Batch) -> np.ndarray:
        sides = self._sides(batch)
        own = Cells(*sides.targets[:2])
        direct = self._has_sense_in(sides, self._antonyms.follow(own))
        # "Dust" is its own opposite; a word that is a synonym too stays.
        found = direct & ~self._has_sense_in(sides, own) if direct.any() else direct
        opposed = self._opposed(sides).astype(np.float32).astype(float) > OPPOSED_SHARE
        if len(doubtful := np.flatnonzero(opposed & ~direct)):
            few = batch.only(doubtful)
            found[doubtful] = self._ties(few, self._sides(few))[0].max(1).astype(float) < CLOSE_TIE
        return found

    @cached_property
    def _kinds(self) -> tuple[np.ndarray, Table]:
        """By entry: its kind of thing or 0, and if it has one, the synsets at or above its own."""
        archive = self._tables.archive
        return np.append(archive["kinds"], np.uint8(0)), archive.table("lineages")

    def rivals(self, batch: Batch) -> np.ndarray:
        """Whether the two are different units, animals, organs or the like."""
        kinds, lineages = self._kinds
        targets = self.entries(batch.targets, batch.classes).take(batch.owners)
        entries = self.entries(batch.words, batch.classes.take(batch.owners))
        kind = kinds.take(targets)
        found = (kind > 0) & (kind == kinds.take(entries))
        if len(pairs := np.flatnonzero(found)):
            # A poodle is a dog, so neither is the other's rival.
            lower = np.concatenate([targets[pairs], entries[pairs]])
            upper = self._senses.gather(np.concatenate([entries[pairs], targets[pairs]]))
            above = upper.rows[among(keys(*upper), keys(*lineages.gather(lower)))]
            found[pairs[above % len(pairs)]] = False
        return found
