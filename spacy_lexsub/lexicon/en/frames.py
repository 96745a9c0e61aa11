"""Whether an English word fits the words around it."""

import re
from collections.abc import Sequence

import numpy as np

from ..base import FRAME_SIGNALS, Pairs, Slot
from . import grammar
from .demands import Demands, Place
from .usage import KINDS

_INDEX = {kind: i for i, kind in enumerate(KINDS)}


class Frames(Demands):
    articles = frozenset(["a", "an"])

    def fits(self, word: str, lemma: str, slot: Slot) -> bool:
        return self._fits(word, lemma, self._place(slot))

    def _fits(self, word: str, lemma: str, place: Place) -> bool:
        for test in place.tests:
            if not test(word, lemma):
                return False
        plain = place.slot.reading.pos != "VERB" and " " not in lemma
        return plain or self._phrase_fits(lemma, place.slot)

    def frame_signals(
        self, pairs: Pairs, words: Sequence[str], slots: Sequence[Slot]
    ) -> np.ndarray:
        places, owners = list(map(self._place, slots)), pairs.owners
        forms, lemmas = np.array(words, object), np.array(pairs.lemmas, object)
        # Running text counts a passive by its participle, among the adjectives.
        classes = np.array(["ADJ" if p.passive else p.slot.reading.pos or "" for p in places])
        own = [p.slot.word if p.passive else p.slot.reading.lemma for p in places]
        counted = np.where(np.array([p.passive for p in places])[owners], forms, lemmas)
        kinds = np.array([(_INDEX[f"+{p.following}"], _INDEX[f"-{p.preceding}"]) for p in places])
        signals = np.zeros((len(words), len(FRAME_SIGNALS)))
        for pos, usage in self._corpus.of.items():
            if len(at := np.flatnonzero((classes == pos)[owners])):
                new, old = usage.rows(counted[at].tolist()), usage.rows(own)[owners[at]]
                signals[at, :3] = usage.compare(new, old, kinds[owners[at]])
        signals[:, 3] = self._seen_beside(forms, lemmas, owners, slots)
        fitting = map(self._fits, words, pairs.lemmas, map(places.__getitem__, owners.tolist()))
        signals[:, 4] = ~np.fromiter(fitting, bool, len(words))
        return signals * np.array([pos in self._corpus.of for pos in classes])[owners, None]

    def _seen_beside(
        self, forms: np.ndarray, lemmas: np.ndarray, owners: np.ndarray, slots: Sequence[Slot]
    ) -> np.ndarray:
        """With how many of its two neighbours each lemma was seen."""
        left = np.array([f"{s.before[-1]} " if s.before else "" for s in slots], object)[owners]
        right = np.array([f" {s.after[0]}" if s.after else "" for s in slots], object)[owners]
        # The article as it would be repaired: else "an" would favour words with a first vowel.
        repaired = np.array([not self.articles.isdisjoint(s.before[-1:]) for s in slots])[owners]
        left[repaired] = [f"{self.article(word)} " for word in forms[repaired]]
        seen = self._corpus.has_pairs
        return seen(left + lemmas) * left.astype(bool) + seen(lemmas + right) * right.astype(bool)

    def _phrase_fits(self, lemma: str, slot: Slot) -> bool:
        _, reading, before, after = slot
        if " " in lemma:
            first, *_, last = lemma.split()
            if first in before[-1:] or last in after[:1]:
                return False
        if reading.pos != "VERB":
            return True
        head, _, tail = lemma.partition(" ")
        if head == "be" and reading.tag == "VB":  # else it would have to be "am" or "are"
            return any(word == "to" or word in grammar.MODALS for word in before[-2:])
        if " " in reading.lemma:
            return lemma not in reading.lemma.split()  # "give" is no substitute for "give up"
        if not after:
            return True
        pronoun = after[0] in grammar.OBJECT_PRONOUNS
        if pronoun and tail in grammar.PARTICLES:
            return False  # "pick up it"
        particle = after[1] if pronoun and len(after) > 1 else after[0]
        if particle in grammar.PARTICLES and self._uses(f"{reading.lemma} {particle}"):
            # The particle stays in the sentence, so the new verb must take it too.
            return bool(self._uses(f"{lemma} {particle}"))
        return True

    def article(self, text: str) -> str:
        found = re.match(r"\W*([A-Za-z]+)", text)
        spelt = found is not None and self._is_spelt_out(found[1])
        return grammar.indefinite_article(found[1][0] if found and spelt else text)

    def _is_spelt_out(self, word: str) -> bool:
        """Whether an abbreviation is said letter by letter, as "FBI" is and "NASA" is not."""
        listed = self._valency.listed
        if not re.search("[aeiouy]", word.lower()):
            return word.lower() not in listed("articles", "shortenings")
        if re.match("[a-z][A-Z]", word):  # "mRNA"
            return True
        capitals = re.fullmatch("([A-Z]{2,5})s?", word)
        if capitals is None or capitals[1] in listed("articles", "initialisms"):
            return capitals is not None
        letters = capitals[1]
        sayable = len(letters) > 3 and re.fullmatch("([^AEIOU]?[AEIOU]+)+[^AEIOU]?", letters)
        return self._level(letters.lower()) > 50 and not sayable
