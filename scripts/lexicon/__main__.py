"""python -m scripts.lexicon WORDNET SCOWL [OUTPUT]"""

import re
from collections import defaultdict
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import typer

from spacy_lexsub.cli.options import unquoted_path
from spacy_lexsub.lexicon.en.arrays import as_table, as_text, write_archive
from spacy_lexsub.lexicon.en.tables import (
    BASE_TAG,
    ENGLISH,
    FORMAT,
    LINKS,
    OFFENSIVE,
    PARTS_OF_SPEECH,
    TAGS,
    UNLISTED,
    pack,
)

from .derived import answer_arrays, relation_arrays
from .inflections import forms_of, parts_of_speech
from .kinds import kind_arrays
from .scowl import Scowl
from .wordnet import Key, Synset, read_senses, read_synsets

_RAREST_WORD = 60  # among the words that WordNet lacks
_EVERYDAY_WORD = 35
_COMMONEST_WORD = 10
_DEFINING_WORDS = 3
# SemCor uses in a harmless sense that clear an everyday word which also has an offensive one.
_HARMLESS_USES = 4

Forms = dict[str, list[tuple[str, str]]]
Senses = dict[str, list[tuple[Key, int]]]


def build(
    wordnet: Annotated[
        Path, typer.Argument(parser=unquoted_path, help="Folder of WordNet's data.noun")
    ],
    scowl: Annotated[
        Path, typer.Argument(parser=unquoted_path, help="Folder of SCOWL's word lists")
    ],
    output: Annotated[Path, typer.Argument()] = ENGLISH,
) -> None:
    """Rebuild the English lexicon."""
    with_names = read_synsets(wordnet)
    synsets = {key: synset for key, synset in with_names.items() if synset.common_words}
    senses = {
        lemma: kept
        for lemma, found in read_senses(wordnet).items()
        if (kept := [(k, n) for k, n in found if k in synsets and lemma in synsets[k].common_words])
    }
    lists = Scowl(scowl)
    listed = {word for word, level in lists.levels.items() if level <= _RAREST_WORD}
    forms = _forms(senses, listed, lists.levels)
    lemmas: Forms = defaultdict(list)
    for lemma, found in forms.items():
        for form, tag in found:
            lemmas[form].append((lemma, tag))
    offensive = _offensive(synsets, senses, lemmas, lists.levels)
    variants = lists.variants(synset.common_words for synset in synsets.values())

    words = sorted(listed | lemmas.keys() | offensive)
    index = {word: i for i, word in enumerate(words)}
    synset_index = {key: i for i, key in enumerate(synsets)}

    def tagged(table: Forms) -> list[list[int]]:
        return [[pack(index[w], TAGS.index(tag)) for w, tag in table.get(k, ())] for k in words]

    tables = {
        "forms": tagged(forms),
        "lemmas": tagged(lemmas),
        "senses": [
            [pack(synset_index[k], PARTS_OF_SPEECH.index(k[0])) for k, _ in senses.get(w, ())]
            for w in words
        ],
        "counts": [[count for _, count in senses.get(word, ())] for word in words],
        "variants": [[index[v] for v in variants.get(w, ()) if v in index] for w in words],
        "members": [[index[word] for word in s.common_words] for s in synsets.values()],
        "links": [
            sorted({pack(synset_index[k], LINKS.index(r)) for r, k in s.links if k in synsets})
            for s in synsets.values()
        ],
        "defining": [[index[w] for w in _defining(s, senses)] for s in synsets.values()],
    }
    flags = [lists.flags.get(word, 0) | OFFENSIVE * (word in offensive) for word in words]
    arrays = {
        "words": as_text(words),
        "levels": np.array([lists.levels.get(word, UNLISTED) for word in words], np.uint8),
        "flags": np.array(flags, np.uint8),
    }
    for name, rows in tables.items():
        arrays |= as_table(name, rows)
    with TemporaryDirectory() as folder:
        sources = Path(folder) / "sources.npz"
        write_archive(sources, FORMAT, arrays)
        arrays |= relation_arrays(sources) | answer_arrays(sources)
        arrays |= kind_arrays(sources, with_names, list(synsets))
    write_archive(output, FORMAT, arrays)
    print(f"{len(words):,} words, {len(synsets):,} synsets, {output.stat().st_size:,} bytes")


def _forms(senses: Senses, listed: set[str], levels: dict[str, int]) -> Forms:
    forms: Forms = {}
    for lemma in sorted(senses.keys() | listed):
        known = {key[0] for key, _ in senses.get(lemma, ())} or parts_of_speech(lemma)
        if known:
            forms[lemma] = [
                form for pos in BASE_TAG if pos in known for form in forms_of(lemma, pos, levels)
            ]
    return forms


def _defining(synset: Synset, senses: Senses) -> list[str]:
    """The words of a synset's own class that open the clauses of its definition."""
    found: list[str] = []
    for clause in re.sub(r"\(.*?\)", "", synset.definition).split(";"):
        words = re.findall("[a-z]+", clause)[:6]
        if {"not", "without", "lacking", "no", "free"}.intersection(words):
            continue
        for word in words:
            uses = [(key[0] == synset.pos, count + 1) for key, count in senses.get(word, ())]
            own = sum(count for same, count in uses if same)
            if len(word) > 2 and 3 * own > sum(count for _, count in uses):
                found.append(word)
    return [word for word in dict.fromkeys(found) if word not in synset.words][:_DEFINING_WORDS]


def _offensive(
    synsets: dict[Key, Synset], senses: Senses, lemmas: Forms, levels: dict[str, int]
) -> set[str]:
    """Words that either source marks, unless their use is mostly harmless."""
    profanity = set(
        (files("better_profanity") / "profanity_wordlist.txt").read_text("utf-8").splitlines()
    )
    marked = {word for synset in synsets.values() for word in synset.offensive}
    offensive = set()
    for word in senses.keys() & (marked | profanity):
        harmless = [n for key, n in senses[word] if word not in synsets[key].offensive]
        # Each source has false alarms ("queen", "kill"), but seldom the same one.
        agreed = word in marked and word in profanity
        level = levels.get(word, UNLISTED)
        # SemCor is small, and one of the commonest words needs less of its evidence.
        needed = 5 * _HARMLESS_USES if agreed else _HARMLESS_USES - (level <= _COMMONEST_WORD)
        if level > _EVERYDAY_WORD or sum(harmless) < needed:
            offensive.add(word)
    offensive |= {word for word in profanity if word.isalpha() and word not in lemmas}
    # The forms of an offensive lemma, and phrases built on an unambiguous one.
    for form, readings in lemmas.items():
        harmless_itself = form in senses and form not in offensive
        if not harmless_itself and all(lemma in offensive for lemma, _ in readings):
            offensive.add(form)
    strong = offensive & marked & profanity
    return offensive | {lemma for lemma in senses if strong.intersection(re.split("[ -]", lemma))}


if __name__ == "__main__":
    typer.run(build)
