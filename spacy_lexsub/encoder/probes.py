"""A probe is a change to a window, run as a few extra rows. This packs probes into passes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch

from ..types import Window

# Attention among a block's rows is quadratic, so blocks stay small.
_BLOCK_ROWS = 48


@dataclass
class Sentences:
    """A batch of windows, encoded once and kept for all of their probes."""

    windows: Sequence[Window]
    # Per window, [from, to], averaged over heads and layers.
    attention: list[np.ndarray] = field(default_factory=list)
    # Per layer, with the windows' rows end to end: [rows, width], or [rows, heads, head width].
    states: list[torch.Tensor] = field(default_factory=list)
    keys: list[torch.Tensor] = field(default_factory=list)
    values: list[torch.Tensor] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.lengths = np.array([len(window.ids) for window in self.windows])
        self.offsets = np.cumsum(self.lengths) - self.lengths


class Probe(NamedTuple):
    """`ids` in the place of pieces `start` to `end` of a window."""

    window: int
    start: int
    end: int
    ids: tuple[int, ...]
    # The ranges of the other words that are encoded again, to feel the change.
    words: tuple[tuple[int, int], ...] = ()
    # Encode every other piece again too, which makes the probe a plain forward pass.
    exact: bool = False
    # If given, the ids share one row: their mean embedding times this vector.
    blend: np.ndarray | None = None
    # Which of its own rows a prediction is read at.
    reads: int = -1

    @property
    def read_row(self) -> int:
        return self.reads % self.own_rows

    @property
    def own_rows(self) -> int:
        return len(self.ids) if self.blend is None else 1

    def copies(self, length: int) -> list[int]:
        """The window's pieces that get a row after the probe's own, those of `words` first."""
        copies = [piece for start, end in self.words for piece in range(start, end)]
        if self.exact:
            copies += sorted(set(range(length)).difference(copies, range(self.start, self.end)))
        return copies

    def moved(self, piece: int) -> int:
        """Where a piece of the window stands after the change."""
        return piece + self.own_rows - (self.end - self.start) if piece >= self.end else piece


class Pass:
    """Probes that go through the layers together, their rows end to end."""

    def __init__(self, sentences: Sentences) -> None:
        self.sentences = sentences
        self.probes: list[Probe] = []
        self.copies: list[list[int]] = []
        self.first_rows: list[int] = []
        self.ids: list[int] = []
        self.positions: list[int] = []

    def add(self, probe: Probe, copies: list[int]) -> None:
        ids = self.sentences.windows[probe.window].ids
        self.probes.append(probe)
        self.copies.append(copies)
        self.first_rows.append(len(self.ids))
        self.ids += probe.ids[: probe.own_rows]
        self.ids += [ids[piece] for piece in copies]
        self.positions += range(probe.start, probe.start + probe.own_rows)
        self.positions += map(probe.moved, copies)

    def embed(self, table: torch.Tensor) -> torch.Tensor:
        """The word embedding of each row: [rows, width]."""
        rows = table[torch.tensor(self.ids, device=table.device)]
        blended = [(r, p) for r, p in zip(self.first_rows, self.probes) if p.blend is not None]
        if blended:
            scales = torch.from_numpy(np.array([probe.blend for _, probe in blended])).to(table)
            means = mean_rows(table, [probe.ids for _, probe in blended])
            rows[torch.tensor([row for row, _ in blended], device=table.device)] = means * scales
        return rows

    def blocks(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Group the rows for attention, in blocks that each belong to one window.

        Returns the rows [blocks, Q] and the window's rows [blocks, N], both padded with -1,
        and what each row may see of the window and then of its block: [blocks, Q, N + Q].
        """
        sizes = np.diff([*self.first_rows, len(self.ids)])
        starts, counts, windows = [0], [0], [self.probes[0].window]
        for probe, first, size in zip(self.probes, self.first_rows, sizes.tolist()):
            if counts[-1] and (probe.window != windows[-1] or counts[-1] + size > _BLOCK_ROWS):
                starts.append(first)
                counts.append(0)
                windows.append(probe.window)
            counts[-1] += size
        rows = padded_ranges(np.array(starts), np.array(counts))
        context = padded_ranges(self.sentences.offsets[windows], self.sentences.lengths[windows])
        visible = np.ones((len(self.probes), context.shape[1]), dtype=bool)
        for seen, probe, copies in zip(visible, self.probes, self.copies):
            seen[probe.start : probe.end] = False
            if copies:
                seen[copies] = False
        owner = np.repeat(np.arange(len(self.probes)), sizes)[rows]
        sees_context = visible[owner] & (context >= 0)[:, None, :]
        sees_block = (owner[:, :, None] == owner[:, None, :]) & (rows >= 0)[:, None, :]
        return rows, context, np.concatenate([sees_context, sees_block], axis=2)


def pack(sentences: Sentences, probes: Sequence[Probe], budget: int) -> Iterator[Pass]:
    """The probes in order, in passes of about equal size and at most about `budget` rows."""
    copies = [probe.copies(len(sentences.windows[probe.window].ids)) for probe in probes]
    total = sum(probe.own_rows for probe in probes) + sum(map(len, copies))
    # A small last pass would read all the weights for a few rows.
    size = total / max(1, -(-total // budget))
    current = Pass(sentences)
    for probe, copied in zip(probes, copies):
        current.add(probe, copied)
        if len(current.ids) >= size:
            yield current
            current = Pass(sentences)
    if current.probes:
        yield current


def padded_ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    steps = np.arange(lengths.max())
    return np.where(steps < lengths[:, None], starts[:, None] + steps, -1)


def bags(
    groups: Sequence[Sequence[int]], device: torch.device
) -> tuple[torch.Tensor, torch.Tensor]:
    """Groups of row numbers as the flat indices and offsets that embedding_bag takes."""
    lengths = np.fromiter(map(len, groups), dtype=np.int64, count=len(groups))
    flat = np.fromiter(chain.from_iterable(groups), dtype=np.int64)
    return torch.from_numpy(flat).to(device), torch.from_numpy(lengths.cumsum() - lengths).to(
        device
    )


def mean_rows(table: torch.Tensor, groups: Sequence[Sequence[int]]) -> torch.Tensor:
    """The mean of each group of a table's rows: [groups, width]."""
    flat, offsets = bags(groups, table.device)
    return torch.nn.functional.embedding_bag(flat, table, offsets)
