"""Words that offend, and words for groups of people."""

from ..base import Slot
from .dictionary import Dictionary
from .tables import OFFENSIVE


class People(Dictionary):
    def offends(self, word: str, lemma: str, slot: Slot) -> bool:
        return bool((self._flags(word) | self._flags(lemma)) & OFFENSIVE)
