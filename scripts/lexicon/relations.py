"""How other words relate to the senses of one word, worked out link by link.

The lexicon's tables are built from this, and its batched joins are tested against it.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

import numpy as np

from spacy_lexsub.lexicon.en.tables import LINKS, PARTS_OF_SPEECH, UNLISTED, Tables, unpack
from spacy_lexsub.lexicon.en.wordnet import CLOSE_TIE, OPPOSED_SHARE, STRENGTH

_MOST_NEIGHBOURS = 50


class WordNet:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.senses = cache(self._senses)
        self.links = cache(self._links)
        self.circle = cache(self._circle)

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

    def around(self, synset: int, pos: str) -> dict[int, str]:
        follow = self.follow
        if pos == "ADV":  # adverbs are related through their adjectives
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

    def opposites(self, synsets: list[int], pos: str) -> tuple[set[int], set[int]]:
        """The synsets opposite to a sense, and more loosely those opposite to its kin."""
        follow = self.follow
        direct = follow(synsets, "antonym")
        if pos == "NOUN":
            return set(direct), set(direct)
        adjectival = follow(synsets, "derived") if pos == "ADV" else synsets
        kin = adjectival + follow(adjectival, "similar", "hypernym")
        if pos != "VERB":
            # Only the head of a cluster has an antonym; its satellites share it.
            satellites = [synset for synset in adjectival if not follow([synset], "antonym")]
            heads = follow(adjectival + follow(satellites, "similar"), "antonym")
            direct += follow(heads, "derived") if pos == "ADV" else heads
            kin += follow(kin, "similar")
            for synset in synsets:
                for word in self.tables.defining[synset]:
                    kin += list(self.senses(word, pos))[:1]
        return set(direct), set(follow(kin, "antonym"))

    def spread(self, opposites: Iterable[int], pos: str) -> set[int]:
        """The synsets that share in the opposition of these."""
        loose = list(opposites)
        if pos == "NOUN":
            return set(self.follow(loose, "hyponym"))
        loose += self.follow(loose, "similar", "hyponym")
        return set(loose + self.follow(loose, "derived"))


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
            for other, relation in wordnet.around(synset, pos).items():
                self._reach[other].append((sense, relation))
            for word in wordnet.tables.defining[synset]:
                self._defining[word].append((sense, "defining"))
        self._synsets = list(senses)

    @cached_property
    def _antonyms(self) -> set[int]:
        return self._wordnet.opposites(self._synsets, self._pos)[0]

    @cached_property
    def _opposed(self) -> set[int]:
        wordnet = self._wordnet
        return wordnet.spread(wordnet.opposites(self._synsets, self._pos)[1], self._pos)

    def neighbours(self) -> list[str]:
        tables = self._wordnet.tables
        closeness: dict[int, float] = defaultdict(float)

        def add(words: list[int], paths: list[tuple[int, str]]) -> None:
            tie = sum(STRENGTH[relation] * self._priors[sense] ** 0.5 for sense, relation in paths)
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
        return opposed > OPPOSED_SHARE and max(ties) < CLOSE_TIE

    def _senses_of(self, lemma: str) -> dict[int, float]:
        word = self._wordnet.tables.index.get(lemma)
        return {} if word is None else self._wordnet.senses(word, self._pos)

    def describe(self, lemma: str) -> np.ndarray:
        """The values of RELATION_SIGNALS for a lemma, then its tie to each sense."""
        word = self._wordnet.tables.index.get(lemma, -1)
        senses = self._wordnet.senses(word, self._pos) if word >= 0 else {}
        ties = [0.0] * len(self._priors)
        routes = [(self._reach[synset], senses[synset]) for synset in self._reach.keys() & senses]
        if word in self._defining:
            routes.append((self._defining[word], 0.5))
        for paths, chance in routes:
            for sense, relation in paths:
                if (tie := STRENGTH[relation] * chance**0.33) > ties[sense]:
                    ties[sense] = tie
        circle = self._wordnet.circle(word, self._pos) if senses else ()
        shared = len(self._circle.intersection(circle))
        overlap = shared and math.sqrt(shared / math.sqrt(len(circle) * len(self._circle)))
        opposed = sum(map(senses.__getitem__, self._opposed.intersection(senses)))
        # Nouns that share only a hypernym, as "hour" and "minute" do, look alike and mean unlike.
        kinds = {relation for paths, _ in routes for _, relation in paths}
        sibling = self._pos == "NOUN" and kinds - {"distant"} == {"sibling"}
        return np.array([overlap, opposed, sibling, *ties], dtype=np.float32)
