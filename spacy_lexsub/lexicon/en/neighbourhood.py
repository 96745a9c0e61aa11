"""What the words around a target are, judged without tags."""

from collections.abc import Sequence
from functools import lru_cache

from . import grammar
from .dictionary import Dictionary
from .tables import PARTS_OF_SPEECH

_CACHED_WORDS = 30_000


class Neighbourhood(Dictionary):
    def __init__(self) -> None:
        super().__init__()
        self._shares = lru_cache(_CACHED_WORDS)(self._weigh_classes)

    def _weigh_classes(self, word: str) -> dict[str, float]:
        """The share of a word's uses in each part of speech and under each tag."""
        shares: dict[str, float] = {}
        readings = () if word in grammar.FUNCTION_WORDS else self.readings(word)
        total = sum(reading.weight for reading in readings)
        for _, pos, tag, weight in readings:
            for key in (pos or "", tag or ""):
                shares[key] = shares.get(key, 0) + weight / total
        return shares

    def _share(self, word: str, pos_or_tag: str) -> float:
        return self._shares(word).get(pos_or_tag, 0.0)

    def _class_of(self, word: str) -> str | None:
        """The likeliest part of speech; None for a function word, a mark or an unknown word."""
        shares = self._shares(word)
        return max(PARTS_OF_SPEECH, key=lambda pos: shares.get(pos, 0)) if shares else None

    def _is_adverb(self, word: str) -> bool:
        return word in grammar.LIGHT_ADVERBS or self._share(word, "ADV") > 0.6

    def _nouns_opening(self, words: Sequence[str]) -> list[str]:
        """The nouns of the phrase that some words open with, after any adjectives."""
        nouns: list[str] = []
        for word in words:
            if self._share(word, "NOUN") > (0.5 if nouns else 0.15) and (
                nouns or self._share(word, "ADJ") < 0.5
            ):
                nouns.append(word)
            elif nouns or not (word == "-" or self._modifies(word)):
                break
        return nouns

    def _modifies(self, word: str) -> bool:
        return any(self._share(word, kind) > 0.2 for kind in ("ADJ", "VBN", "VBG"))
