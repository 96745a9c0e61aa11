"""The formats whose answers are inflected words: TSAR-2022, BenchLS and ProLex."""

import ast
import csv
import io
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from .items import Item
from .readers import parse_lines, read_text

_RANKED = re.compile(r"([1-9]\d*):(.+)")
_PROLEX_COLUMNS = ("Sentence", "prof_acc_subs")


def read_tabbed(path: Path) -> list[Item]:
    """TSAR-2022's format, or BenchLS's. Items are numbered from 1."""
    items = parse_lines(path, _tabbed_item, "a sentence, its word and the answers, between tabs")
    return [replace(item, id=str(number)) for number, item in enumerate(items, 1)]


def tabbed_fields(line: str) -> tuple[str, str, list[str]]:
    """A sentence, its word, and the words after them."""
    sentence, word, *others = (field.strip() for field in f"{line}\t".split("\t"))
    if not word:
        raise ValueError("no word follows the sentence")
    return sentence, word, list(filter(None, others))


def _tabbed_item(line: str) -> Item:
    sentence, word, others = tabbed_fields(line)
    if len(others) > 1 and others[0].isdigit() and _RANKED.fullmatch(others[1]):
        return _benchls_item(sentence.split(), word, int(others[0]), others[1:])
    plain = re.escape(word)
    whole = rf"(?<!\w){plain}(?!\w)"
    for pattern in (whole, f"(?i){whole}", plain):
        if found := re.search(pattern, sentence):
            answers = Counter(answer for answer in others if answer != word)
            return Item("", sentence, *found.span(), answers=answers)
    raise ValueError(f"{word[:40]!r} is not in the sentence")


def _benchls_item(tokens: list[str], word: str, index: int, entries: list[str]) -> Item:
    if not (places := [i for i, token in enumerate(tokens) if token.lower() == word.lower()]):
        raise ValueError(f"{word[:40]!r} is not a token of the sentence")
    # One of the published indices is off by one.
    index = min(places, key=lambda place: abs(place - index))
    answers: dict[str, float] = {}
    for entry in entries:
        if not (ranked := _RANKED.fullmatch(entry)):
            raise ValueError(f"{entry[:40]!r} is not rank:word")
        if ranked[2] != word:
            answers.setdefault(ranked[2], 1 / int(ranked[1]))
    start = sum(len(token) + 1 for token in tokens[:index])
    end = start + len(tokens[index])
    return Item("", " ".join(tokens), start, end, tokenised=True, answers=answers)


def read_prolex(path: Path) -> list[Item]:
    """The answers are those that people accepted and that are at the word's level or above."""
    rows, items = csv.DictReader(io.StringIO(read_text(path), newline="")), []
    try:
        for number, row in enumerate(rows, 1):
            sentence, listed = (row[column] for column in _PROLEX_COLUMNS)
            if not (found := re.search(r"\*\*(\S(?:.*?\S)??)\*\*", sentence)):
                raise ValueError("no word is marked **so**")
            words = ast.literal_eval(listed)
            if not (isinstance(words, list) and all(isinstance(word, str) for word in words)):
                raise ValueError("prof_acc_subs is not a list of words")
            text, start = sentence.replace("**", ""), found.start()
            answers = dict.fromkeys(words, 1.0)
            items.append(Item(str(number), text, start, start + len(found[1]), answers=answers))
    except (ValueError, KeyError, TypeError, SyntaxError, csv.Error) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise ValueError(
            f"{path}, line {rows.line_num}: expected ProLex's columns "
            f"{' and '.join(_PROLEX_COLUMNS)} ({cause})."
        ) from error
    return items
