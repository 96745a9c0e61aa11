"""Whether an English word fits the words around it."""

import re
from collections.abc import Sequence
from itertools import repeat

import numpy as np

from ..base import FRAME_SIGNALS, Slot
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

    def frame_signals(self, words: Sequence[str], lemmas: Sequence[str], slot: Slot) -> np.ndarray:
        place, corpus, pos = self._place(slot), self._corpus, slot.reading.pos
        if pos not in corpus.of or not words:
            return super().frame_signals(words, lemmas, slot)
        # The target's own profile comes first.
        logs, roots = (
            corpus.of["ADJ"].profiles([slot.word, *words])
            if place.passive
            else corpus.of[pos].profiles([slot.reading.lemma, *lemmas])
        )
        pairs = []
        for other in slot.before[-1:]:
            # The article as it would be repaired: else "an" would favour words with a first vowel.
            firsts = map(self.article, words) if other in self.articles else repeat(other)
            pairs += [f"{first} {lemma}" for first, lemma in zip(firsts, lemmas)]
        for other in slot.after[:1]:
            pairs += [f"{lemma} {other}" for lemma in lemmas]
        signals = np.empty((len(words), len(FRAME_SIGNALS)))
        for column, kind in enumerate((f"+{place.following}", f"-{place.preceding}")):
            signals[:, column] = logs[1:, _INDEX[kind]] - logs[0, _INDEX[kind]]
        signals[:, 2] = np.vecdot(roots[1:], roots[0])
        signals[:, 3] = corpus.has_pairs(pairs).reshape(-1, len(words)).sum(0)
        signals[:, 4] = [not self._fits(word, lemma, place) for word, lemma in zip(words, lemmas)]
        return signals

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
