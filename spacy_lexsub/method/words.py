"""From the vocabulary, the lexicon or the user to candidates, and on to the words offered."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

import numpy as np
import torch

from ..encoder.encoder import Encoder
from ..encoder.pieces import script_of
from ..lexicon.base import Lexicon, Pairs, Reading, Slot, clean, is_letters, skeleton
from ..lexicon.case import recase
from ..types import Target
from .shortlist import Candidate, Shortlist

# Candidates are scored in one spelling, so that the setting changes only how they are written.
_SCORED_SPELLING = "american"
_CACHED = 30_000


class Words:
    def __init__(self, encoder: Encoder, lexicon: Lexicon) -> None:
        self.lexicon, self._pieces, self._encoder = lexicon, encoder.pieces, encoder
        self.vocabulary = {
            piece: word.lower()
            for piece, word in encoder.pieces.words.items()
            if is_letters(word) and lexicon.is_word(word.lower())
        }
        self._barred = lru_cache(16)(self._bar)
        self._inflected = lru_cache(_CACHED)(self._inflect)
        self._lemma_as = lru_cache(_CACHED)(self._find_lemma)
        self._forms = lru_cache(2_000)(lambda word: frozenset(map(skeleton, lexicon.forms(word))))

    def _bar(self, script: str, case: str) -> torch.Tensor:
        written = self._pieces.words
        allowed = [
            piece
            for piece, word in self.vocabulary.items()
            if script_of(word[0]) == script == script_of(word[-1])
            and (len(word) > 1 or script == "UNSPACED" or self.lexicon.has_relations)
            # A capital in a cased vocabulary marks a name, or in German a noun.
            and (case != "lower" or written[piece] == word)
        ]
        barred = torch.ones(len(self._encoder.embeddings), dtype=torch.bool)
        barred[allowed] = False
        return barred.to(self._encoder.device)

    def best(self, scores: torch.Tensor, targets: Sequence[Target], k: int) -> list[list[str]]:
        """Each target's k best whole words in its script, from [targets, vocabulary]."""
        barred = torch.stack([self._barred(script_of(t.text), t.case) for t in targets])
        values, pieces = scores.masked_fill(barred, -torch.inf).topk(min(k, scores.shape[1]))
        return [
            [self.vocabulary[piece] for piece, value in zip(*row) if value > -torch.inf]
            for row in zip(pieces.tolist(), values.tolist())
        ]

    def read(self, target: Target, best: Sequence[str]) -> Reading:
        """The target's lemma and tag, with the model's best words as evidence for them."""
        word = target.text.lower()
        own = self._forms(word)
        others = [other for other in best[:30] if other not in own]
        known = Reading((target.lemma or "").lower(), target.pos, target.tag)
        votes = ((other, 1 / (rank + 3)) for rank, other in enumerate(others))
        return self.lexicon.read(word, known, target.before[-3:], votes)

    def candidate(self, text: str, lemma: str, case: str) -> Candidate:
        text = recase(text, case)
        return Candidate(text, lemma, self._pieces.of_word(text))

    def _usable(self, candidate: Candidate) -> bool:
        pieces = candidate.pieces
        return (
            0 < len(pieces) <= self._pieces.longest_word and self._pieces.unknown_id not in pieces
        )

    def _respelt(self, text: str) -> str:
        return self.lexicon.respell(text, _SCORED_SPELLING) or text

    def _inflect(self, lemma: str, tag: str | None, case: str) -> Candidate | None:
        lemma = self._respelt(lemma)
        if (form := self.lexicon.inflect(lemma, tag)) is None:
            return None
        candidate = self.candidate(self._respelt(form), lemma, case)
        return candidate if self._usable(candidate) else None

    def _find_lemma(self, word: str, pos: str | None, tag: str | None) -> str | None:
        return self.lexicon.lemma_as(word, Reading("", pos, tag))

    def _distinct(self, shortlist: Shortlist, found: Iterable[Candidate | None]) -> list[Candidate]:
        """The list's candidates and then these, one per lemma and none a form of the target."""
        target = shortlist.target
        own = self._forms(target.text.lower()) | self._forms(shortlist.reading.lemma)
        seen = {*own, skeleton(target.lemma or "")}
        kept: list[Candidate] = []
        for candidate in filter(None, [*shortlist.candidates, *found]):
            keys = (skeleton(candidate.lemma), skeleton(candidate.text))
            # Nor may a phrase merely hold the target, as "lie down" holds "lie".
            parts = () if candidate.lemma.isalpha() else candidate.lemma.replace("-", " ").split()
            if seen.isdisjoint(keys) and own.isdisjoint(parts):
                seen.update(keys)
                kept.append(candidate)
        return kept

    def plain(self, shortlist: Shortlist, word: str) -> Candidate:
        target = shortlist.target
        return self.candidate(word, self.lexicon.lemma(word.lower(), target.pos), target.case)

    def as_proposed(self, shortlist: Shortlist, words: Iterable[str]) -> list[Candidate]:
        """The paper's filter: words stay in the form that the model gave them."""
        found = (self.plain(shortlist, word) for word in words)
        return self._distinct(shortlist, (each for each in found if self._usable(each)))

    def agreeing(self, shortlist: Shortlist, words: Iterable[str]) -> list[Candidate]:
        """The model's words and then the lexicon's, all in the target's inflection."""
        reading = shortlist.reading
        lemmas = [self._lemma_as(word, reading.pos, reading.tag) for word in words]
        lemmas += self.lexicon.neighbours([reading])[0]
        case = shortlist.target.case
        found = (
            self._inflected(lemma, reading.tag, case) for lemma in dict.fromkeys(lemmas) if lemma
        )
        return self._distinct(shortlist, found)

    def given(
        self, shortlist: Shortlist, words: Sequence[str], *, inflect: bool
    ) -> list[Candidate]:
        """The user's words as they are spelt, or their forms if they are lemmas to inflect."""
        reading, case = shortlist.reading, shortlist.target.case
        candidates = []
        for word in words:
            text = clean(word)
            lower = text.lower()
            if inflect:
                lemma = lower
                form = self.lexicon.inflect(lemma, reading.tag, force=True) or lemma
                spelling = shortlist.target.spelling
                # The ending follows the text's spelling, if the user's lemma does.
                if self.lexicon.respell(lemma, spelling) == lemma:
                    form = self.lexicon.respell(form, spelling) or form
                text = text if form == lemma else form
            else:
                lemma = self._lemma_as(lower, reading.pos, reading.tag) or self.lexicon.lemma(lower)
            candidate = self.candidate(text, lemma, case)
            if not 0 < len(candidate.pieces) <= self._pieces.longest_word:
                raise ValueError(
                    f"The candidate {word[:40]!r} has {len(candidate.pieces)} pieces. "
                    "Give words or "
                    f"phrases of 1 to {self._pieces.longest_word}."
                )
            candidates.append(candidate)
        return candidates

    def as_scored(self, shortlist: Shortlist, given: Sequence[Candidate]) -> list[Candidate]:
        """The user's words as the fitted stages would have proposed them, so that scores agree."""
        proposed = {candidate.text.lower(): candidate for candidate in shortlist.candidates}
        case = shortlist.target.case
        scored = []
        for candidate in given:
            text = self._respelt(candidate.text.lower())
            if text != candidate.text.lower():
                candidate = self.candidate(text, self._respelt(candidate.lemma), case)
            scored.append(proposed.get(text, candidate))
        return scored


