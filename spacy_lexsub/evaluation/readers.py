"""Reads the benchmarks' files, and users' own JSONL."""

import gzip
import html
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import ConfigDict, Field, NonNegativeInt, PositiveFloat

from ..corpus.decoding import AS_WINDOWS_1252, decode
from ..pipeline.config import Checked
from ..scoring.metrics import is_single_word
from .items import Item

T = TypeVar("T")
_POS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "j": "ADJ", "r": "ADV"}
# The implicit labels are those of LS07 and CoInCo in Swords' format.
_SWORDS_VOTES = {"TRUE": 1, "TRUE_IMPLICIT": 1, "FALSE": 0, "FALSE_IMPLICIT": 0}


def read_text(path: Path) -> str:
    """UTF-8 or UTF-16, where the benchmarks' stray bytes are taken as Windows-1252."""
    return decode(path.read_bytes(), errors=AS_WINDOWS_1252)


def parse_lines(path: Path, parse: Callable[[str], T], expected: str) -> Iterator[T]:
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(path)), 1):
        if line.strip():
            try:
                yield parse(line)
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                cause = f"{error} is missing" if isinstance(error, KeyError) else error
                raise ValueError(
                    f"{path}, line {number}: expected {expected} ({cause})."
                ) from error


def _semeval_item(key: str, id_: str, left: list[str], target: str, right: list[str]) -> Item:
    found = re.fullmatch(r"(.+?)(?:\.[nvar])?\.([nvarNVJR])", key)
    if found is None or not target:
        raise ValueError(f"{key!r} is no lemma.pos, or its target is empty")
    start = sum(len(word) + 1 for word in left)
    text = " ".join([*left, target, *right])
    pos = _POS[found[2].lower()]
    return Item(
        id_, text, start, start + len(target), found[1].lower(), pos, key=key, tokenised=True
    )


def read_tokenised(path: Path) -> list[Item]:
    def parse(line: str) -> Item:
        key, id_, index, sentence = line.split("\t")
        words, at = sentence.split(" "), int(index)
        if not 0 <= at < len(words):
            raise ValueError(f"there is no token {at}")
        left, right = (list(filter(None, side)) for side in (words[:at], words[at + 1 :]))
        return _semeval_item(key, id_, left, words[at], right)

    return list(parse_lines(path, parse, "lemma.pos, id, token index and sentence, between tabs"))


def read_xml(path: Path) -> list[Item]:
    """SemEval's own file, which is not well-formed and so defeats an XML parser."""
    text, key = read_text(path), ""
    items = []
    for tag in re.finditer(
        r'<lexelt item="([^"]*)"|<instance id="([^"]*)">(.*?)(?=</?instance|\Z)', text, re.S
    ):
        if tag[1] is not None:
            key = tag[1]
            continue
        parts = re.search("<context>(.*)<head>(.*)</head>(.*)</context>", tag[3], re.S)
        try:
            if parts is None:
                raise ValueError("it has no <context> with a <head>")
            # The task's tokeniser split some entities from their semicolons.
            left, target, right = (
                html.unescape(re.sub(r"(&#\d+) ;", r"\1;", p)).split() for p in parts.groups()
            )
            items.append(_semeval_item(key, tag[2], left, " ".join(target), right))
        except ValueError as error:
            line = text.count("\n", 0, tag.start()) + 1
            raise ValueError(f"{path}, line {line}: bad instance ({error}).") from error
    return items


def read_gold(path: Path) -> dict[str, dict[str, float]]:
    def parse(line: str) -> tuple[str, dict[str, float]]:
        head, entries = line.split("::", 1)
        pairs = (
            entry.rsplit(" ", 1) for entry in entries.removeprefix(" ").split(";") if entry.strip()
        )
        return head.split()[-1], {word: int(count) for word, count in pairs}

    return dict(parse_lines(path, parse, "lemma.pos id :: word count;word count;"))


def read_candidates(path: Path) -> dict[str, list[str]]:
    def parse(line: str) -> tuple[str, list[str]]:
        key, words = line.split("::", 1)
        return key, [word for word in words.split(";") if word.strip()]

    return dict(parse_lines(path, parse, "lemma.pos::word;word"))


