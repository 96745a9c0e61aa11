"""CoNLL: a token a line, and a blank line between sentences. CoNLL-U is one kind."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from .text import Line

_PREFIXED = re.compile(r"(?:^|[=|])[BIESLU]-")
_CHUNK = re.compile(r"[BIESLU]-(NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP)")
# Tokenisers cut these off the word before, and the model reads them better joined to it.
_CUT_OFF = re.compile(r"[.,;:!?]+|['’]\w\w?|n['’]t", re.IGNORECASE)
_ID, _FORM, _LEMMA, _UPOS, _MISC = 0, 1, 2, 3, 9  # CoNLL-U's columns


def is_entity_tag(tag: object) -> bool:
    """As "B-PER" is, and neither "O" nor a chunk's "B-NP"."""
    return isinstance(tag, str) and bool(_PREFIXED.search(tag)) and is_in_entity(tag)


def is_in_entity(tag: object) -> bool:
    """For a column that has "O", whose other tags may have no prefix."""
    return tag != "O" and not _CHUNK.fullmatch(str(tag))


def detokenised(words: Iterable[str]) -> str:
    text = ""
    for word in words:
        is_possessive = word in ("'", "’") and text.endswith("s")
        text += word if not text or is_possessive or _CUT_OFF.fullmatch(word) else f" {word}"
    return text


@dataclass(frozen=True)
class Sentence:
    comments: list[str]
    # Each line, as its cells with the gaps between them, so that cell i is at 2 * i.
    lines: list[list[str]]

    @property
    def is_text(self) -> bool:
        return bool(self.lines) and self.lines[0][0] != "-DOCSTART-"

    @property
    def _rows(self) -> list[list[str]]:
        return [line[::2] for line in self.lines]

    @property
    def _is_conllu(self) -> bool:
        return all(
            len(row) == 10 and re.fullmatch(r"\d+([-.]\d+)?", row[_ID]) for row in self._rows
        )

    @property
    def _column(self) -> int:
        """The words', which follow their numbers if they have any."""
        rows = self._rows
        numbered = len(rows[0]) > 2 and all(row[0] == str(i) for i, row in enumerate(rows, 1))
        return _FORM if numbered or self._is_conllu else 0

    def _written(self) -> list[int]:
        """The lines that make up the text. In CoNLL-U, "don't" stands for its two words."""
        if not self._is_conllu:
            return list(range(len(self.lines)))
        found, covered = [], 0
        for i, row in enumerate(self._rows):
            if "." not in row[_ID] and (last := int(row[_ID].rpartition("-")[2])) > covered:
                found.append(i)
                covered = last
        return found

    @property
    def words(self) -> list[str]:
        column = self._column
        return [self.lines[i][2 * column] for i in self._written()]

    @property
    def text(self) -> str:
        if not self._is_conllu:
            return detokenised(self.words)
        rows = [self.lines[i][::2] for i in self._written()]
        return "".join(r[_FORM] + " " * ("SpaceAfter=No" not in r[_MISC]) for r in rows).rstrip()

    @property
    def fixed(self) -> list[bool]:
        """For each word, whether it is a name, is in an entity, or stands for several."""
        rows = [self.lines[i][::2] for i in self._written()]
        if self._is_conllu:
            return ["-" in r[_ID] or r[_UPOS] == "PROPN" or is_entity_tag(r[_MISC]) for r in rows]
        first = self._column + 1
        has_outside = len(rows[0]) > first and any(row[-1] == "O" for row in rows)
        return [
            any(map(is_entity_tag, row[first:])) or (has_outside and is_in_entity(row[-1]))
            for row in rows
        ]

    def reworded(self, words: Mapping[int, str], lemma: Callable[[str, str], str]) -> "Sentence":
        """With new words at these places. `lemma` takes a word and its part of speech."""
        lines, written, column = [list(line) for line in self.lines], self._written(), self._column
        is_conllu = self._is_conllu
        for place, word in words.items():
            line = lines[written[place]]
            line[2 * column] = word
            if is_conllu and line[2 * _LEMMA] != "_" and line[2 * _UPOS] not in ("DET", "PART"):
                line[2 * _LEMMA] = lemma(word.lower(), line[2 * _UPOS])
        text = f"# text = {Sentence([], lines).text}"
        comments = [
            text if re.match(r"#\s*text\s*=", each) else each
            for each in self.comments
            if not re.match(r"#\s*new(doc|par)\b", each)  # the original has begun it
        ]
        return Sentence(comments, lines)

    def entry(self) -> bytes:
        return "\n".join([*self.comments, *map("".join, self.lines), "\n"]).encode()


def read(lines: Iterable[Line]) -> Iterator[tuple[int, Sentence | str]]:
    """Each sentence with its first line's number, or else a bad line's and what is wrong."""
    for filled, group in groupby(lines, lambda line: bool(line.problem or line.text.strip())):
        if not filled:
            continue
        block = list(group)
        if block[0].text.startswith("-DOCSTART-") and len(block) > 1:
            yield _sentence([block.pop(0)])
        yield _sentence(block)


def _sentence(block: list[Line]) -> tuple[int, Sentence | str]:
    for line in block:
        if line.problem:
            return line.number, line.problem
    gap = re.compile(r"(\t+\s*$|\t)" if "\t" in block[-1].text.strip() else r"(\s+)")
    cells = [gap.split(line.text.strip(" ").rstrip()) for line in block]
    first = 0
    # A hashtag is a token, and has its columns.
    while first < len(block) and (text := block[first].text).startswith("#"):
        is_remark = "\t" not in text and (" = " in text or len(cells[first]) > 8)
        if len(cells[first]) == len(cells[-1]) and not is_remark:
            break
        first += 1
    for line, found in zip(block[first:], cells[first:]):
        if len(found) != len(cells[first]):
            return line.number, (
                f"it has {len(found) // 2 + 1} columns, and its sentence's first token has "
                f"{len(cells[first]) // 2 + 1}; give every token the same columns"
            )
        if not found[0].strip():
            return line.number, "its first column is empty; fill it, or remove the line"
    return block[0].number, Sentence([line.text for line in block[:first]], cells[first:])
