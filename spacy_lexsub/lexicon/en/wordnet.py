"""How other words relate to the senses of one word, in a wordnet."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from .tables import LINKS, PARTS_OF_SPEECH, UNLISTED, Tables, unpack

# How strongly each relation ties a word to a sense.
_STRENGTH = {
    "synonym": 1.0,
    "similar": 0.6,
    "hypernym": 0.6,
    "hyponym": 0.25,
    "sibling": 0.12,
    "distant": 0.15,
    "defining": 0.5,
}
RELATION_SIGNALS = ("shared_neighbours", "opposed", "sibling")
# A word counts as an opposite if this share of its uses is loosely opposed, and no tie is close.
_OPPOSED_SHARE, _CLOSE_TIE = 0.1, 0.15
_MOST_NEIGHBOURS = 50
_MOST_CACHED_PAIRS = 400


class WordNet:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.senses = lru_cache(30_000)(self._senses)
        self.links = lru_cache(20_000)(self._links)
        self.circle = lru_cache(30_000)(self._circle)

    def _senses(self, word: int, pos: str) -> dict[int, float]:
        """The word's synsets, each with the chance that it is the one meant."""
        wanted = PARTS_OF_SPEECH.index(pos)
        weights: dict[int, float] = {}
        for packed, count in zip(self.tables.senses[word], self.tables.counts[word]):
            synset, found = unpack(packed)
            if found == wanted:
                weights[synset] = count + 2 / (len(weights) + 2)
        total = sum(weights.values())
        return {synset: weight / total for synset, weight in weights.items()}

    def _links(self, synset: int) -> dict[str, list[int]]:
        links: dict[str, list[int]] = {}
        for other, kind in map(unpack, self.tables.links[synset]):
            links.setdefault(LINKS[kind], []).append(other)
        return links

    def follow(self, synsets: Iterable[int], *kinds: str) -> list[int]:
        return [o for synset in synsets for kind in kinds for o in self.links(synset).get(kind, ())]

    def _circle(self, word: int, pos: str) -> tuple[int, ...]:
        """The words closest to a word in any of its senses."""
        synsets = list(self.senses(word, pos))
        close = {other for synset in synsets for other in self.tables.defining[synset]}
        synsets += self.follow(synsets, "similar", "hypernym")
        return tuple(close.union(*(self.tables.members[synset] for synset in synsets)))


