"""CSV and TSV as people save them. What is ambiguous gets a message."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from .cells import Cells, Notify, Splitter, TabSplitter
from .text import Line, Row

_DELIMITERS = ",;\t|"
_LINES_FOR_THE_HEADER = 30
_LINES_FOR_THE_QUOTING = 1_000


class TableRow(dict[str, str]):
    """A row's cells by their columns' names, and what it takes to write the row back."""

    # Each column's name, with its title as the header has it.
    titles: dict[str, str]
    delimiter: str
    # Whether its quotes, if it has any, are part of its cells.
    literal: bool


def entry(cells: Sequence[str], delimiter: str, *, literal: bool = False) -> bytes:
    if literal:
        line = delimiter.join(cells)
    else:
        # The csv module quotes only the line breaks that are in its line ending.
        csv.writer(written := io.StringIO(), delimiter=delimiter).writerow(cells)
        line = written.getvalue().removesuffix("\r\n")
    return line.encode("utf-8", "backslashreplace") + b"\n"


def same_name(name: str, wanted: str) -> bool:
    return name.strip().casefold() == wanted.casefold()


def read(lines: Iterator[Line], field: str, usual: str, notify: Notify) -> Iterator[Row]:
    """`usual` is the delimiter that the file's name suggests."""
    head = list(islice(lines, _LINES_FOR_THE_QUOTING))
    if not any(line.text.strip() for line in head):
        return
    header = _find_header(head[:_LINES_FOR_THE_HEADER], field, usual)
    if any(line.text.strip() for line in head[: header.number - 1]):
        notify(header.number, "this is taken for the header, and what is above it for a title")
    body, delimiter = head[header.lines[-1].number :], header.delimiter
    (titles, *_) = (row.cells for row in Splitter(header.lines, delimiter, header.spaced))
    names = [name.strip() or f"column {i}" for i, name in enumerate(titles, 1)]
    if len(set(names)) < len(names):
        raise ValueError(f"two columns have the same name ({', '.join(names)}); rename one")
    columns = dict(zip(names, titles))
    needed = next(i for i, name in enumerate(names, 1) if same_name(name, field))

    rows = Splitter(chain(body, lines), delimiter, header.spaced)
    if delimiter == "\t":
        trial = TabSplitter(body, header, lambda *_: None)
        deque(trial, maxlen=0)
        rows = TabSplitter(chain(body, lines), header, notify, literal=trial.literal)
    for row in rows:
        cells, spare = row.cells, row.cells[len(names) :]
        if problem := next((line.problem for line in row.lines if line.problem), row.problem):
            yield row.number, problem
        elif not row.filled and (len(names) > 1 or not spare or delimiter == "\t"):
            continue
        elif cells == titles and len(names) > 1:
            notify(row.number, "the header is repeated here, and is passed over")
        # In a single column, the comma of "Dear John," may well be the text's.
        elif len(cells) < needed or any(spare) or (spare and len(names) == 1 and delimiter != "\t"):
            yield (
                row.number,
                f"the row has {len(cells)} cells and the header {len(names)}; "
                f"put quotes around a text that holds {delimiter!r} or a line break",
            )
        else:
            padded = zip(names, cells + [""] * len(names), titles)
            found = TableRow((name, cell) for name, cell, title in padded if title.strip() or cell)
            found.titles, found.delimiter = columns, delimiter
            found.literal = delimiter == "\t" and cells == row.lines[0].text.split("\t")
            yield row.number, found


def _find_header(head: list[Line], field: str, usual: str) -> Cells:
    """The row that names the text's column, and is neither a title nor another table's data."""
    split = {delimiter: list(Splitter(head, delimiter)) for delimiter in _DELIMITERS}
    naming = [
        row
        for rows in split.values()
        for row in rows
        if any(same_name(re.sub(r'^ +"(.*)"$', r"\1", cell), field) for cell in row.cells)
        and (len(row.cells) > 1 or row.delimiter == usual)
    ]
    if usual == "\t":  # in a TSV, commas are the text's
        naming = [row for row in naming if row.delimiter == usual] or naming
    naming.sort(key=lambda row: (row.number, row.spaced, -len(row.cells)))
    header = naming[0] if naming else None
    for row in naming[1:]:
        if header and row.number == header.number and not row.spaced:
            raise ValueError(
                f"line {row.number} could be a header split by {header.delimiter!r} or by "
                f"{row.delimiter!r}; put quotes around the columns' names"
            )
        if header and _is_title(header, row) and not _is_data(row, split, title=header):
            return _checked(row)
    if header is None or _is_data(header, split):
        first = next(line for line in head if line.text.strip())
        raise ValueError(
            first.problem
            or f"no header has a column {field!r} (line {first.number} is {first.text[:80]!r}); "
            "name the column with --text-field"
            + (f", or if line {header.number} is the header, make it the first" if header else "")
        )
    return _checked(header)


def _checked(header: Cells) -> Cells:
    for line in header.lines:
        if line.problem:
            raise ValueError(line.problem)
    return header


def _is_title(row: Cells, later: Cells) -> bool:
    """Whether a row only mentions the column that a later row really names."""
    if later.number == row.number or later.filled < 2 or later.has_number:
        return False
    text, later_text = row.lines[0].text, later.lines[0].text
    if later_text in text:
        return later_text != text
    return not later.spaced and (row.spaced or row.filled == 1)


def _is_data(row: Cells, split: dict[str, list[Cells]], title: Cells | None = None) -> bool:
    """Whether a row belongs to a table that begins above it."""
    rows = split[row.delimiter]
    above = [each for each in rows if each.number < row.number]
    below = [each for each in rows if each.number > row.number]
    if not any(each.filled or each.problem for each in above):
        return False
    set_apart = not above[-1].filled and bool(below and below[0].filled) and not row.has_number
    if len(row.cells) == 1:
        return not set_apart
    following = next((each for each in below if each.filled), None)
    if (row.spaced or title) and not (following and len(following.cells) == len(row.cells)):
        return True  # a sentence that has the column's name between commas
    for rows in split.values():
        width = next((len(each.cells) for each in rows if each.lines[-1].number >= row.number), 0)
        for each in rows:
            if each.number < row.number and (title is None or each.number != title.number):
                is_prose = each.spaced and not row.spaced
                # A spreadsheet's merged cells, over groups of columns.
                is_grouping = (
                    "" in each.cells[1:width] and row.filled == width and not row.has_number
                )
                if (
                    each.filled > 1
                    and len(each.cells) >= width > 1
                    and not (is_prose or is_grouping)
                ):
                    return not set_apart
    return False
