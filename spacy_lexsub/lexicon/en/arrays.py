"""Tables of integers: how they are stored, and how many rows are read and joined at once."""

import io
import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

# Keys are `owner * _STRIDE + item`. It exceeds any item, and is odd so that low bits vary.
_STRIDE = 2_654_435_761


class Cells(NamedTuple):
    """The values of some rows, end to end."""

    rows: np.ndarray  # which of the rows asked for each value is from
    values: np.ndarray


def _runs(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    places = (starts + lengths - lengths.cumsum()).repeat(lengths)
    places += np.arange(len(places))
    return places


def ranges(starts: np.ndarray, lengths: np.ndarray) -> Cells:
    """Each `range(start, start + length)`."""
    return Cells(np.arange(len(starts)).repeat(lengths), _runs(starts, lengths))


class Table:
    """Rows of integers of any length, read without building a Python object for each."""

    def __init__(self, lengths: np.ndarray, values: np.ndarray) -> None:
        # Row -1, which stands for what is unknown, is empty.
        self.lengths, self.values = np.append(lengths, np.int32(0)), values
        self._starts = np.zeros(len(self.lengths), np.int32)
        lengths.cumsum(out=self._starts[1:])
        self._offsets, self._values = self._starts.data, values.data

    def __getitem__(self, row: int) -> list[int]:
        return self._values[self._offsets[row] : self._offsets[row + 1]].tolist()

    def places(self, rows: np.ndarray) -> Cells:
        """Where the values of these rows lie in `values`."""
        return ranges(self._starts.take(rows), self.lengths.take(rows))

    def gather(self, rows: np.ndarray) -> Cells:
        found, places = self.places(rows)
        return Cells(found, self.values.take(places))

    def values_of(self, rows: np.ndarray) -> np.ndarray:
        """As `gather`, without saying which row each value is from."""
        return self.values.take(_runs(self._starts.take(rows), self.lengths.take(rows)))

    def follow(self, cells: Cells) -> Cells:
        """Replace each value by the row that it names."""
        found, values = self.gather(cells.values)
        return Cells(cells.rows.take(found), values)


def keys(owners: np.ndarray, items: np.ndarray) -> np.ndarray:
    return owners * np.int64(_STRIDE) + items


def _plausible(wanted: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The places in `wanted` that a hash cannot rule out. It costs far less than a search."""
    mask = (16 << len(known).bit_length()) - 1
    seen = np.zeros(mask + 1, bool)
    seen[known & mask] = True
    return seen.take(wanted & mask).nonzero()[0]


def among(wanted: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The places in `wanted` whose keys are in `known`."""
    places = _plausible(wanted, known)
    left, known = wanted.take(places), np.sort(known)
    return places[known.take(known.searchsorted(left), mode="clip") == left]


def join(wanted: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every two places, one in each array, that hold the same key."""
    places, order = _plausible(wanted, known), _plausible(known, wanted)
    order = order.take(known.take(order).argsort())
    left, known = wanted.take(places), known.take(order)
    first = known.searchsorted(left)
    rows, matches = ranges(first, known.searchsorted(left, "right") - first)
    return places.take(rows), order.take(matches)


def as_table(name: str, rows: Sequence[Sequence[int]]) -> dict[str, np.ndarray]:
    """The arrays that Archive.table reads."""
    return {
        f"{name}_lengths": np.array([len(row) for row in rows], np.int32),
        name: np.fromiter(chain.from_iterable(rows), np.int32),
    }


def as_text(lines: Iterable[str]) -> np.ndarray:
    """The array that Archive.lines reads."""
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


class Archive:
    """A file of arrays, each unpacked when it is asked for.

    An int32 array is stored as the planes of its bytes, or of its steps' bytes, which halves it.
    """

    def __init__(self, path: Path, version: int) -> None:
        # Held in memory, since forked processes would share an open file's position.
        self._arrays = np.load(io.BytesIO(path.read_bytes()), allow_pickle=False)
        if self["format"] != version:
            raise ValueError(f"{path} is from another release. Reinstall spacy_lexsub.")

    def __getitem__(self, name: str) -> np.ndarray:
        if name in self._arrays:
            return self._arrays[name]
        stepped = f"{name}.steps" in self._arrays
        planes = self._arrays[f"{name}.steps" if stepped else f"{name}.planes"]
        values = planes[-1].astype(np.int32)
        for plane in planes[-2::-1]:
            values <<= 8
            values |= plane
        return values.cumsum(out=values) if stepped else values

    def table(self, name: str) -> Table:
        return Table(self[f"{name}_lengths"], self[name])

    def lines(self, name: str) -> list[str]:
        return self[name].tobytes().decode().split("\n")


def write_archive(path: Path, version: int, arrays: Mapping[str, np.ndarray]) -> None:
    stored = {"format": np.array(version)}
    for name, values in arrays.items():
        forms = {name: values}
        if values.dtype == np.int32:
            forms[f"{name}.planes"] = _planes(values)
            forms[f"{name}.steps"] = _planes(np.diff(values, prepend=np.int32(0)))
        smallest = min(forms, key=lambda form: len(zlib.compress(forms[form].tobytes())))
        stored[smallest] = forms[smallest]
    np.savez_compressed(path, allow_pickle=False, **stored)


def _planes(values: np.ndarray) -> np.ndarray:
    planes = values.astype("<i4").view(np.uint8).reshape(-1, 4).T
    return np.ascontiguousarray(planes[: 1 + max(np.flatnonzero(planes.any(1)), default=0)])
