"""Which English words stand alone, and which belong to a name, term or idiom."""

from ..base import skeleton
from . import grammar
from .dictionary import Dictionary


class Expressions(Dictionary):
    def is_content(self, word: str, *, pos: str | None, is_stop: bool, opens: bool) -> bool:
        lower = word.lower()
        if pos is not None:
            return pos != "ADV" or lower not in grammar.FUNCTION_WORDS
        # spaCy's stop list will not do: it holds "keep", "empty" and "serious".
        if lower in grammar.FUNCTION_WORDS or len(word) < 2:
            return False
        if word.islower():
            return True
        return (opens or word.isupper()) and self._level(skeleton(word)) <= 50
