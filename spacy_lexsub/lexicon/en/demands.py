"""What the words around a target demand of any word in its place."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from ..base import Slot
from . import grammar
from .contexts import GOVERNED, OBJECTS, Contexts
from .usage import Corpus
from .valency import Valency

Test = Callable[[str, str], bool]  # of a word and its lemma

_COMPARATIVES = ("JJR", "JJS", "RBR", "RBS")
_INTENSIFIERS = frozenset(["very", "extremely", "fairly"])
_DEGREE_WORDS = _INTENSIFIERS | {"more", "most", "less", "least", "too", "so", "how", "quite"}
_LISTENERS = frozenset(["me", "you", "him", "her", "us", "them"])


class Place(NamedTuple):
    """A slot, read once for all its candidates."""

    slot: Slot
    passive: bool
    preceding: str
    following: str
    tests: tuple[Test, ...] = ()


class Demands(Contexts):
    def __init__(self) -> None:
        super().__init__()
        self._place = lru_cache(256)(self._read_place)

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus()

    @cached_property
    def _valency(self) -> Valency:
        return Valency(self._corpus)

    def _read_place(self, slot: Slot) -> Place:
        _, reading, before, after = slot
        passive = self.is_passive(reading.tag, before)
        sides = self.sides(before, after, "ADJ" if passive else reading.pos, reading.tag)
        place = Place(slot, passive, *sides)
        rules = {
            "VERB": [self._complement, self._objects],
            "NOUN": [self._complement, self._countability],
            "ADJ": [self._complement, self._determiners, self._position, self._degree],
            "ADV": [self._determiners, self._degree],
        }.get(reading.pos or "", [])
        return place._replace(tests=tuple(test for rule in rules for test in rule(place)))

    def _complement(self, place: Place) -> Iterator[Test]:
        """A preposition or clause that belongs to the target must suit its substitute."""
        (target, reading, before, after), kind = place.slot, place.following
        frame = self._valency.frame
        if reading.pos == "ADJ" or place.passive:
            # Taggers waver between the adjective and the participle, so either may vouch.
            own, verbal = frame("ADJ", kind), frame("PASSIVE", kind)
            verb = self.lemma(target, "VERB") if target.endswith("ed") or place.passive else ""
            if (target in own.owners and "too" not in before[-1:]) or verb in verbal.owners:
                yield (
                    lambda word, lemma: (
                        word in own.takers
                        or (word != (base := self.lemma(word, "VERB")) or place.passive)
                        and base in verbal.takers
                    )
                )
            return
        owners, takers = frame(reading.pos, kind)
        if kind == "adjective" and self._nouns_opening(after):
            return
        if reading.lemma in owners:
            # A phrase is a frame of its own, and seldom listed: "make up one's mind to go".
            yield lambda word, lemma: lemma in takers or self._ends_in_taker(lemma, takers, kind)

    def _ends_in_taker(self, lemma: str, takers: frozenset[str], kind: str) -> bool:
        if " " not in lemma:
            return False
        first, *_, last = lemma.split()
        if last in GOVERNED and last != "on":
            return kind == "gerund" or kind.startswith("object ") and kind[7:] in GOVERNED
        return first in takers or last in takers or last in grammar.PARTICLES or first == "be"

    def _objects(self, place: Place) -> Iterator[Test]:
        """A verb with an object needs a transitive substitute, and one without an intransitive."""
        (_, reading, before, after), kind = place.slot, place.following
        valency = self._valency
        intransitive, transitive = valency.intransitive, valency.transitive
        if place.passive:
            if reading.lemma in valency.with_object and not grammar.BE.isdisjoint(before[-2:]):
                prepositional = valency.frame("PASSIVE", kind).takers
                yield lambda word, lemma: lemma not in intransitive or lemma in prepositional
        elif kind in OBJECTS:
            # In "the surviving company" the noun is no object.
            modifies = reading.tag == "VBG" and place.preceding in ("a", "the", "possessive")
            if reading.lemma in valency.with_object and not modifies:
                takers = valency.frame("VERB", kind).takers
                yield lambda word, lemma: lemma not in intransitive or lemma in takers
            if after[0] in _LISTENERS and reading.lemma in valency.listed("verbs", "listener"):
                deaf = valency.listed("verbs", "no_listener")
                yield lambda word, lemma: lemma not in deaf
        elif reading.lemma in intransitive and kind in (*GOVERNED, "preposition", "end"):
            if kind == "to" and not "".join(after[1:2]).isalnum():
                return  # "if you care to."
            takers = valency.frame("VERB", kind).takers
            yield lambda word, lemma: lemma not in transitive or lemma in takers

    def _countability(self, place: Place) -> Iterator[Test]:
        (_, reading, before, _), valency = place.slot, self._valency
        mass, target = valency.mass, reading.lemma
        if place.following == "noun" and reading.tag != "NNS":
            return
        counted = {noun for noun, targets in valency.counted_for.items() if target in targets}
        if reading.tag == "NNS":
            allowed = valency.listed("nouns", "pluralized") | counted
            # A mass noun that keeps its form may be a plural already, as "data" is.
            yield lambda word, lemma: lemma not in mass or lemma in allowed or word == lemma
        elif place.preceding == "a":
            narrowed = place.following == "of" or before[-1] not in ("a", "an")
            if narrowed or target in mass:
                counted |= valency.listed("nouns", "narrowed") - valency.counted_for.keys()
            yield lambda word, lemma: lemma not in mass or lemma in counted
        elif place.preceding == "much" or (
            place.preceding in ("no determiner", "start") and target in valency.uncounted
        ):
            count = valency.count
            yield lambda word, lemma: lemma not in count

    def _determiners(self, place: Place) -> Iterator[Test]:
        """Quantifiers and their like go only with some determiners."""
        (target, reading, before, after), valency = place.slot, self._valency
        previous = before[-1] if before else ""
        if (allowed := valency.after.get(f"{previous} {target}")) is not None:
            yield lambda word, lemma: word in allowed
        if previous in grammar.DETERMINERS:
            yield lambda word, lemma: word.partition(" ")[0] not in grammar.DETERMINERS
        if reading.pos == "ADV":
            return
        if previous in ("a", "an"):
            no_article = valency.listed("adjectives", "no_article")
            yield lambda word, lemma: word not in no_article
        if place.preceding != "the" and previous not in grammar.DETERMINERS:
            yield lambda word, lemma: word != "same"
        nouns = self._nouns_opening(after)
        if nouns and not any(self._share(noun, "NNS") for noun in nouns):
            plural = valency.listed("adjectives", "plural")
            if target not in plural:
                yield lambda word, lemma: word not in plural

    def _position(self, place: Place) -> Iterator[Test]:
        """Some adjectives stand only before a noun, and some never do."""
        (target, _, before, after), valency = place.slot, self._valency
        if place.following == "noun":
            predicative = valency.predicative
            if target not in predicative:
                yield (
                    lambda word, lemma: (
                        (
                            word not in predicative
                            and word.partition(" ")[0] not in grammar.PREPOSITIONS
                        )
                        or word in grammar.PREPOSITIONS
                        and word not in predicative
                    )
                )
            return
        verb = next((word for word in reversed(before) if not self._is_adverb(word)), "")
        may_precede_noun = (
            place.following in ("adjective", "other", "conjunction") or "," in after[:1]
        )
        if verb in grammar.LINKING_VERBS:
            attributive = valency.listed("adjectives", "attributive")
            if target not in attributive:
                yield lambda word, lemma: word not in attributive
        elif (
            not may_precede_noun
            and target in valency.listed("adjectives", "flat")
            and (self._class_of(verb) == "VERB" or verb in ("for", "before"))
        ):
            yield lambda word, lemma: bool(self._uses(lemma, "ADV"))

    def _degree(self, place: Place) -> Iterator[Test]:
        (target, reading, before, _), valency = place.slot, self._valency
        previous = before[-1] if before else ""
        ungradable = valency.listed("adjectives", "ungradable")
        if reading.tag in _COMPARATIVES and " " not in target:
            allowed = next(
                (
                    valency.measures[r.lemma]
                    for r in self.readings(target)
                    if r.lemma in valency.measures
                ),
                valency.graded,
            )
            yield lambda word, lemma: not word.startswith(("more ", "most ")) or lemma in allowed
        if previous not in _DEGREE_WORDS:
            return
        yield (
            lambda word, lemma: (
                word.endswith("ly")
                and " " not in word
                or word.partition(" ")[0] not in _DEGREE_WORDS
            )
        )
        if target in ungradable or reading.tag in _COMPARATIVES:
            return
        if previous in _INTENSIFIERS:
            yield lambda word, lemma: word not in ungradable
            if reading.pos == "ADJ":  # nor a mere noun or participle: "very soaring"
                yield lambda word, lemma: word in valency.graded or self._is_adjective(word)
        elif previous in ("more", "most") and not self._takes_ending(target):
            # Were the target short too, "more" would be counting: "more young people".
            comparable = valency.listed("adjectives", "comparable")
            yield (
                lambda word, lemma: (
                    not self._takes_ending(word) and (word not in ungradable or word in comparable)
                )
            )

    def _is_adjective(self, word: str) -> bool:
        if word.endswith("ing"):
            return self._share(word, "ADJ") > 0.5
        return word.endswith("ed") or not word.isalpha() or self._share(word, "ADJ") > 0

    def _takes_ending(self, word: str) -> bool:
        """Whether it is compared with "-er" alone, as "hard" and "easy" are."""
        if word in self._valency.listed("adjectives", "either_degree"):
            return False
        syllables = grammar.syllables(word)
        short = syllables == 1 or (syllables == 2 and word.endswith("y"))
        return short and any(tag in _COMPARATIVES for _, tag in self._tagged_forms(word))
