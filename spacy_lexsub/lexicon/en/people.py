"""Words that offend, and words for groups of people."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from ..base import Reading, Slot
from . import grammar
from .groups import Groups
from .neighbourhood import Neighbourhood
from .tables import OFFENSIVE

# "Mentally ill" names a group, though neither word does.
_OF_A_CONDITION = frozenset(
    ["mentally", "physically", "developmentally", "intellectually", "visually", "hearing"]
)
_CONDITIONS = frozenset(["ill", "impaired", "challenged", "unwell"])
_ABSTRACT_ENDINGS = ("ness", "ity", "ism", "ia", "sis", "epsy", "islam")
_THINGS = frozenset(["it", "this", "that", "which", "everything", "something", "nothing", "what"])
_BETWEEN_SUBJECT_AND_ADJECTIVE = (
    grammar.LINKING_VERBS | grammar.HAVE | grammar.MODALS | {"to", "and", "or", "but", ","}
)


class Subject(NamedTuple):
    """What a target says about people."""

    is_people: bool | None  # None if the words around it do not tell
    groups: frozenset[str]
    closed: frozenset[str]  # those of its groups for which only another name will do
    plain: frozenset[str]  # words that mean the same and name no group
    is_sensitive: bool


class People(Neighbourhood):
    def __init__(self) -> None:
        super().__init__()
        self._subject = lru_cache(256)(self._find_subject)

    @cached_property
    def _groups(self) -> Groups:
        return Groups(lambda participle: self.lemma(participle, "VERB"))

    @cached_property
    def _watched(self) -> frozenset[str]:
        """Every word that can offend, which spares the rest a closer look."""
        lists, words = self._groups, self._tables.flagged(OFFENSIVE)
        return lists.never.union(lists.nouns_for_people, lists.demeaning, words)

    def offends(self, word: str, lemma: str, slot: Slot) -> bool:
        if word.isalpha() and self._watched.isdisjoint((word, lemma)):
            return False
        lists = self._groups
        if (self._flags(word) | self._flags(lemma)) & OFFENSIVE:
            return True
        forms = {word, lemma} if word.isalpha() else {word, lemma, *word.replace("-", " ").split()}
        if not lists.never.isdisjoint(forms):
            return True
        if slot.reading.pos == "VERB":
            # A verb labels nobody ("halt them"), unless its participle would ("crippled him").
            forms = {self.inflect(lemma, "VBN") or word} if lemma in lists.of_people else {word}
            forms = {form for form in forms if form.endswith("ed")}
        labels = lists.nouns_for_people if slot.reading.pos == "NOUN" else lists.of_people
        if not labels.isdisjoint(forms):
            return self._subject(slot).is_people is not False
        return not lists.demeaning.isdisjoint(forms) and self._subject(slot).is_sensitive

    def swaps_group(self, lemma: str, slot: Slot) -> bool:
        subject = self._subject(slot)
        names = self._groups.named_by(lemma, slot.reading.pos == "VERB")
        if not names.of_people:
            return bool(subject.closed) and lemma not in subject.plain
        doubted = subject.is_people is None and not subject.groups
        harmless = doubted or (subject.is_people is False and not subject.groups)
        named = names.anywhere if harmless else names.of_people
        if subject.closed and slot.reading.pos == "ADJ" and lemma.endswith(_ABSTRACT_ENDINGS):
            return True  # "a deafness woman"
        if subject.groups:
            return not subject.closed <= named <= subject.groups and lemma not in subject.plain
        return any(
            self._groups.plain.get(group, frozenset()).isdisjoint([slot.word, slot.reading.lemma])
            for group in named
        )

    def names_group(self, word: str, before: Sequence[str], after: Sequence[str]) -> bool:
        named_by = self._groups.named_by
        readings = [r for r in self.readings(word) if r.pos != "VERB"] or [Reading(word, "ADJ")]
        if word in _CONDITIONS:
            return not _OF_A_CONDITION.isdisjoint(before[-1:])
        if not any(named_by(form, False).of_people for form in self._bases(word, readings[0])):
            return False
        # With no tag to go by, a word such as "black" is taken for the adjective.
        reading = next((r for r in readings if r.pos == "ADJ"), readings[0])
        return bool(self._subject(Slot(word, reading, tuple(before), tuple(after))).groups)

    def _bases(self, word: str, reading: Reading) -> list[str]:
        """The forms under which a target may be listed. The tables lack "Muslims" and "Jews"."""
        unknown_plural = word.endswith("s") and not self._uses(reading.lemma)
        return [word, reading.lemma, *([word[:-1]] if unknown_plural else [])]

    def _find_subject(self, slot: Slot) -> Subject:
        word, reading, before, _ = slot
        lists = self._groups
        is_people = self._describes_people(slot)
        acts = reading.pos == "VERB" and not word.endswith("ed")
        bases = [word] if reading.pos == "VERB" else self._bases(word, reading)
        names = [lists.named_by(base, False) for base in ([] if acts else bases)]
        names = [each for each in names if each.of_people][:1]
        anywhere, of_people = names[0] if names else (frozenset(), frozenset())
        if word in _CONDITIONS and not _OF_A_CONDITION.isdisjoint(before[-1:]):
            return Subject(True, frozenset([word]), frozenset([word]), frozenset(["unwell"]), True)
        groups = anywhere if is_people is False else of_people
        closed = (of_people if is_people else anywhere) - lists.open
        plain = frozenset().union(*(lists.plain.get(group, ()) for group in groups))
        touchy = is_people is not False and not lists.circumstances.isdisjoint(bases)
        return Subject(is_people, groups, closed, plain, bool(groups) or touchy)

    def _describes_people(self, slot: Slot) -> bool | None:
        word, reading, before, after = slot
        is_noun = word.endswith("s") or before[-1:] in (("the",), ("a",))
        if is_noun and word in self._groups.group_nouns and not self._nouns_opening(after):
            return before[-1:] != ("egg",)
        if reading.pos == "ADV":
            return False
        if reading.pos == "NOUN":
            if self._is_human(word) and not self._share(word, "ADJ") > 0.3:
                return True
            if word in self._groups.circumstances:
                return None
            if not self._share(word, "ADJ"):
                return False
            # Taggers take "black" for a noun in "black women" and in "she is black".
            if not grammar.DETERMINERS.isdisjoint(before[-1:]) and not self._nouns_opening(after):
                return self._is_human(word) and before[-1] != "the" or None
        if reading.pos == "VERB" and after:
            if after[0] in grammar.PERSONAL_PRONOUNS or after[0] in ("it", "them"):
                return None if after[0] == "them" else after[0] != "it"
            if after[0] in grammar.DETERMINERS:
                after = after[1:]
        # In "black and white people" and "tall, dark men" the noun comes later.
        if len(after) > 2 and after[0] in ("and", "or", ",", "/") and self._modifies(after[1]):
            after = after[2:]
        if nouns := self._nouns_opening(after):
            if nouns[0] in ("one", "ones"):
                return None
            lemmas = {*nouns, *(self.lemma(noun, "NOUN") for noun in nouns)}
            is_aspect = word not in self._groups.figurative and bool(lemmas & self._groups.aspects)
            return is_aspect or any(map(self._is_human, nouns))
        if after and self._is_human(after[0]):
            return True
        if after and self._share(after[0], "NOUN") and grammar.DETERMINERS & {*before[-1:]}:
            return False  # "an old shed", though "shed" is more often a verb
        return self._subject_is_people(before)

    def _subject_is_people(self, before: Sequence[str]) -> bool | None:
        """For an adjective with no noun after it: "she is deaf", "the room grew dark"."""
        for at in reversed(range(len(before))):
            word = before[at]
            if word in grammar.PERSONAL_PRONOUNS or word in _THINGS:
                return word not in _THINGS
            if word in _BETWEEN_SUBJECT_AND_ADJECTIVE or self._is_adverb(word):
                continue
            if self._class_of(word) in ("ADJ", "VERB") and self._share(word, "NOUN") < 0.15:
                continue
            if word in grammar.FUNCTION_WORDS or not word.isalpha():
                return None
            if self._is_human(word) or not self._shares(word):  # an unknown word is a name
                return True
            if any(map(self._is_human, before[:at])) and not grammar.PREPOSITIONS.isdisjoint(
                before[:at]
            ):
                return None  # "the man at the door is black"
            # So may a bare noun be: "Mark is black".
            bare = at == 0 and not self._share(word, "NNS")
            return None if bare else False
        return None

    def _is_human(self, noun: str) -> bool:
        humans = self._groups.humans
        return (
            noun in humans
            or self.lemma(noun, "NOUN") in humans
            or (not self._uses(noun) and noun.removesuffix("s") in humans)
        )