def read_swords(path: Path) -> list[Item]:
    try:
        content = path.read_bytes()
        data = json.loads(gzip.decompress(content) if content[:2] == b"\x1f\x8b" else content)
        judgements: dict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
        for id_, substitute in data["substitutes"].items():
            labels, own = data["substitute_labels"][id_], judgements[substitute["target_id"]]
            yes, asked = own.get(substitute["substitute"], (0, 0))
            votes = [_SWORDS_VOTES[label] for label in labels if label != "UNSURE"]
            own[substitute["substitute"]] = (yes + sum(votes), asked + len(votes))
        return [
            Item(
                id_,
                data["contexts"][target["context_id"]]["context"],
                target["offset"],
                target["offset"] + len(target["target"]),
                (extra := target.get("extra") or {}).get("coinco_lemma"),
                target["pos"],
                judgements=judgements[id_],
                candidates=list(judgements[id_]),
                key=semeval_key(target["target"], target["pos"]),
                coinco_ids=extra.get("coinco_ids", ()),
            )
            for id_, target in data["targets"].items()
        ]
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        EOFError,
        zlib.error,
        gzip.BadGzipFile,
    ) as error:
        raise ValueError(
            f"{path} is not a whole Swords file ({error!r}). A file of your own ends in .jsonl."
        ) from error


def semeval_key(lemma: str, pos: str | None) -> str:
    letter = next((letter for letter, name in _POS.items() if name == pos), "n")
    return f"{'_'.join(lemma.split())}.{letter}"


def read_jsonl(path: Path) -> list[Item]:
    seen: set[str] = set()

    def parse(line: str) -> Item:
        item = _own_item(json.loads(line), str(len(seen) + 1))
        if item.id in seen or item.id.split() != [item.id]:
            raise ValueError(f"the id {item.id!r} is used twice, or has a space")
        seen.add(item.id)
        return item

    items = list(parse_lines(path, parse, 'an object with "text", "start", "end" and "gold"'))
    return with_pooled_candidates(items)


class _OwnItem(Checked):
    model_config = ConfigDict(extra="ignore")
    kind = "field"

    text: str = Field(description="a string")
    start: int = Field(ge=0, description="a character offset in the text")
    end: int = Field(description="a character offset in the text")
    lemma: str | None = Field(None, description="a string")
    pos: Literal["NOUN", "VERB", "ADJ", "ADV"] | None = None
    gold: dict[str, PositiveFloat] = Field({}, description='an object such as {"big": 2}')
    judgements: dict[str, list[NonNegativeInt]] = Field({}, description="[accepted, asked] by word")
    fine: dict[str, bool] | None = Field(None, description='an object such as {"big": true}')
    candidates: list[str] | None = Field(None, description="a list of words")


def _own_item(record: dict[str, Any], number: str) -> Item:
    own = _OwnItem.of(record)
    target = own.text[own.start : own.end]
    if not own.start < own.end <= len(own.text):
        raise ValueError("start and end must be character offsets in the text")
    if target.strip() != target:
        raise ValueError(f"the target {target!r} begins or ends with a space")
    judgements = {word: (yes, asked) for word, (yes, asked) in own.judgements.items()}
    if any(yes > asked for yes, asked in judgements.values()):
        raise ValueError("a judgement is [accepted, asked]")
    return Item(
        str(record.get("id", number)),
        own.text,
        own.start,
        own.end,
        own.lemma,
        own.pos,
        record.get("gold", {}) if judgements or own.fine is not None else record["gold"],
        judgements=judgements,
        candidates=list(judgements) if own.candidates is None else own.candidates,
        key=semeval_key(own.lemma or target.lower(), own.pos),
        fine=own.fine,
    )


def with_pooled_candidates(items: list[Item]) -> list[Item]:
    """Give an item without candidates the gold words of all items with its lemma."""
    pools: dict[str, set[str]] = defaultdict(set)
    for item in items:
        pools[item.key].update(item.gold)

    def candidates(item: Item) -> list[str]:
        words = item.candidates or sorted(pools[item.key])
        # Except on Swords, GAP ignores phrases, so scoring them would only cost time.
        return [word for word in words if item.judgements or is_single_word(word)]

    return [replace(item, candidates=candidates(item)) for item in items]
