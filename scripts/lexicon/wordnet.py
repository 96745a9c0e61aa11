"""Reads the WordNet 3.0 database files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

Key = tuple[str, str]  # part of speech, offset

_FILES = {"NOUN": "noun", "VERB": "verb", "ADJ": "adj", "ADV": "adv"}
_POS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}
_POS_OF_SENSE_KEY = dict(zip("12345", ("NOUN", "VERB", "ADJ", "ADV", "ADJ")))
_LINKS = {
    "&": "similar",
    "^": "similar",
    "$": "similar",
    "@": "hypernym",
    "~": "hyponym",
    "!": "antonym",
    "\\": "derived",
}
_COMMON_WORD = re.compile(r"[a-z]+(?:[-' ][a-z]+){0,2}")
_OFFENSIVE_DOMAINS = {"obscenity", "ethnic slur", "disparagement"}
# Many senses say so in their definition and carry no usage domain.
_OFFENSIVE_DEFINITION = re.compile(
    r"\b(offensive|obscene|vulgar|derogatory|disparaging|pejorative) (terms?|names?|slang)\b"
    r"(?! or\b)|\(ethnic slur\)|\(offensive\)|\(vulgar\)|^expletives"
)


@dataclass
class Synset:
    pos: str
    words: list[str]
    definition: str
    links: list[tuple[str, Key]] = field(default_factory=list)
    offensive: set[str] = field(default_factory=set)

    @property
    def common_words(self) -> list[str]:
        """Its words and short phrases, without names, numbers and abbreviations."""
        return [word for word in self.words if _COMMON_WORD.fullmatch(word)]


def _lines(path: Path) -> Iterator[str]:
    # The licence at the top of each file is indented.
    return (line for line in path.read_text("latin-1").splitlines() if not line.startswith(" "))


def read_synsets(folder: Path) -> dict[Key, Synset]:
    synsets = {}
    usages = []
    for pos, name in _FILES.items():
        for line in _lines(folder / f"data.{name}"):
            head, _, gloss = line.partition("|")
            fields = head.split()
            end = 4 + 2 * int(fields[3], 16)
            words = [word.split("(")[0].replace("_", " ") for word in fields[4:end:2]]
            synset = synsets[pos, fields[0]] = Synset(pos, words, gloss.split('"')[0].strip())
            for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4):
                symbol, offset, other_pos, ends = fields[at : at + 4]
                other = (_POS[other_pos], offset)
                if symbol == ";u":
                    source = int(ends[:2], 16)
                    usages.append((synset, [words[source - 1]] if source else words, other))
                elif symbol == "\\" and pos != "ADV" or symbol == "^" and pos == "VERB":
                    continue  # an adjective's noun, or a verb's phrasal verbs: no substitutes
                elif symbol in _LINKS:
                    synset.links.append((_LINKS[symbol], other))
            if _OFFENSIVE_DEFINITION.search(synset.definition):
                synset.offensive.update(words)
    for synset, words, domain in usages:
        if _OFFENSIVE_DOMAINS.intersection(synsets[domain].words):
            synset.offensive.update(words)
    for key, synset in synsets.items():
        for kind, other in synset.links:
            if kind == "derived" and synset.pos == "ADV":
                synsets[other].links.append((kind, key))  # WordNet stores one direction only
    return synsets


def read_senses(folder: Path) -> dict[str, list[tuple[Key, int]]]:
    """Each lemma's synsets in WordNet's order, with how often each was tagged in SemCor."""
    counts = {}
    # cntlist.rev has the same counts, but under the sense numbers of an older WordNet.
    for line in _lines(folder / "index.sense"):
        key, offset, _, count = line.split()
        lemma, rest = key.split("%")
        counts[lemma, _POS_OF_SENSE_KEY[rest[0]], offset] = int(count)
    senses: dict[str, list[tuple[Key, int]]] = {}
    for pos, name in _FILES.items():
        for line in _lines(folder / f"index.{name}"):
            lemma, _, n_senses, *fields = line.split()
            senses.setdefault(lemma.replace("_", " "), []).extend(
                ((pos, offset), counts[lemma, pos, offset]) for offset in fields[-int(n_senses) :]
            )
    return senses
