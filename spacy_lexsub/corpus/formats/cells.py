"""Splits a table's lines into rows of cells, through the csv module."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from .text import LONGEST_LINE, Line

Notify = Callable[[int, str], None]  # a line's number, and what was made of that line


class Cells(NamedTuple):
    """One row, as one delimiter splits it."""

    lines: list[Line]
    delimiter: str
    cells: list[str]
    problem: str | None = None

    @property
    def number(self) -> int:
        return self.lines[0].number

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def spaced(self) -> bool:
        """Whether a space follows each delimiter, as in a sentence."""
        rest = [cell for cell in self.cells[1:] if cell]
        return bool(rest) and all(cell[0] == " " for cell in rest)

    @property
    def has_number(self) -> bool:
        return any(re.fullmatch(r"[-+.,:/ ]*\d[-+.,:/ \d]*", cell) for cell in self.cells)


class Splitter:
    """Rows as the csv module reads them. A stray quote spoils one row, not those below."""

    def __init__(self, lines: Iterable[Line], delimiter: str, spaced: bool = False) -> None:
        # The limit is the whole process's, so a higher one is the user's own.
        csv.field_size_limit(max(csv.field_size_limit(), 2 * LONGEST_LINE))
        self._lines, self._waiting = iter(lines), deque[Line]()
        self._delimiter, self._spaced = delimiter, spaced
        # The characters that may yet be read twice, which keeps the time linear.
        self._allowance = LONGEST_LINE

    def __iter__(self) -> Iterator[Cells]:
        while True:
            used: list[Line] = []
            reader = csv.reader(
                self._feed(used),
                delimiter=self._delimiter,
                skipinitialspace=self._spaced,
                strict=True,
            )
            try:
                row = Cells(used, self._delimiter, next(reader))
            except StopIteration:
                return
            except csv.Error as error:
                row = Cells(used, self._delimiter, [], f"its quotes do not match ({error})")
            row = self._settled(row)
            again = used[len(row.lines) :]
            self._waiting.extendleft(reversed(again))
            self._allowance += 10 * _size(row.lines) - _size(again)
            if self._allowance < -LONGEST_LINE:
                raise _unclosed(row)
            yield row

    def _feed(self, used: list[Line]) -> Iterator[str]:
        size = 0
        while size < LONGEST_LINE and (
            line := self._waiting.popleft() if self._waiting else next(self._lines, None)
        ):
            used.append(line)
            size += len(line.text) + 1
            yield line.text + "\n"

    def _settled(self, row: Cells) -> Cells:
        """The row to give out. The lines that it leaves are read again."""
        if row.problem and _size(row.lines) >= LONGEST_LINE:
            raise _unclosed(row)
        return row._replace(lines=row.lines[:1]) if row.problem else row


class TabSplitter(Splitter):
    """Most programs write TSV without quoting, but spreadsheets quote it as they do CSV."""

    def __init__(
        self, lines: Iterable[Line], header: Cells, notify: Notify, *, literal: bool = False
    ) -> None:
        super().__init__(lines, "\t", header.spaced)
        self._width, self._notify = len(header.cells), notify
        self._quoted_header = header.cells != header.lines[0].text.split("\t")
        # Whether the file has shown that its quotes are part of its texts.
        self.literal = literal

    def _settled(self, row: Cells) -> Cells:
        first = row.lines[0]
        plain = Cells([first], "\t", first.text.split("\t"))
        whole = [line.text.count("\t") == self._width - 1 for line in row.lines if line.text]
        if len(row.lines) == 1 and not row.problem:
            if plain.cells == row.cells:
                self.literal |= '"' in first.text
            quoting = self._quoted_header or not self.literal or '""' in first.text
            stands = all(whole) and (len(row.cells) != self._width or not quoting)
            return plain if stands else row
        if all(whole) or (row.problem and _size(row.lines) < LONGEST_LINE and whole[0]):
            if not row.problem:
                self._notify(first.number, "its quote is read as text, as each line is a whole row")
            self.literal = True
            return plain
        if whole[0] and whole[-1] and not row.problem:
            problem = f"its quote may or may not run on to line {row.lines[-1].number}; double it"
            return plain._replace(problem=problem)
        return super()._settled(row)


def _size(lines: list[Line]) -> int:
    return sum(len(line.text) + 1 for line in lines)


def _unclosed(row: Cells) -> ValueError:
    return ValueError(
        f"from line {row.number} on, its quotes stay open for too long to tell the rows apart, "
        "so the rest is not read; close or double the quote on that line"
    )
