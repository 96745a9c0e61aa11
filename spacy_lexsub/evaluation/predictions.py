"""A system's answers: their files, in the SemEval, Swords and TSAR formats, and their scores."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

from ..lexicon import lexicon_for
from ..scoring.metrics import (
    Counts,
    gap_counts,
    pooled_shares,
    semeval_counts,
    swords_counts,
    tsar_counts,
    with_gold_capitals,
)
from ..scoring.trust import FirstWord, precision_by_coverage
from .items import Dataset, Item
from .readers import parse_lines, read_text
from .written import tabbed_fields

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
        if task != "generate" and dataset.has_written_answers:
            raise ValueError(f"{dataset.name} has no ranking task. Leave out --task.")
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
        if item.answers is not None:
            return tsar_counts(item.answers, guesses, item.text[item.start : item.end])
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
        lemmatised = self.lemmatised and not (dataset.has_verdicts or dataset.has_written_answers)
        answers = {id_: _descending(answer) for id_, answer in self.answers.items()}
        data = {"substitutes_lemmatized": lemmatised, "substitutes": answers}
        Path(f"{stem}.predictions.json").write_text(json.dumps(data) + "\n", "utf-8")
        if dataset.has_written_answers:
            rows = (
                [*_tsar_key(item), *(word for word, _ in self.answers[item.id][:10])]
                for item in dataset.items
            )
            text = "".join("\t".join(row) + "\n" for row in rows)
            Path(f"{stem}.predictions.tsv").write_text(text, "utf-8")
            return
        for suffix, mark, n in (
            (("best", "::", 1), ("oot", ":::", 10)) if task == "generate" else ()
        ):
            lines = (
                f"{item.key} {item.id} {mark} "
                f"{';'.join(word for word, _ in self.answers[item.id][:n])}\n"
                for item in dataset.items
            )
            Path(f"{stem}.{suffix}").write_text("".join(lines), "utf-8")


def _descending(answer: Answer) -> Answer:
    """Scorers sort by score and `level` does not, so no score may pass the one before it."""
    ceilings = accumulate((score for _, score in answer), min)
    return [(word, ceiling) for (word, _), ceiling in zip(answer, ceilings)]


def _tsar_key(item: Item) -> tuple[str, str]:
    return re.sub(r"[\t\r\n]", " ", item.text), item.text[item.start : item.end]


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


def read_predictions(path: Path, dataset: Dataset | None = None) -> Predictions:
    """TSAR's format has no ids, and so needs the data set."""
    text = read_text(path)
    if dataset and dataset.has_written_answers and not re.match(r'\s*\{\s*"', text):
        return _read_tsar(path, dataset)
    return _read_swords(path, text) if text.lstrip().startswith("{") else _read_semeval(path)


def _read_tsar(path: Path, dataset: Dataset) -> Predictions:
    def key(sentence: str, word: str) -> tuple[str, ...]:
        return (*sentence.split(), word.lower())

    lines = parse_lines(path, tabbed_fields, "a sentence, its word and the guesses, between tabs")
    guesses = {key(sentence, word): words for sentence, word, words in lines}
    found = ((item.id, guesses.get(key(*_tsar_key(item)))) for item in dataset.items)
    answers = {id_: _swords_answer(id_, words) for id_, words in found if words is not None}
    return Predictions(answers, lemmatised=False)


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
