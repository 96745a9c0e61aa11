"""python -m scripts.lexicon.people WORDNET [OUTPUT]"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from spacy_lexsub.lexicon.en.lists import DATA, entries, read_lists

from .lists import write_lists
from .wordnet import Key, Synset, read_senses, read_synsets

_PEOPLE_FILE = "18"  # WordNet's lexicographer file noun.person
# Under these, a capitalised noun names a people, a nationality or a faith.
_GROUP_ROOTS = {
    "inhabitant",
    "native",
    "national",
    "religious person",
    "person of color",
    "Amerindian",
    "African",
    "Slav",
    "Jew",
    "White person",
    "Black person",
    "Semite",
    "disciple",
    "ethnic group",
}
_HUMAN_SHARE = 0.45
_WORD = re.compile("[a-z]+(?:-[a-z]+)?")


def build(
    wordnet: Annotated[Path, typer.Argument(exists=True, help="Folder of WordNet's data.noun")],
    output: Annotated[Path, typer.Argument()] = DATA / "people-wordnet.toml",
) -> None:
    """Rebuild the lists of words for people that come from WordNet."""
    synsets, senses = read_synsets(wordnet), read_senses(wordnet)
    lines = (wordnet / "data.noun").read_text("latin-1").splitlines()
    people = {("NOUN", line[:8]) for line in lines if line[9:11] == _PEOPLE_FILE}
    individuals = {("NOUN", line[:8]) for line in lines if " @i " in line}
    people -= individuals
    common = {word for synset in synsets.values() for word in synset.words if word.islower()}

    def human_share(lemma: str) -> float:
        nouns = [(k, n) for k, n in senses[lemma] if k[0] == "NOUN" and k not in individuals]
        weights = [(key in people, n + 1 / (i + 1) ** 2) for i, (key, n) in enumerate(nouns)]
        return sum(w for human, w in weights if human) / (sum(w for _, w in weights) or 1)

    roots = [
        key
        for key, synset in synsets.items()
        if key[0] == "NOUN" and _GROUP_ROOTS.intersection(synset.words)
    ]
    names = {
        word.lower()
        for key in _below(roots, synsets) & people
        for word in synsets[key].words
        if word[0].isupper() and word.lower() not in common and len(word) > 3
    }
    slurs = {word.lower() for key in people for word in synsets[key].offensive}
    reviewed = entries(re.sub("[*|]", "", " ".join(read_lists("people")["groups"].values())))
    slurs -= reviewed
    never = {
        word
        for word in slurs
        if all(word in map(str.lower, synsets[key].offensive) for key, _ in senses.get(word, ()))
    }
    lists = {
        "never": never,
        "demeaning": slurs - never,
        "names": names - never,
        "humans": (
            word
            for word in filter(_WORD.fullmatch, senses)
            if word in names or human_share(word) >= _HUMAN_SHARE
        ),
    }
    write_lists(output, "WordNet 3.0, by scripts/lexicon/people.py", lists)


def _below(roots: Iterable[Key], synsets: dict[Key, Synset]) -> set[Key]:
    found, waiting = set(), list(roots)
    while waiting:
        if (key := waiting.pop()) not in found:
            found.add(key)
            waiting += [other for kind, other in synsets[key].links if kind == "hyponym"]
    return found


if __name__ == "__main__":
    typer.run(build)
