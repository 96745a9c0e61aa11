"""Turns the model's, the lexicon's and the user's words into candidates for a target."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial

from ..encoder.pieces import Pieces
from ..lexicon.base import Lexicon, Reading, Slot, clean, skeleton
from ..lexicon.case import recase
from ..types import Target
from .batch import Candidate

_TABLES, _CACHED = 64, 15_000
_VOTERS, _WORDS_BEFORE = 30, 3
# A word that is fine in this share of the target's uses is proposed, whatever a model says.
_OFTEN_FINE = 0.3

# A candidate, the skeletons of its lemma and its text, and its words if it is a phrase.
Keyed = tuple[Candidate, str, str, Sequence[str]]


class Wording:
    def __init__(self, pieces: Pieces, lexicon: Lexicon) -> None:
        self.lexicon, self._pieces = lexicon, pieces
        # A table for each form, so that a word is its own key.
        self._inflected = lru_cache(_TABLES)(
            lambda tag, case: lru_cache(_CACHED)(partial(self._inflect, tag, case))
        )
        self._lemma_as = lru_cache(_TABLES)(
            lambda *form: lru_cache(_CACHED)(partial(lexicon.lemma_as, reading=Reading("", *form)))
        )
        self._forms = lru_cache(5_000)(lambda word: frozenset(map(skeleton, lexicon.forms(word))))

    def slot(self, target: Target, best: Sequence[str]) -> Slot:
        """How the target is meant, with the model's best words for its place as evidence."""
        word = target.text.lower()
        own = self._forms(word)
        others = [other for other in best[:_VOTERS] if other not in own]
        known = Reading((target.lemma or "").lower(), target.pos, target.tag)
        votes = ((other, 1 / (rank + 3)) for rank, other in enumerate(others))
        reading = self.lexicon.read(word, known, target.before[-_WORDS_BEFORE:], votes)
        return Slot(word, reading, target.before, target.after)

    def lemmas(self, slot: Slot, words: Iterable[str]) -> list[str]:
        """The lemmas of those words that can be read as the target is."""
        return list(filter(None, map(self._lemma_as(*slot.reading[1:3]), words)))

    def labelled(self, slot: Slot, n: int) -> list[str]:
        """Up to n lemmas that the lexicon's labels call fine for the target, in some sentence."""
        rates = self.lexicon.swap_rates(slot.reading)
        rated = [word for word, rate in rates.items() if rate >= _OFTEN_FINE]
        return list(dict.fromkeys([*rated, *self.lexicon.ever_fine(slot.reading)]))[:n]

    def agreeing(
        self, target: Target, slot: Slot, lemmas: Iterable[str], taken: Sequence[Candidate] = ()
    ) -> list[Candidate]:
        """The lemmas in the target's inflection, after those already taken."""
        found = map(self._inflected(slot.reading.tag, target.case), lemmas)
        return self._distinct(target, slot, [*map(_keyed, taken), *filter(None, found)])

    def as_proposed(self, target: Target, slot: Slot, words: Iterable[str]) -> list[Candidate]:
        """The paper's filter: words stay in the form that the model gave them."""
        found = (self.plain(target, word) for word in words)
        return self._distinct(target, slot, map(_keyed, filter(self._usable, found)))

    def plain(self, target: Target, word: str) -> Candidate:
        return self._candidate(word, self.lexicon.lemma(word.lower(), target.pos), target.case)

    def given(self, target: Target, slot: Slot, word: str, *, inflect: bool) -> Candidate:
        """A user's word as it is spelt, or its form if it is a lemma to inflect."""
        lexicon, reading, text = self.lexicon, slot.reading, clean(word)
        lemma = text.lower()
        if inflect:
            form = lexicon.inflect(lemma, reading.tag, force=True) or lemma
            # The ending follows the text's spelling, if the user's lemma does.
            if lexicon.respell(lemma, target.spelling) == lemma:
                form = lexicon.respell(form, target.spelling) or form
            text = text if form == lemma else form
        else:
            lemma = lexicon.lemma_as(lemma, reading) or lexicon.lemma(lemma)
        candidate = self._candidate(text, lemma, target.case)
        if not 0 < len(candidate.pieces) <= self._pieces.longest_word:
            raise ValueError(
                f"The candidate {word[:40]!r} has {len(candidate.pieces)} pieces. "
                f"Give words or phrases of 1 to {self._pieces.longest_word}."
            )
        return candidate

    def among(
        self, target: Target, pool: Sequence[Candidate], given: Sequence[Candidate]
    ) -> tuple[list[Candidate], list[tuple[int, Candidate]]]:
        """The pool and the given words that it lacks, and each given word with its place there.

        A word is scored as it would have been proposed, so that its scores agree.
        """
        candidates, places = list(pool), []
        proposed = {candidate.text.lower(): i for i, candidate in enumerate(pool)}
        for word in given:
            text = self.respelt(word.text.lower())
            places.append((proposed.get(text, len(candidates)), word))
            if text not in proposed:
                respelt = self._candidate(text, self.respelt(word.lemma), target.case)
                candidates.append(word if text == word.text.lower() else respelt)
        return candidates, places

    def spell(self, candidate: Candidate, target: Target) -> Candidate:
        """A candidate in the spelling of the target's text."""
        (text, lemma, pieces), lower = candidate, candidate.text.lower()
        respelt = self.lexicon.respell(lower, target.spelling) or lower
        headword = self.lexicon.respell(lemma, target.spelling) or lemma
        if respelt == lower and headword == lemma:
            return candidate
        return Candidate(
            text if respelt == lower else recase(respelt, target.case), headword, pieces
        )

    def _candidate(self, text: str, lemma: str, case: str) -> Candidate:
        text = recase(text, case)
        return Candidate(text, lemma, self._pieces.of_word(text))

    def _usable(self, candidate: Candidate) -> bool:
        pieces = candidate.pieces
        return (
            0 < len(pieces) <= self._pieces.longest_word and self._pieces.unknown_id not in pieces
        )

    def respelt(self, text: str) -> str:
        """Words are scored in one spelling, so that the setting changes only how they look."""
        spellings = self.lexicon.spellings
        return (self.lexicon.respell(text, spellings[0]) or text) if spellings else text

    def _inflect(self, tag: str | None, case: str, lemma: str) -> Keyed | None:
        lemma = self.respelt(lemma)
        if (form := self.lexicon.inflect(lemma, tag)) is None:
            return None
        candidate = self._candidate(lemma if form == lemma else self.respelt(form), lemma, case)
        return _keyed(candidate) if self._usable(candidate) else None

    def _distinct(self, target: Target, slot: Slot, found: Iterable[Keyed]) -> list[Candidate]:
        """One candidate for each lemma, and none that is a form of the target."""
        own = self._forms(slot.word) | self._forms(slot.reading.lemma)
        seen, kept = {*own, skeleton(target.lemma or "")}, []
        for candidate, lemma, text, parts in found:
            # Nor may a phrase merely hold the target, as "lie down" holds "lie".
            if lemma not in seen and text not in seen and own.isdisjoint(parts):
                seen.add(lemma)
                seen.add(text)
                kept.append(candidate)
        return kept


def _keyed(candidate: Candidate) -> Keyed:
    text, lemma, _ = candidate
    parts = () if lemma.isalpha() else lemma.replace("-", " ").split()
    return candidate, skeleton(lemma), skeleton(text), parts
