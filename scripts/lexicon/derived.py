"""Works out ahead, by the plain rules, what the lexicon would otherwise work out as it runs."""

from collections.abc import Hashable, Iterable
from os.path import commonprefix
from pathlib import Path

import numpy as np

from spacy_lexsub.lexicon.base import Reading
from spacy_lexsub.lexicon.en.arrays import as_table, as_text
from spacy_lexsub.lexicon.en.dictionary import SPELLINGS
from spacy_lexsub.lexicon.en.morphology import Morphology
from spacy_lexsub.lexicon.en.tables import (
    BASE_TAG,
    PARTS_OF_SPEECH,
    POS_OF_TAG,
    TAGS,
    Tables,
    pack,
    unpack,
)
from spacy_lexsub.lexicon.en.wordnet import RELATIONS

from .relations import Relations, WordNet


def entries_of(tables: Tables) -> list[tuple[int, str]]:
    """Each word in each part of speech that WordNet gives it, in the order of their numbers."""
    first_senses: dict[tuple[int, str], int] = {}
    for word in range(len(tables.words)):
        for synset, pos in map(unpack, tables.senses[word]):
            first_senses.setdefault((word, PARTS_OF_SPEECH[pos]), synset)
    return sorted(first_senses, key=first_senses.__getitem__)


def relation_arrays(sources: Path) -> dict[str, np.ndarray]:
    tables = Tables(sources)
    wordnet, entries = WordNet(tables), entries_of(tables)
    rows: dict[str, list[list[int]]] = {
        "neighbours": [
            [tables.index[w] for w in Relations(wordnet, tables.words[word], pos).neighbours()]
            for word, pos in entries
        ],
        "circles": [sorted(wordnet.circle(word, pos)) for word, pos in entries],
    }
    classes = dict(map(unpack, tables.senses.values.tolist()))
    for synset in range(len(tables.members.lengths) - 1):
        for name, row in _of_synset(wordnet, synset, PARTS_OF_SPEECH[classes[synset]]).items():
            rows.setdefault(name, []).append(sorted(row))
    used = {synset for row in rows["opposites"] for synset in row}
    rows["spread"] = [row if synset in used else [] for synset, row in enumerate(rows["spread"])]
    return {key: array for name in rows for key, array in as_table(name, rows[name]).items()}


def _of_synset(wordnet: WordNet, synset: int, pos: str) -> dict[str, Iterable[int]]:
    around, parents = wordnet.around(synset, pos), wordnet.follow([synset], "hypernym")
    siblings = set(wordnet.follow(parents, "hyponym"))
    # A sibling that is a distant relative too must not count as a sibling, so it is spelt out.
    if any(around[sibling] == "distant" for sibling in siblings):
        parents, siblings = [], set()
    antonyms, opposites = wordnet.opposites([synset], pos)
    return {
        "around": [
            pack(other, RELATIONS.index(relation))
            for other, relation in around.items()
            if relation != "sibling" or other not in siblings
        ],
        "parents": parents,
        "children": wordnet.follow([synset], "hyponym"),
        "antonyms": antonyms,
        "opposites": opposites,
        "spread": wordnet.spread([synset], pos),
    }


class _Numbering(dict):
    """Numbers each distinct value as it is first looked up."""

    def __missing__(self, value: Hashable) -> int:
        self[value] = len(self)
        return self[value]


def _change(word: str, result: str) -> tuple[int, int, str]:
    """(end, tail, "lead|text"), such that `result` is lead + word[:-end] + text + word[-tail:]."""
    lead = result[:5] if result.startswith(("more ", "most ")) else ""
    result = result.removeprefix(lead)
    head = len(commonprefix([word, result]))
    tail = len(commonprefix([word[head:][::-1], result[head:][::-1]]))
    return len(word) - head, tail, f"{lead}|{result[head : len(result) - tail]}"


def answer_arrays(sources: Path) -> dict[str, np.ndarray]:
    rules = Morphology(sources)
    changes, paradigms, measures, signals, families, patterns, readings = (
        _Numbering() for _ in range(7)
    )
    changes[0, 0, "?|?"] = 0  # stands for None
    slots = [Reading("", POS_OF_TAG[tag], tag) for tag in TAGS]
    by_word = []
    for word in Tables(sources).words:
        paradigm = [
            *(rules.inflect(word, tag) for tag in TAGS),
            *(rules.lemma_as(word, slot) for slot in slots),
            *(rules.respell(word, spelling) for spelling in SPELLINGS),
        ]
        family, found = sorted(rules.forms(word)), rules._readings(word)
        results = dict.fromkeys([*paradigm, *family, *(reading.lemma for reading in found)])
        to = {each: changes[_change(word, each)] if each else 0 for each in results}
        by_word.append(
            (
                paradigms[tuple(to[each] for each in paradigm)],
                measures[tuple(signals[rules.word_signals(word, p)] for p in (*BASE_TAG, None))],
                families[tuple(sorted(to[form] for form in family))],
                patterns[tuple(readings[to[r.lemma], r.tag, r.weight] for r in found)],
            )
        )
    names = ("paradigm_of", "measures_of", "family_of", "readings_of")
    return {
        **dict(zip(names, np.array(by_word, np.int32).T)),
        "change_texts": as_text(change[2] for change in changes),
        "change_edges": np.array([change[:2] for change in changes], np.uint8),
        "paradigms": np.array(list(paradigms), np.int32).ravel(),
        "measures": np.array(list(measures), np.int32).ravel(),
        "word_signals": np.array(list(signals)),
        **as_table("families", list(families)),
        **as_table("readings", list(patterns)),
        "reading_changes": np.array([change for change, _, _ in readings], np.int32),
        "reading_tags": np.array([TAGS.index(tag) for _, tag, _ in readings], np.uint8),
        "reading_weights": np.array([weight for _, _, weight in readings]),
    }
