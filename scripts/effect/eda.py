"""Easy data augmentation (Wei and Zou, 2019), leaving entities whole and in their order."""

import random
from functools import cache

from spacy.lang.en import STOP_WORDS

from spacy_lexsub.lexicon.en.tables import ENGLISH, Tables, unpack

from .data import OUTSIDE, Sentence, Token

RATE = 0.1


def variant(sentence: Sentence, generator: random.Random) -> Sentence:
    tokens = list(sentence.tokens)
    operation = generator.choice([replace_word, insert_word, swap_words, delete_word])
    for _ in range(edit_count(sentence)):
        operation(tokens, generator)
    return sentence._replace(tokens=tuple(tokens))


def edit_count(sentence: Sentence) -> int:
    return max(1, int(RATE * len(sentence.tokens)))


def content_words(tokens: list[Token]) -> list[int]:
    return [
        i
        for i in _free(tokens)
        if tokens[i].text.isalpha() and tokens[i].text.lower() not in STOP_WORDS
    ]


def replace_word(tokens: list[Token], generator: random.Random) -> None:
    if drawn := _draw_synonym(tokens, generator):
        i, synonym = drawn
        tokens[i : i + 1] = synonym


def insert_word(tokens: list[Token], generator: random.Random) -> None:
    if drawn := _draw_synonym(tokens, generator):
        i = generator.choice([i for i, token in enumerate(tokens) if token.tag[0] != "I"])
        tokens[i:i] = drawn[1]


def swap_words(tokens: list[Token], generator: random.Random) -> None:
    if len(free := _free(tokens)) > 1:
        i, j = generator.sample(free, 2)
        tokens[i], tokens[j] = tokens[j], tokens[i]


def delete_word(tokens: list[Token], generator: random.Random) -> None:
    if len(free := _free(tokens)) > 1:
        del tokens[generator.choice(free)]


def _free(tokens: list[Token]) -> list[int]:
    return [i for i, token in enumerate(tokens) if token.tag == OUTSIDE]


def _draw_synonym(tokens: list[Token], generator: random.Random) -> tuple[int, list[Token]] | None:
    if not (places := [i for i in content_words(tokens) if synonyms(tokens[i].text.lower())]):
        return None
    i = generator.choice(places)
    return i, [Token(word) for word in generator.choice(synonyms(tokens[i].text.lower())).split()]


@cache
def synonyms(word: str) -> list[str]:
    """The members of all its senses in WordNet, uninflected."""
    tables = _tables()
    if (number := tables.index.get(word)) is None:
        return []
    lemmas = {number, *(unpack(packed)[0] for packed in tables.lemmas[number])}
    synsets = {unpack(packed)[0] for lemma in lemmas for packed in tables.senses[lemma]}
    members = {tables.words[member] for synset in synsets for member in tables.members[synset]}
    return sorted(members - {word})


@cache
def _tables() -> Tables:
    return Tables(ENGLISH)
