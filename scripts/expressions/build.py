"""python -m scripts.expressions.build WORDNET SCOWL TEXT [--leave-out CONLLU]"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from spacy.lang.en.lex_attrs import like_num

from spacy_lexsub.lexicon.en import English, grammar
from spacy_lexsub.lexicon.en.matching import PARTICLES
from spacy_lexsub.lexicon.en.phrasebook import COUNTED, FORMAT, WORDNET_KINDS, tokenized

from ..lexicon.wordnet import Key, Synset, read_synsets

_PHRASE = re.compile(r"[a-z][a-z'-]*(?: [a-z][a-z'-]*){1,6}")
_TOKEN = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|\S")
_FEWEST_PAIRS, _WEAKEST = 3, 0.25


def build(
    wordnet: Annotated[Path, typer.Argument(exists=True, help="Folder of WordNet's data.noun")],
    scowl: Annotated[Path, typer.Argument(exists=True, help="Folder of SCOWL's word lists")],
    text: Annotated[Path, typer.Argument(exists=True, help="English text, a sentence a line")],
    leave_out: Annotated[
        list[Path] | None, typer.Option(exists=True, help="CoNLL-U files of held-out sentences")
    ] = None,
    output: Path = COUNTED,
) -> None:
    """Collect WordNet's expressions, the pairs of words that attract each other, and names."""
    english = English()
    held_out = {
        _letters(line.removeprefix("# text = "))
        for path in leave_out or ()
        for line in path.read_text("utf-8").splitlines()
        if line.startswith("# text = ")
    }
    lines = text.read_text("utf-8").splitlines()
    sentences = [_TOKEN.findall(line) for line in lines if _letters(line) not in held_out]
    attraction = _attraction(sentences, english)
    lists: dict[str, Iterable[str]] = {
        **_expressions(read_synsets(wordnet), english),
        "pairs": attraction,
        "names": _names(sentences, scowl, english),
    }
    arrays = {
        name: np.frombuffer("\n".join(sorted(found)).encode(), "u1")
        for name, found in lists.items()
    }
    strengths = np.array([round(255 * attraction[pair]) for pair in sorted(attraction)], "u1")
    np.savez_compressed(output, allow_pickle=False, format=FORMAT, attraction=strengths, **arrays)
    print(f"{len(sentences):,} sentences;", {name: len(list(x)) for name, x in lists.items()})


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.lower())


def _expressions(synsets: dict[Key, Synset], english: English) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {kind: set() for kind in WORDNET_KINDS}
    for synset in synsets.values():
        for written in synset.words:
            phrase = re.sub(r"\bsome(one|body)'s", "one's", written.lower())
            words = phrase.split()
            own = [word for word in words if word not in grammar.FUNCTION_WORDS]
            # Latin names and the like hold no word that anyone would swap.
            if not _PHRASE.fullmatch(phrase) or all(english._level(word) > 50 for word in own):
                continue
            if kind := _kind(written, words, synset):
                found[kind].add(tokenized(phrase))
    return found


def _kind(written: str, words: list[str], synset: Synset) -> str | None:
    if synset.pos == "VERB":
        if words[0] == "be":
            return None
        if len(words) == 2 and words[1] in PARTICLES:
            return "particle"
        return "prepositional" if set(words[1:]) <= grammar.FUNCTION_WORDS | PARTICLES else "verb"
    if any(map(like_num, words)) and all(like_num(word) or word == "times" for word in words):
        return None
    if synset.pos == "ADJ" and len(words) == 2 and words[1] in grammar.PREPOSITIONS:
        return None  # "proud of" is an adjective with its frame
    if synset.pos == "NOUN" and words[0].endswith("ing") and words[-1] in grammar.FUNCTION_WORDS:
        return None  # "looking for" is far more often a verb
    if synset.pos != "NOUN":
        return "adjective" if synset.pos == "ADJ" else "adverb"
    if all(word[0].isupper() or word in grammar.FUNCTION_WORDS for word in written.split()):
        return "name"
    if words[0] in grammar.FUNCTION_WORDS - grammar.ADVERBIALS:
        return None  # "the city", "no man's land"
    return "term"


def _attraction(sentences: list[list[str]], english: English) -> dict[str, float]:
    """Normalised pointwise mutual information, less for pairs that were seldom seen."""
    firsts: Counter[str] = Counter()
    seconds: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    for sentence in sentences:
        words = [word.lower() for word in sentence]
        lemmas = [english._facts_of(word).lemma for word in words]
        firsts.update(words)
        seconds.update(lemmas)
        pairs.update(zip(words, lemmas[1:]))
    total, found = firsts.total(), {}
    for (first, second), count in pairs.items():
        if count < _FEWEST_PAIRS or not (first[0].isalpha() and second[0].isalpha()):
            continue
        if first in grammar.FUNCTION_WORDS and second in grammar.FUNCTION_WORDS:
            continue
        share = (count - 2) / total
        strength = math.log(share * total**2 / (firsts[first] * seconds[second])) / -math.log(share)
        if strength > _WEAKEST:
            found[f"{first} {second}"] = (strength - _WEAKEST) / (1 - _WEAKEST)
    return found


def _names(sentences: list[list[str]], scowl: Path, english: English) -> set[str]:
    """Words that are names far more often than not, though some are rare common words too."""
    inner: dict[str, Counter[bool]] = defaultdict(Counter)
    for sentence in sentences:
        if sentence and any(word.istitle() for word in sentence):  # some sources have no capitals
            for previous, word in zip(sentence, sentence[1:]):
                if previous.isalpha() and (word.istitle() or word.islower()):
                    inner[word.lower()][word.istitle()] += 1
    listed = {
        word.lower()
        for path in scowl.iterdir()
        if re.fullmatch(r"(english|american|british)-(upper|proper-names)\.[1-6]\d", path.name)
        for word in path.read_text("latin-1").split()
        if word.istitle() and word.isalpha()
    }
    names = set()
    for word in listed - grammar.FUNCTION_WORDS:
        capital, lower = inner[word][True], inner[word][False]
        uses = sum(sum(english._uses(r.lemma, r.pos)) for r in english.readings(word))
        unused = english._level(word) > 50 or (not uses and not lower and english._level(word) > 35)
        if unused or (capital >= 3 and capital >= 6 * lower and (uses < 5 or not lower)):
            names.add(word)
    return names


if __name__ == "__main__":
    typer.run(build)
