"""Which English words stand alone, and which belong to a name, term or idiom."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache

from ..base import Word, skeleton
from . import grammar
from .binding import EnglishPhrasing, Weights, read_weights
from .dictionary import Dictionary
from .matching import Facts, slots_of
from .phrasebook import Phrasebook

_COMMON = 50  # the rarest level of word that a capital does not make a name of
_MINOR_WORDS = (
    grammar.PREPOSITIONS | grammar.PARTICLES | frozenset("a an the and or but nor yet vs v".split())
)
_FINITE_AUXILIARIES = (grammar.BE | grammar.HAVE | grammar.MODALS | {"does", "did"}) - {"be"}
_POSSESSIVE = re.compile(r"(['’])([sS])?(?![^\W_])")
# After these, "'s" is short for "is", "has" or "us".
_CONTRACTING = grammar.FUNCTION_WORDS | {"let"}


class Expressions(Dictionary):
    capitalises_names = True

    @cached_property
    def _phrasebook(self) -> Phrasebook:
        return Phrasebook()

    @cached_property
    def _binding_weights(self) -> dict[str, Weights]:
        return read_weights()

    @cached_property
    def _facts_of(self) -> Callable[[str], Facts]:
        return lru_cache(30_000)(self._find_facts)

    def _find_facts(self, word: str) -> Facts:
        readings = self.readings(word)
        keys = {(key, "") for key in (word, *slots_of(word))}
        keys |= {
            (r.lemma, r.pos) for r in readings if r.pos in ("NOUN", "VERB") and r.lemma != word
        }
        if word in grammar.FUNCTION_WORDS or not readings:
            return Facts(tuple(sorted(keys)), 0.0, 0.0, 0.0, word in _FINITE_AUXILIARIES, word)
        total = sum(reading.weight for reading in readings)
        noun, verb, adjective = (
            sum(reading.weight for reading in readings if reading.pos == pos) / total
            for pos in ("NOUN", "VERB", "ADJ")
        )
        finite = sum(r.weight for r in readings if r.tag in ("VBD", "VBZ")) > total / 4
        lemma = next((r.lemma for r in readings if r.tag == "NNS" and r.lemma != word), word)
        return Facts(tuple(sorted(keys)), noun, verb, adjective, finite, lemma)

    def phrasing(self, words: Sequence[Word]) -> EnglishPhrasing:
        return EnglishPhrasing(
            words,
            self._phrasebook,
            self._facts_of,
            lambda lemma, pos: bool(self._uses(lemma, pos)),
            self._binding_weights,
        )

    def is_content(
        self, word: str, *, pos: str | None, is_stop: bool, is_number: bool, opens: bool
    ) -> bool:
        lower = word.lower()
        if is_number and lower != "first":  # which also means "earliest"
            return False
        if pos is not None:
            return pos != "ADV" or lower not in grammar.FUNCTION_WORDS or lower in grammar.ADVERBS
        # spaCy's stop list will not do: it holds "keep", "empty" and "serious".
        if lower in grammar.FUNCTION_WORDS or len(word) < 2:
            return False
        return word.islower() or ((opens or word.isupper()) and self._is_common(word))

    def is_everyday(self, word: str) -> bool:
        return (
            word not in grammar.FUNCTION_WORDS
            and self._is_common(word)
            and not self.is_name(word, (), opens=False)
        )

    def _is_common(self, word: str) -> bool:
        parts = word.lower().split("-")
        return self._level(skeleton(word)) <= _COMMON or (
            len(parts) > 1 and all(self._level(part) <= _COMMON for part in parts)
        )

    def is_name(self, word: str, following: Sequence[str], *, opens: bool) -> bool:
        book, lower = self._phrasebook, word.lower()
        if lower in book.names:
            return True
        if lower not in book.given_names or word.isupper():
            return False
        if not opens or not following:
            return not opens
        # "Mark said" and "Mark Twain", but not "Mark the date".
        nearest = following[0]
        if nearest[0] in "'’," or nearest == "and" or (nearest.istitle() and nearest != "I"):
            return True
        words = [each.lower().rstrip(".,;!?") for each in following]
        adverb = [reading.pos for reading in self.readings(words[0])[:1]] == ["ADV"]
        verb = words[-1] if adverb else words[0]
        return verb.endswith(("n't", "n’t")) or self._facts_of(verb).finite

    def is_headline(self, words: Iterable[str], *, has_stop: bool) -> bool:
        major = []
        for word in words:
            if word[0].isalpha() and word.lower() not in _MINOR_WORDS:
                if word.islower():
                    return False
                major.append(word)
        if len(major) < 2:
            return False
        # "Meet General Motors." is a sentence with a name in it.
        has_verb = any(self._facts_of(word.lower()).finite for word in major[1:-1])
        if has_stop and len(major) < 4 and not has_verb:
            return False
        names = self._phrasebook.names
        return 2 * sum(self._is_common(w) and w.lower() not in names for w in major) >= len(major)

    def is_always_capital(self, word: str) -> bool:
        return word == "I"

    def possessive(self, old: str, new: str, after: str, before: str) -> tuple[str, str] | None:
        found = _POSSESSIVE.match(after)
        if found is None or old.lower() in _CONTRACTING or new.lower() in _CONTRACTING:
            return None
        apostrophe, s = found.groups()
        if not s and (old[-1] not in "sS" or _is_quoting(before, after[1:])):
            return None
        last = re.split("[ -]", new.lower())[-1]
        readings = self.readings(last, "NOUN")
        plural = last.endswith("s") and readings[0].tag == "NNS"
        if plural:
            return found[0], apostrophe
        if not s and last.endswith("s") and self.readings(old.lower(), "NOUN")[0].tag != "NNS":
            return found[0], found[0]  # the writer's own style, as in "the boss' desk"
        return found[0], apostrophe + (s or ("S" if old.isupper() else "s"))


def _is_quoting(before: str, rest: str) -> bool:
    """Whether an apostrophe after an "s" closes a quotation, as in "the 'big kids' left"."""
    marks = re.findall(r"(?<![^\s(\[\"“])(['‘])(?=[^\W\d])|(?<=[^\s(\[sS])['’](?!\w)", before)
    if not marks or not marks[-1]:
        return False
    # A later mark may close it: "'The kids' toys are here,' she said."
    later = re.search(r"(?<=\s)(['‘])(?=\w)|(?<=\S)['’](?!\w)", rest.partition("\n")[0])
    return later is None or bool(later[1])
