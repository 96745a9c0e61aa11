"""The training samples and test sets, as plain values."""

import csv
import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_lexsub.evaluation.datasets import published_file

# The pool holds twice the largest training set, so that each seed trains on other requests.
ROUNDS, ROUND_PER_CLASS = 2, 10
TWEETS, HELD_OUT = 500, 2000
OUTSIDE = "O"


class Token(NamedTuple):
    text: str
    space: bool = True
    tag: str = OUTSIDE


class Sentence(NamedTuple):
    tokens: tuple[Token, ...]
    label: str = ""

    @classmethod
    def of(cls, doc: Doc, label: str) -> "Sentence":
        tags = [f"{t.ent_iob_}-{t.ent_type_}" if t.ent_type else OUTSIDE for t in doc]
        tokens = [Token(t.text, bool(t.whitespace_), tag) for t, tag in zip(doc, tags)]
        return cls(tuple(tokens), label)

    @property
    def text(self) -> str:
        return "".join(token.text + " " * token.space for token in self.tokens)

    def doc(self, vocab: Vocab, *, entities: bool = True) -> Doc:
        words, spaces, tags = map(list, zip(*self.tokens))
        return Doc(vocab, words, spaces, ents=tags if entities else None)


class Corpus(NamedTuple):
    pool: list[Sentence]  # all that any run trains on, so substitutes are found once
    tests: dict[str, list[Sentence]]


def banking77(folder: Path, *, held_out: bool, reworded: Path | None) -> Corpus:
    train = read_requests(published_file("banking77_train.csv", folder, "Banking77"))
    pool: list[Sentence] = []
    # In rounds, so that a larger pool keeps the substitutes found for a smaller one.
    for _ in range(ROUNDS):
        pool += per_class(_unused(train, pool), ROUND_PER_CLASS, seed=0)
    if held_out:
        return Corpus(pool, {"held-out": _held_out(train, pool)})
    tests = {"test": read_requests(published_file("banking77_test.csv", folder, "Banking77"))}
    if reworded:
        tests["reworded"] = read_requests(reworded)
        if unknown := {s.label for s in tests["reworded"]} - {s.label for s in pool}:
            raise ValueError(f"{reworded} has the category {min(unknown)!r}. Use Banking77's.")
    return Corpus(pool, tests)


def wnut(folder: Path, *, held_out: bool) -> Corpus:
    train = read_tweets(published_file("wnut17train.conll", folder, "WNUT"))
    pool = random.Random(0).sample(train, TWEETS)
    if held_out:
        return Corpus(pool, {"held-out": _held_out(train, pool)})
    return Corpus(pool, {"dev": read_tweets(published_file("emerging.dev.conll", folder, "WNUT"))})


def per_class(sentences: Sequence[Sentence], count: int, seed: int) -> list[Sentence]:
    classes, generator = defaultdict(list), random.Random(seed)
    for sentence in sentences:
        classes[sentence.label].append(sentence)
    return [each for members in classes.values() for each in generator.sample(members, count)]


def _unused(train: Sequence[Sentence], pool: Sequence[Sentence]) -> list[Sentence]:
    used = set(pool)
    return [each for each in train if each not in used]


def _held_out(train: Sequence[Sentence], pool: Sequence[Sentence]) -> list[Sentence]:
    return random.Random(0).sample(_unused(train, pool), HELD_OUT)


def read_requests(path: Path) -> list[Sentence]:
    tokenise, requests = spacy.blank("en").make_doc, []
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file)
        for row in rows:
            text, label = " ".join((row.get("text") or "").split()), row.get("category")
            if not text or not label:
                raise ValueError(
                    f"{path}, line {rows.line_num}: fill the columns `text` and `category`."
                )
            requests.append(Sentence.of(tokenise(text), label))
    if not requests:
        raise ValueError(f"{path} has no requests. Give it the columns `text` and `category`.")
    return requests


def read_tweets(path: Path) -> list[Sentence]:
    rows = [line.split() for line in path.read_text("utf-8").split("\n")]
    return [
        Sentence(tuple(Token(word, tag=tag) for word, tag in tweet))
        for filled, tweet in groupby(rows, bool)
        if filled
    ]
