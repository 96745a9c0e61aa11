"""Whether an English word fits the words around it."""

import re

from ..base import Slot
from . import grammar
from .dictionary import Dictionary


class Frames(Dictionary):
    articles = frozenset(["a", "an"])

    def fits(self, word: str, lemma: str, slot: Slot) -> bool:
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
        first = re.match(r"\W*([A-Z]{2,5})s?\b", text)
        if first and self._level(first[1].lower()) > 50:
            # An abbreviation is said letter by letter, unless it reads as a word ("NASA").
            sayable = len(first[1]) > 3 and re.fullmatch("([^AEIOU]?[AEIOU]+)+[^AEIOU]?", first[1])
            if not sayable:
                text = first[1][0]
        return grammar.indefinite_article(text)
