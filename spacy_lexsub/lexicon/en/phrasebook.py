"""The known English expressions: WordNet's, a model-written list, and habits counted in text."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

FORMAT = 1
LISTED = Path(__file__).parent / "data" / "expressions.txt"
COUNTED = LISTED.with_name("expressions.npz")
GAP = "*"


class Entry(NamedTuple):
    # "term", "idiom", "light", "particle", "phrasal", "prepositional" or "name".
    kind: str
    pos: str | None
    listed: bool = False  # in our own list, which is surer than WordNet


# Where an expression is in two sections, the later one holds.
_SECTIONS = {
    "names": Entry("name", None, True),
    "light verbs": Entry("light", "VERB", True),
    "nouns": Entry("term", "NOUN", True),
    "adjectives": Entry("idiom", "ADJ", True),
    "adverbs": Entry("idiom", "ADV", True),
    "function": Entry("idiom", None, True),
    "verbs": Entry("idiom", "VERB", True),
    "particle verbs": Entry("particle", "VERB", True),
    "phrasal verbs": Entry("phrasal", "VERB", True),
}
WORDNET_KINDS = {
    "name": Entry("name", None),
    "term": Entry("term", "NOUN"),
    "adjective": Entry("idiom", "ADJ"),
    "adverb": Entry("idiom", "ADV"),
    "verb": Entry("idiom", "VERB"),
    "particle": Entry("particle", "VERB"),
    "prepositional": Entry("prepositional", "VERB"),
}


def read_sections(path: Path = LISTED) -> dict[str, list[str]]:
    first, *lines = path.read_text("utf-8").splitlines()
    if first != f"# format {FORMAT}":
        raise ValueError(f"{path} is from another release. Reinstall spacy_lexsub.")
    sections: dict[str, list[str]] = {}
    for line in lines:
        if line.startswith("["):
            entries = sections[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            entries += tokenized(line).split(", ")
    return sections


def tokenized(phrase: str) -> str:
    """With "'s" as a word of its own, as spaCy has it, but for the slot."""
    return phrase.replace("'s", " 's").replace("one 's", "one's")


class Phrasebook:
    def __init__(self) -> None:
        with np.load(COUNTED, allow_pickle=False) as arrays:
            if arrays["format"] != FORMAT:
                raise ValueError(f"{COUNTED} is from another release. Reinstall spacy_lexsub.")

            def lines(name: str) -> list[str]:
                return arrays[name].tobytes().decode().split("\n")

            self.entries: dict[str, Entry] = {}
            for name, entry in WORDNET_KINDS.items():
                self.entries.update(dict.fromkeys(lines(name), entry))
            # How strongly two adjacent words attract each other, from 0 to 1.
            self.attraction = dict(zip(lines("pairs"), (arrays["attraction"] / 255).tolist()))
            self.names = frozenset(lines("names"))
        sections = read_sections()
        self.given_names = frozenset(sections["given names"])
        self.names -= self.given_names
        for phrase in sections["free"]:
            self.entries.pop(phrase, None)
        for name, entry in _SECTIONS.items():
            self.entries.update(dict.fromkeys(sections[name], entry))
        split = {
            phrase.replace(" ", f" {GAP} "): entry
            for phrase, entry in self.entries.items()
            if entry.kind == "particle"
        }
        for phrase in sections["particle verbs"]:
            split[phrase.replace(" ", f" {GAP} ")] = _SECTIONS["particle verbs"]
        self.entries |= split
        self.prefixes = frozenset(_prefixes(self.entries))


def _prefixes(phrases: dict[str, Entry]) -> Iterator[str]:
    for phrase in phrases:
        while phrase := phrase.rpartition(" ")[0]:
            yield phrase
