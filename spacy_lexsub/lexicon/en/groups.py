"""The lists of words for people: which offend, and which group each one names."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from .lists import entries, read_lists

# Compounds that give their bearer's sex, as "chairman" does and "human" does not.
_SEXED_ENDING = re.compile("(?<=...)(woman|man|girl|boy)$")


class Names(NamedTuple):
    """The groups that a word or phrase names, each known by its first name."""

    anywhere: frozenset[str] = frozenset()
    of_people: frozenset[str] = frozenset()  # these include the former


_NOBODY = Names()


class Groups:
    def __init__(self, verb_of: Callable[[str], str]) -> None:
        reviewed, published = read_lists("people"), read_lists("people-wordnet")
        self.never = entries(reviewed["never"]) | entries(published["never"])
        self.of_people = entries(reviewed["of_people"])
        self.nouns_for_people = self.of_people | entries(reviewed["nouns_for_people"])
        self.aspects, self.figurative = (
            entries(reviewed["aspects"]),
            entries(reviewed["figurative"]),
        )
        self.demeaning = entries(reviewed["demeaning"]) | entries(published["demeaning"])
        self.circumstances = entries(reviewed["circumstances"])
        self.group_nouns = entries(reviewed["group_nouns"])
        self.humans = entries(published["humans"]) - entries(reviewed["not_human_nouns"])
        self.humans -= self.aspects
        self.humans |= entries(reviewed["human_nouns"])
        self.open: set[str] = set()
        self.plain: dict[str, frozenset[str]] = {}
        self._names = {name: _named(name) for name in entries(published["names"])}
        for kind, lines in reviewed["groups"].items():
            for line in lines.splitlines():
                self._add(line, is_open=kind == "open")
        self._participles = {
            verb_of(name): name for name in self._names if name.endswith("ed") and name.isalpha()
        }
        for word in entries(published["humans"]) - entries(reviewed["sexless"]):
            if word not in self._names and (ending := _SEXED_ENDING.search(word)):
                self._names[word] = self._names[ending[1]]
        self.named_by = lru_cache(30_000)(self._named_by)

    def _add(self, line: str, *, is_open: bool) -> None:
        names, _, plain = line.partition("|")
        group = names.split()[0].rstrip("*")
        self.plain[group] = entries(plain)
        if is_open:
            self.open.add(group)
        for name in entries(names):
            self._names[name.rstrip("*")] = _named(group, anywhere=not name.endswith("*"))

    def _named_by(self, lemma: str, is_verb: bool) -> Names:
        if is_verb:  # "to man" and "to polish" name nobody, but "disabled" may
            return self._names.get(self._participles.get(lemma, ""), _NOBODY)
        if lemma in self._names or lemma.isalpha():
            return self._names.get(lemma, _NOBODY)
        parts = re.split("[ -]", lemma)
        if "-" in lemma and parts[0] in ("man", "mother", "king"):  # "man-made", "king-size"
            parts = parts[1:]
        found = [self._names[part] for part in parts if part in self._names]
        return Names(*(frozenset().union(*each) for each in zip(*found)))


def _named(group: str, *, anywhere: bool = True) -> Names:
    return Names(frozenset([group] if anywhere else []), frozenset([group]))
