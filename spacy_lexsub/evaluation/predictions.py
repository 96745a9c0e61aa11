"""A system's answers: their files, in the SemEval and Swords formats, and their scores."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..lexicon import lexicon_for
from ..scoring.metrics import (
    Counts,
    gap_counts,
    pooled_shares,
    semeval_counts,
    swords_counts,
    with_gold_capitals,
)
from ..scoring.trust import FirstWord, precision_by_coverage
from .items import Dataset, Item
from .readers import parse_lines, read_text

Answer = Sequence[tuple[str, float]]


@dataclass(frozen=True)
class Predictions:
    # By item id, best first.
    answers: Mapping[str, Answer]
    lemmatised: bool = True
    # In a SemEval "best" file every guess is a best guess, and they share the credit.
    all_best: bool = False

    def counts(self, dataset: Dataset, task: str) -> list[Counts]:
        """Each item's counts. One that has no answer scores 0."""
        return [self._counts(item, task) for item in dataset.items]

    def trust(self, dataset: Dataset, task: str) -> dict[str, float]:
        """Precision against coverage, for items with verdicts. The answers are as written."""
        if task != "generate":
            raise ValueError(f"{dataset.name} has no ranking task. Leave out --task.")
        firsts = (next(iter(self.answers.get(item.id, ())), None) for item in dataset.items)
        return precision_by_coverage(
            [FirstWord.of(first, item.fine or {}) for first, item in zip(firsts, dataset.items)]
        )

    def _counts(self, item: Item, task: str) -> Counts:
        guesses = [word for word, _ in self.answers.get(item.id, ())]
        if not (self.lemmatised or item.judgements):
            guesses = [lexicon_for("en").lemma(word.lower(), item.pos) for word in guesses]
        guesses = [gold_form(item, word) for word in guesses]
        if item.judgements:
            own = gold_form(item, item.text[item.start : item.end])
            lemmas = [lemma for lemma in dict.fromkeys(guesses) if lemma != own]
            if task == "rank":
                return gap_counts(shares_of(item), lemmas, single_words=False)
            return swords_counts(shares_of(item), lemmas)
        if task == "rank":
            return gap_counts(item.ranking_gold, guesses, single_words=True)
        return semeval_counts(item.gold, guesses, max(1, len(guesses)) if self.all_best else 1)

    def write(self, dataset: Dataset, stem: Path, task: str) -> None:
        lemmatised = self.lemmatised and not dataset.has_verdicts
        data = {"substitutes_lemmatized": lemmatised, "substitutes": self.answers}
        Path(f"{stem}.predictions.json").write_text(json.dumps(data) + "\n", "utf-8")
        for suffix, mark, n in (
            (("best", "::", 1), ("oot", ":::", 10)) if task == "generate" else ()
        ):
            lines = (
                f"{item.key} {item.id} {mark} "
                f"{';'.join(word for word, _ in self.answers[item.id][:n])}\n"
                for item in dataset.items
            )
            Path(f"{stem}.{suffix}").write_text("".join(lines), "utf-8")


def gold_form(item: Item, lemma: str) -> str:
    """The key under which the item's gold, or else `shares_of(item)`, would hold a lemma."""
    if item.judgements:
        return swords_lemmatiser(item)(lemma)
    target = f"{item.text[item.start : item.end]} {item.lemma or ''}"
    return with_gold_capitals(lemma, item.ranking_gold, target)


def swords_lemmatiser(item: Item) -> Callable[[str], str]:
    """As WordNet does it: the shortest lemma that a word can have in the target's class."""

    def lemmatise(word: str) -> str:
        word = word.strip().lower()
        readings = lexicon_for("en").readings(word) if word.isalpha() else ()
        return min((each.lemma for each in readings if each.pos == item.pos), key=len, default=word)

    return lemmatise


def shares_of(item: Item) -> dict[str, float]:
    return pooled_shares(item.judgements, item.text[item.start : item.end], swords_lemmatiser(item))


def read_predictions(path: Path) -> Predictions:
    text = read_text(path)
    return _read_swords(path, text) if text.lstrip().startswith("{") else _read_semeval(path)


def _read_swords(path: Path, text: str) -> Predictions:
    expected = '{"substitutes_lemmatized": true, "substitutes": {id: [[word, score], ...]}}'
    try:
        data = json.loads(text)
        answers = {id_: _swords_answer(id_, each) for id_, each in data["substitutes"].items()}
        return Predictions(answers, bool(data.get("substitutes_lemmatized", False)))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{path}: expected {expected} ({error}).") from error


def _swords_answer(id_: str, entries: Any) -> Answer:
    """Words with scores, which may be infinite, or bare words, best first."""
    if not isinstance(entries, list):
        raise ValueError(f"item {id_} has no list")
    pairs = []
    for rank, entry in enumerate(entries):
        match entry:
            case str(word):
                pairs.append((word, float(-rank)))
            case [str(word), int(score) | float(score)] if score == score:  # NaN has no rank
                pairs.append((word, score))
            case _:
                raise ValueError(f"see word {rank + 1} of item {id_}")
    return sorted(pairs, key=lambda pair: -pair[1])


def _read_semeval(path: Path) -> Predictions:
    marks, seen = set(), set()

    def parse(line: str) -> tuple[str, Answer]:
        found = re.fullmatch(r".+\s(\S+)\s+(:::?)(.*)", line)
        if found is None:
            raise ValueError("the line has no id followed by :: or :::")
        if found[1] in seen:
            raise ValueError(f"item {found[1]} is answered twice")
        marks.add(found[2])
        seen.add(found[1])
        words = filter(None, map(str.strip, found[3].split(";")))
        return found[1], [(word, -rank) for rank, word in enumerate(words)]

    answers = dict(parse_lines(path, parse, "lemma.pos id ::: word;word"))
    return Predictions(answers, all_best=marks == {"::"})
