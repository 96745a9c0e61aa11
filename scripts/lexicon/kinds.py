"""The branches of WordNet whose members exclude each other: a mile is no kilometre."""

from functools import cache
from pathlib import Path

import numpy as np

from spacy_lexsub.lexicon.en.arrays import as_table
from spacy_lexsub.lexicon.en.tables import Tables

from .derived import entries_of
from .relations import WordNet
from .wordnet import Key, Synset

# Each kind's roots, as a noun and the opening of its definition. A word takes the first that fits.
_KINDS = (
    {"unit of measurement": "any division", "time unit": "a unit"},
    {"calendar month": "one of", "calendar day": "a day", "time of year": "one of"},
    {"integer": "any of", "common fraction": "the quotient"},
    {"compass point": "any of"},
    {"chromatic color": "a color", "achromatic color": "a color"},
    {"chemical element": "any of", "alloy": "a mixture"},
    {"relative": "a person related"},
    {"body part": "any part"},
    {"animal": "a living"},
    {"meal": "the food served"},
    {"beverage": "any liquid"},
    {"food": "any solid", "dish": "a particular item", "foodstuff": "a substance"},
    {"plant": "(botany)"},
    {"disease": "an impairment"},
    {"musical instrument": "any of"},
    {"sport": "an active", "athletic game": "a game"},
    {"fabric": "artifact made"},
    {"science": "a particular branch"},
    {"garment": "an article", "footwear": "covering for", "headdress": "clothing for"},
    {"furniture": "furnishings that"},
)
# The share of a word's uses that must fall in a kind.
_SHARE = 0.5


def kind_arrays(
    sources: Path, synsets: dict[Key, Synset], kept: list[Key]
) -> dict[str, np.ndarray]:
    """`kept` are the keys of the lexicon's synsets. The way to a root may lead through others."""
    tables = Tables(sources)
    wordnet, numbers = WordNet(tables), {key: number for number, key in enumerate(kept)}

    @cache
    def lineage(key: Key) -> frozenset[Key]:
        above = (lineage(other) for link, other in synsets[key].links if link == "hypernym")
        return frozenset([key]).union(*above)

    def root(noun: str, opening: str) -> Key:
        found = (kept[synset] for synset in wordnet.senses(tables.index[noun], "NOUN"))
        (key,) = (key for key in found if synsets[key].definition.startswith(opening))
        return key

    roots = [{root(*each) for each in kind.items()} for kind in _KINDS]
    kinds, lineages = [], []
    for word, pos in entries_of(tables):
        senses = wordnet.senses(word, pos) if pos == "NOUN" else {}
        above = [(lineage(kept[synset]), chance) for synset, chance in senses.items()]
        shares = (sum(chance for keys, chance in above if keys & each) for each in roots)
        kinds.append(next((kind for kind, share in enumerate(shares, 1) if share >= _SHARE), 0))
        known = {numbers[key] for keys, _ in above for key in keys if key in numbers}
        lineages.append(sorted(known) if kinds[-1] else [])
    return {"kinds": np.array(kinds, np.uint8), **as_table("lineages", lineages)}
