"""English words by rule: their lemmas, forms, spellings and frequencies."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from ..base import Lexicon, Reading, skeleton
from . import grammar
from .compounds import PARTICLES, split_at_head
from .tables import (
    BASE_TAG,
    ENGLISH,
    LABEL,
    NOT_AMERICAN,
    NOT_BRITISH,
    OFFENSIVE,
    PARTS_OF_SPEECH,
    POS_OF_TAG,
    TAGS,
    UNLISTED,
    Tables,
    unpack,
)

# Roughly the share of a lemma's uses that each inflected form takes.
_TAG_SHARE = {"NNS": 0.4, "VBD": 0.5, "VBN": 0.5, "VBG": 0.35, "VBZ": 0.25}
_DEGREE_WORD = {"JJR": "more", "RBR": "more", "JJS": "most", "RBS": "most"}
_FOREIGN_TO = {"american": NOT_AMERICAN, "british": NOT_BRITISH}
# An adverb used this often in its own right, as "later" is, is felt as no comparative.
_PLAIN_ADVERB_USES = 50
_CACHED_WORDS = 30_000


class Morphology(Lexicon):
    """Dictionary has these answers worked out for every listed word: rebuild it after a change."""

    def __init__(self, path: Path = ENGLISH) -> None:
        self._path = path
        self._readings = lru_cache(_CACHED_WORDS)(self._look_up)
        self._votes_of = lru_cache(_CACHED_WORDS)(self._tag_shares)

    @cached_property
    def _tables(self) -> Tables:
        return Tables(self._path)

    def _flags(self, word: str) -> int:
        index = self._tables.index.get(word)
        return 0 if index is None else self._tables.flags[index]

    def _level(self, word: str) -> int:
        index = self._tables.index.get(word)
        return UNLISTED if index is None else self._tables.levels[index]

    def _variants(self, word: str) -> list[str]:
        index = self._tables.index.get(word)
        return (
            [] if index is None else [self._tables.words[i] for i in self._tables.variants[index]]
        )

    def _tagged_forms(self, lemma: str) -> list[tuple[str, str]]:
        index = self._tables.index.get(lemma)
        packed = [] if index is None else self._tables.forms[index]
        return [(self._tables.words[form], TAGS[tag]) for form, tag in map(unpack, packed)]

    def _uses(self, lemma: str, pos: str | None = None) -> list[int]:
        """How often each of a lemma's senses was tagged."""
        if (index := self._tables.index.get(lemma)) is None:
            return []
        counts = self._tables.counts[index]
        if pos not in BASE_TAG:
            return counts
        wanted = PARTS_OF_SPEECH.index(pos)
        return [
            n for sense, n in zip(self._tables.senses[index], counts) if sense & LABEL == wanted
        ]

    # Words

    def is_word(self, word: str) -> bool:
        # Short and rare, a listed word is more often the start of a longer one or of a name.
        if len(word) < 3:
            return word in grammar.FUNCTION_WORDS or (len(word) == 2 and self._level(word) <= 20)
        return self._level(word) <= (50 if len(word) < 5 else 70)

    def is_negation(self, word: str) -> bool:
        return any(part in grammar.NEGATIONS or part.endswith("n't") for part in word.split())

    def word_signals(self, lemma: str, pos: str | None) -> tuple[float, ...]:
        in_class = self._uses(lemma, pos)
        return (
            max(map(self._level, lemma.replace("-", " ").split(" "))) / UNLISTED,
            math.log1p(sum(in_class)),
            math.log1p(len(in_class)),
        )

    # From forms to lemmas

    def _look_up(self, word: str) -> tuple[Reading, ...]:
        readings = []
        index = self._tables.index.get(word)
        for lemma_index, tag_index in map(
            unpack, [] if index is None else self._tables.lemmas[index]
        ):
            lemma, tag = self._tables.words[lemma_index], TAGS[tag_index]
            uses = self._uses(lemma, POS_OF_TAG[tag])
            weight = (sum(uses) + 0.3 * len(uses) + 0.2) * _TAG_SHARE.get(tag, 1.0)
            if tag == "NN" and word in grammar.UNMARKED_PLURALS:
                readings.append(Reading(lemma, "NOUN", "NNS", weight))
                weight /= 20
            readings.append(Reading(lemma, POS_OF_TAG[tag], tag, weight))
        # "Glasses" and "things" are lemmas too, and still plural; "physics" is not.
        plural = max((r.weight for r in readings if r.tag == "NNS" and r.lemma != word), default=0)
        readings = [
            r._replace(tag="NNS") if r.tag == "NN" and r.weight * _TAG_SHARE["NNS"] <= plural else r
            for r in readings
        ]
        if " " in word or "-" in word:
            readings += self._phrase_readings(word)
        return tuple(sorted(readings, key=lambda reading: -reading.weight))

    def _phrase_readings(self, phrase: str) -> list[Reading]:
        degree, _, rest = phrase.partition(" ")
        readings = [
            Reading(rest, POS_OF_TAG[tag], tag, reading.weight)
            for tag, word in _DEGREE_WORD.items()
            if word == degree
            for reading in self._readings(rest)
            if reading.tag == tag[:2]
        ]
        if phrase.endswith("s") and phrase[:-1].rpartition("-")[2] in PARTICLES:
            singular = [r for r in self._readings(phrase[:-1]) if r.tag == "NN"]
            readings += [
                r._replace(tag="NNS", weight=r.weight * _TAG_SHARE["NNS"]) for r in singular
            ]
        for pos in ("NOUN", "VERB"):
            left, head, right = split_at_head(phrase, pos, self._readings)
            for reading in self._readings(head):
                if reading.pos == pos:
                    lemma = left + reading.lemma + right
                    listed = 1.0 if self._uses(lemma, pos) else 1e-4
                    readings.append(Reading(lemma, pos, reading.tag, reading.weight * listed))
        return readings

    def readings(self, word: str, pos: str | None = None) -> Sequence[Reading]:
        readings = self._readings(word) or (
            () if word.isascii() else self._readings(skeleton(word))
        )
        if pos is None:
            return readings
        if pos not in BASE_TAG:
            return [Reading(word, pos)]
        if matching := [reading for reading in readings if reading.pos == pos]:
            return matching
        lemma, tag = grammar.regular_reading(word, pos) or (word, BASE_TAG[pos])
        return [Reading(lemma, pos, tag)]

    def read(
        self,
        word: str,
        known: Reading,
        before: Sequence[str],
        alternatives: Iterable[tuple[str, float]],
    ) -> Reading:
        pos = "VERB" if known.pos == "AUX" and word not in grammar.MODALS else known.pos
        if pos is None and word in grammar.FUNCTION_WORDS and word not in grammar.HAVE:
            return Reading(word)
        options = self.readings(word, pos) or [
            self.readings(word, each)[0] for each in PARTS_OF_SPEECH
        ]
        # A tagger's lemma and tag narrow the choice, unless the word cannot have them.
        tag = "VB" if known.tag == "VBP" else known.tag
        options = [option for option in options if option.tag == tag] or options
        options = [option for option in options if option.lemma == known.lemma] or options
        if len(options) == 1:
            return options[0]
        # The words that are likely in the same place vote with their own tags.
        votes: dict[str | None, float] = defaultdict(float)
        for other, chance in alternatives:
            for voted, share in self._votes_of(other):
                votes[voted] += chance * share
        auxiliary = self._follows_auxiliary(before)

        def likelihood(option: Reading) -> float:
            unlikely = option.tag == ("VBD" if auxiliary else "VBN")
            unlikely &= auxiliary or not grammar.SUBJECT_PRONOUNS.isdisjoint(before[-1:])
            return option.weight**0.3 * (votes[option.tag] + 0.01) * (0.01 if unlikely else 1)

        return max(options, key=likelihood)

    def _tag_shares(self, word: str) -> Sequence[tuple[str | None, float]]:
        readings = self._readings(word)
        total = sum(reading.weight for reading in readings)
        return [(reading.tag, reading.weight / total) for reading in readings]

    def _follows_auxiliary(self, before: Sequence[str]) -> bool:
        for word in reversed(before):
            if word in grammar.HAVE or word in grammar.BE:
                return True
            if word not in grammar.NEGATIONS and [r.pos for r in self._readings(word)[:1]] != [
                "ADV"
            ]:
                break
        return False

    def lemma_as(self, word: str, reading: Reading) -> str | None:
        if reading.pos not in BASE_TAG:
            return word
        readings = self._readings(word)
        matching = [each for each in readings if each.pos == reading.pos]
        function_word = word in grammar.FUNCTION_WORDS
        if matching and not (function_word and reading.pos == "NOUN"):
            same_form = [each for each in matching if each.tag == reading.tag]
            if reading.pos in ("ADJ", "ADV") and self._is_graded(word, reading.pos):
                same_form = [each for each in matching if each.lemma != word]
            return (same_form or matching)[0].lemma
        # Participles and nouns modify nouns too, and many adverbs are listed as something else.
        if reading.tag == "JJ" and not function_word:
            return word if any(each.tag in ("VBG", "VBN", "NN") for each in readings) else None
        adverbial = word in grammar.ADVERBIALS or not (readings or function_word)
        return word if reading.tag == "RB" and adverbial else None

    # From lemmas to forms

    def inflect(self, lemma: str, tag: str | None, *, force: bool = False) -> str | None:
        if tag is None:
            return lemma
        pos = POS_OF_TAG[tag]
        if tag in _DEGREE_WORD:
            own = [form for form, found in self._tagged_forms(lemma) if found == tag]
            graded = any(reading.tag in _DEGREE_WORD for reading in self._readings(lemma))
            return own[0] if own else lemma if graded else f"{_DEGREE_WORD[tag]} {lemma}"
        if pos not in ("NOUN", "VERB"):
            return None if self._is_graded(lemma, pos) and not force else lemma
        left, head, right = split_at_head(lemma, pos, self._readings)
        plural = pos == "NOUN" and (
            head in grammar.UNMARKED_PLURALS
            or any(r.tag == "NNS" and r.lemma != head for r in self._readings(head))
        )
        if tag == BASE_TAG[pos]:
            return None if plural and not force else lemma
        if plural:
            return lemma
        if pos == "NOUN" and left.endswith("-") and not right and head in PARTICLES:
            return lemma + "s"
        forms = self._tagged_forms(head)
        if head == "be" and tag == "VBD" and not force:
            return None  # "was" or "were" depends on a subject that is not known here
        for form, found in forms:
            if found == tag:
                return left + form + right
        if not force:
            return None
        # A listed noun with no plural is a mass noun; a verb with no base form is inflected.
        unchanged = (head, BASE_TAG[pos]) in forms if pos == "NOUN" else self.lemma(head) != head
        return lemma if unchanged else left + grammar.regular_form(head, tag) + right

    def _is_graded(self, word: str, pos: str) -> bool:
        """Whether it is a comparative or superlative that WordNet also lists as a lemma."""
        graded = any(r.tag in _DEGREE_WORD and r.lemma != word for r in self._readings(word))
        return graded and not (pos == "ADV" and sum(self._uses(word, pos)) >= _PLAIN_ADVERB_USES)

    def forms(self, word: str) -> frozenset[str]:
        lemmas = {word, *(reading.lemma for reading in self.readings(word))}
        lemmas.update(*map(self._variants, list(lemmas)))
        forms = lemmas | {form for lemma in lemmas for form, _ in self._tagged_forms(lemma)}
        forms |= {form for lemma in lemmas for tag in TAGS if (form := self.inflect(lemma, tag))}
        return frozenset(forms.union(*map(self._variants, forms)))

    # Spelling

    def spelling_of(self, words: Iterable[str]) -> str:
        found = Counter(self._flags(word) & ~OFFENSIVE for word in words)
        return "british" if found[NOT_AMERICAN] > found[NOT_BRITISH] else "american"

    def respell(self, text: str, spelling: str) -> str | None:
        foreign = _FOREIGN_TO[spelling]
        parts = [text] if text.isalpha() else re.split("([ -])", text)
        for i, part in enumerate(parts):
            if flags := self._flags(part) & ~OFFENSIVE:
                if not flags & foreign:
                    continue
                native = [word for word in self._variants(part) if not self._flags(word) & foreign]
                if native:
                    parts[i] = native[0]
                elif flags == foreign:
                    return None
        return "".join(parts)
