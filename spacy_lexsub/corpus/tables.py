"""Reads CSV as spreadsheets save it: any delimiter, titles above the header, empty rows."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import islice

from .lines import LONGEST_LINE, Line

_DELIMITERS = ",;\t|"
_LINES_BEFORE_HEADER = 30
_LINES_IN_A_ROW = 10_000


def same_name(name: str, wanted: str) -> bool:
    return name.strip().casefold() == wanted.casefold()


def read_rows(lines: Iterator[Line], field: str) -> Iterator[tuple[int, dict[str, str] | str]]:
    """Each row's first line, with its cells by column or else what is wrong with it."""
    csv.field_size_limit(LONGEST_LINE)
    waiting = deque(islice(lines, _LINES_BEFORE_HEADER))
    if not any(line.text.strip() for line in waiting):
        return
    start, delimiter, header = _find_header(list(waiting), field)
    for _ in range(start + 1):
        waiting.popleft()
    names = [name.strip() or f"column {i}" for i, name in enumerate(header, 1)]
    if len(set(names)) < len(names):
        raise ValueError(f"two columns have the same name ({', '.join(names)}); rename one")
    needed = max(i for i, name in enumerate(header, 1) if name.strip())
    for number, cells in _rows(waiting, lines, delimiter):
        if isinstance(cells, str):
            yield number, cells
        elif cells == header or not any(map(str.strip, cells)):
            continue
        elif len(cells) < needed or any(cells[len(names) :]):
            yield (
                number,
                (
                    f"the row has {len(cells)} cells and the header {len(names)}; "
                    f"put quotes around a text that holds {delimiter!r} or a line break"
                ),
            )
        else:
            yield (
                number,
                {n: cell for n, cell, named in zip(names, cells, header) if named.strip() or cell},
            )


def _find_header(lines: list[Line], field: str) -> tuple[int, str, list[str]]:
    """The first row that names the text's column."""
    found = [
        (i, delimiter, cells)
        for i, line in enumerate(lines)
        for delimiter in _DELIMITERS
        for cells in csv.reader([line.text], delimiter=delimiter, skipinitialspace=True)
        if any(same_name(cell, field) for cell in cells)
    ]
    if not found:
        first = next(line for line in lines if line.text.strip())
        raise ValueError(
            first.problem
            or f"no header has a column {field!r} (line {first.number} is {first.text[:80]!r}); "
            "name the column with --text-field"
        )

    # A lone "text" is a title if a wider header follows, with a row of its width below it.
    def heads_a_table(at: int, delimiter: str, cells: list[str]) -> bool:
        below = [line.text for line in lines[at + 1 :] if line.text.strip()]
        return 1 < len(cells) == len(next(csv.reader(below, delimiter=delimiter), []))

    best = max((each for each in found if each[0] == found[0][0]), key=lambda each: len(each[2]))
    if len(best[2]) == 1:
        best = next((each for each in found if heads_a_table(*each)), best)
    if lines[best[0]].problem:
        raise ValueError(lines[best[0]].problem)
    return best


def _rows(
    waiting: deque[Line], lines: Iterator[Line], delimiter: str
) -> Iterator[tuple[int, list[str] | str]]:
    def feed(used: list[Line]) -> Iterator[str]:
        while len(used) < _LINES_IN_A_ROW and (
            line := waiting.popleft() if waiting else next(lines, None)
        ):
            used.append(line)
            yield line.text + "\n"

    while True:
        used: list[Line] = []
        try:
            cells = next(
                csv.reader(feed(used), delimiter=delimiter, skipinitialspace=True, strict=True),
                None,
            )
        except csv.Error as error:
            # A quote left open has swallowed the rows below, so those are read again.
            waiting.extendleft(reversed(used[1:]))
            yield used[0].number, f"its quotes do not match ({error})"
            continue
        if cells is None:
            return
        yield used[0].number, next((line.problem for line in used if line.problem), cells)