class Offers:
    """Decides which candidates a user is offered, and how they are spelt."""

    def __init__(
        self, lexicon: Lexicon, exclude: Collection[str], *, allow_offensive: bool, drop_in: bool
    ) -> None:
        self._lexicon, self._allow_offensive, self._drop_in = lexicon, allow_offensive, drop_in
        self._excluded = {form for word in exclude for form in lexicon.forms(clean(word).lower())}

    def allows(self, shortlist: Shortlist, candidate: Candidate) -> bool:
        lexicon, target, lemma = self._lexicon, shortlist.target, candidate.lemma
        text = candidate.text.lower()
        if not self._excluded.isdisjoint([lemma, text, *text.replace("-", " ").split()]):
            return False
        slot = Slot(target.text.lower(), shortlist.reading, target.before, target.after)
        if not self._allow_offensive and lexicon.offends(text, lemma, slot):
            return False
        if (self._drop_in or not self._allow_offensive) and lexicon.swaps_group(lemma, slot):
            return False
        if not self._drop_in:
            return True
        return (
            lexicon.fits(text, lemma, slot)
            and lexicon.respell(text, target.spelling) is not None
            and not lexicon.contradicts(Pairs([slot.reading], np.zeros(1, int), [lemma]))[0]
        )

    def written(self, shortlist: Shortlist, candidate: Candidate) -> Candidate:
        if not self._drop_in:
            return candidate
        text, lemma = (
            self._lexicon.respell(word, shortlist.target.spelling) or word
            for word in (candidate.text.lower(), candidate.lemma)
        )
        if text != candidate.text.lower():
            candidate = candidate._replace(text=recase(text, shortlist.target.case))
        return candidate._replace(lemma=lemma)