class Relations:
    """The neighbourhood of one lemma in one part of speech."""

    def __init__(self, wordnet: WordNet, lemma: str, pos: str) -> None:
        self._wordnet, self._lemma, self._pos = wordnet, lemma, pos
        self._word = wordnet.tables.index.get(lemma, -1)
        senses = wordnet.senses(self._word, pos) if self._word >= 0 else {}
        self._priors = list(senses.values())
        self.priors = np.array(self._priors, dtype=np.float32)
        self._circle = frozenset(wordnet.circle(self._word, pos) if senses else ())
        # The (sense, relation) pairs by which each synset, and each defining word, is reached.
        self._reach: dict[int, list[tuple[int, str]]] = defaultdict(list)
        self._defining: dict[int, list[tuple[int, str]]] = defaultdict(list)
        for sense, synset in enumerate(senses):
            for other, relation in self._around(synset).items():
                self._reach[other].append((sense, relation))
            for word in wordnet.tables.defining[synset]:
                self._defining[word].append((sense, "defining"))
        self._antonyms, self._opposed = self._opposites(list(senses))
        self._pairs: dict[str, np.ndarray] = {}
        self.neighbours = self._closest()

    def _around(self, synset: int) -> dict[int, str]:
        follow = self._wordnet.follow
        if self._pos == "ADV":  # adverbs are related through their adjectives
            adjectives = follow([synset], "derived")
            near = follow(adjectives, "similar")
            found = {
                "distant": follow(follow(near, "similar"), "derived"),
                "sibling": follow(near, "derived"),
                "similar": follow(adjectives, "derived"),
            }
        else:
            similar, hypernyms = follow([synset], "similar"), follow([synset], "hypernym")
            found = {
                "sibling": follow(hypernyms, "hyponym") + follow(similar, "similar"),
                "distant": follow(hypernyms, "hypernym") + follow(similar, "hypernym"),
                "hyponym": follow([synset], "hyponym"),
                "hypernym": hypernyms,
                "similar": similar,
            }
        found["synonym"] = [synset]
        return {other: relation for relation, others in found.items() for other in others}

    def _opposites(self, synsets: list[int]) -> tuple[set[int], set[int]]:
        """The synsets opposite to a sense, and more loosely those opposite to its kin."""
        wordnet, follow = self._wordnet, self._wordnet.follow
        direct = follow(synsets, "antonym")
        if self._pos == "NOUN":
            return set(direct), set(follow(direct, "hyponym"))
        adjectival = follow(synsets, "derived") if self._pos == "ADV" else synsets
        kin = adjectival + follow(adjectival, "similar", "hypernym")
        if self._pos != "VERB":
            # Only the head of a cluster has an antonym; its satellites share it.
            satellites = [synset for synset in adjectival if not follow([synset], "antonym")]
            heads = follow(adjectival + follow(satellites, "similar"), "antonym")
            direct += follow(heads, "derived") if self._pos == "ADV" else heads
            kin += follow(kin, "similar")
            for word in self._defining:
                kin += list(wordnet.senses(word, self._pos))[:1]
        loose = follow(kin, "antonym")
        loose += follow(loose, "similar", "hyponym")
        return set(direct), set(loose + follow(loose, "derived"))

    def _closest(self) -> list[str]:
        tables = self._wordnet.tables
        closeness: dict[int, float] = defaultdict(float)

        def add(words: list[int], paths: list[tuple[int, str]]) -> None:
            tie = sum(_STRENGTH[relation] * self._priors[sense] ** 0.5 for sense, relation in paths)
            for word in words:
                closeness[word] += tie

        for synset, paths in self._reach.items():
            if self._pos in ("ADJ", "ADV") or any(relation != "sibling" for _, relation in paths):
                add(tables.members[synset], paths)
        for word, paths in self._defining.items():
            add([word], paths)
        closeness.pop(self._word, None)
        # A rare word needs a closer tie; a phrase has no level of its own.
        order = sorted(
            closeness,
            key=lambda w: -closeness[w] / (20 + min(tables.levels[w], UNLISTED - 25)) ** 2,
        )
        return [tables.words[word] for word in order[:_MOST_NEIGHBOURS]]

    def is_direct_antonym(self, lemma: str) -> bool:
        """Whether WordNet opposes one of its senses to one of ours, or to that one's cluster."""
        return not self._antonyms.isdisjoint(self._senses_of(lemma))

    def is_antonym(self, lemma: str) -> bool:
        if self.is_direct_antonym(lemma):
            # "Dust" is its own opposite; a word that is a synonym too stays.
            return self._senses_of(lemma).keys().isdisjoint(self._senses_of(self._lemma))
        _, opposed, _, *ties = self.describe(lemma).tolist()
        return opposed > _OPPOSED_SHARE and max(ties) < _CLOSE_TIE

    def _senses_of(self, lemma: str) -> dict[int, float]:
        word = self._wordnet.tables.index.get(lemma)
        return {} if word is None else self._wordnet.senses(word, self._pos)

    def describe(self, lemma: str) -> np.ndarray:
        """The values of RELATION_SIGNALS for a lemma, then its tie to each sense."""
        if (known := self._pairs.get(lemma)) is not None:
            return known
        word = self._wordnet.tables.index.get(lemma, -1)
        senses = self._wordnet.senses(word, self._pos) if word >= 0 else {}
        ties = [0.0] * len(self._priors)
        routes = [(self._reach[synset], senses[synset]) for synset in self._reach.keys() & senses]
        if word in self._defining:
            routes.append((self._defining[word], 0.5))
        for paths, chance in routes:
            for sense, relation in paths:
                if (tie := _STRENGTH[relation] * chance**0.33) > ties[sense]:
                    ties[sense] = tie
        circle = self._wordnet.circle(word, self._pos) if senses else ()
        shared = len(self._circle.intersection(circle))
        overlap = shared and math.sqrt(shared / math.sqrt(len(circle) * len(self._circle)))
        opposed = sum(map(senses.__getitem__, self._opposed.intersection(senses)))
        # Nouns that share only a hypernym, as "hour" and "minute" do, look alike and mean unlike.
        kinds = {relation for paths, _ in routes for _, relation in paths}
        sibling = self._pos == "NOUN" and kinds - {"distant"} == {"sibling"}
        values = np.array([overlap, opposed, sibling, *ties], dtype=np.float32)
        if len(self._pairs) < _MOST_CACHED_PAIRS:
            self._pairs[lemma] = values
        return values
