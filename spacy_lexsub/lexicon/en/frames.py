"""Whether an English word fits the words around it."""

import re

import numpy as np

from ..base import Slot
from . import grammar
from .demands import Demands, Place
from .usage import KINDS

_INDEX = {kind: i for i, kind in enumerate(KINDS)}


class Frames(Demands):
    articles = frozenset(["a", "an"])

    def fits(self, word: str, lemma: str, slot: Slot) -> bool:
        for test in self._place(slot).tests:
            if not test(word, lemma):
                return False
        return self._phrase_fits(lemma, slot)

    def frame_signals(self, word: str, lemma: str, slot: Slot) -> tuple[float, ...]:
        place, corpus = self._place(slot), self._corpus
        if slot.reading.pos not in corpus.of:
            return super().frame_signals(word, lemma, slot)
        own_odds, own_roots = self._profile(slot.word, slot.reading.lemma, place)
        odds, roots = self._profile(word, lemma, place)
        following, preceding = _INDEX[f"+{place.following}"], _INDEX[f"-{place.preceding}"]
        # The article as it would be repaired: else "an" would favour words that begin with a vowel.
        before = [self.article(word) if w in self.articles else w for w in slot.before[-1:]]
        beside = [corpus.has_pair(other, lemma) for other in before]
        beside += [corpus.has_pair(lemma, other) for other in slot.after[:1]]
        return (
            odds.item(following) - own_odds.item(following),
            odds.item(preceding) - own_odds.item(preceding),
            float(roots.dot(own_roots)),
            float(sum(beside)),
            float(not self.fits(word, lemma, slot)),
        )

    def _profile(self, word: str, lemma: str, place: Place) -> tuple[np.ndarray, np.ndarray]:
        if place.passive:
            return self._corpus.of["ADJ"].profile(word)
        return self._corpus.of[place.slot.reading.pos or ""].profile(lemma)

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
