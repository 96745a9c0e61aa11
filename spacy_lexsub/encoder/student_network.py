"""The student's network: a small BERT, and a head that scores every lemma for a target."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

# The teacher's logits are divided by this before they become a distribution.
TEMPERATURE = 0.55
# A table holds log(1 + share / floor), in steps that fit a byte.
_SHARE_FLOOR = 0.002
_STEPS = 32
# Where the gates start: the target's own row, then strength and presence in each table.
_FIRST_GATES = (4.0, 0.8, 1.0, 0.2, 0.2)


@dataclass(frozen=True)
class Shape:
    pieces: int
    positions: int
    width: int
    inner_width: int
    layers: int
    heads: int
    epsilon: float
    row_width: int
    # How many lemmas each part of speech has, and how many fine-grained tags there are.
    rows: Sequence[int]
    tags: int


class Layer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.attend = nn.Linear(shape.width, 3 * shape.width)
        self.merge = nn.Linear(shape.width, shape.width)
        self.first_norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.expand = nn.Linear(shape.width, shape.inner_width)
        self.shrink = nn.Linear(shape.inner_width, shape.width)
        self.second_norm = nn.LayerNorm(shape.width, shape.epsilon)

    def forward(self, states: Tensor, runs: Sequence[tuple[int, int]]) -> Tensor:
        parts = self.attend(states).split([count * length for count, length in runs])
        mixed = []
        for part, (count, length) in zip(parts, runs):
            heads = part.view(count, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
            if self.training:  # on a CPU, the fused kernel's gradient is five times slower
                queries, keys, values = heads.contiguous().unbind()
                attended = (queries @ keys.mT * keys.shape[-1] ** -0.5).softmax(-1) @ values
            else:
                attended = functional.scaled_dot_product_attention(*heads.unbind())
            mixed.append(attended.transpose(1, 2).reshape(count * length, -1))
        states = self.first_norm(states + self.merge(torch.cat(mixed)))
        return self.second_norm(states + self.shrink(functional.gelu(self.expand(states))))


class Body(nn.Module):
    """BERT over sentences laid end to end, so that nothing is padded."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.pieces = nn.Parameter(torch.empty(shape.pieces, shape.width), requires_grad=False)
        self.positions = nn.Parameter(torch.empty(shape.positions, shape.width), False)
        self.norm = nn.LayerNorm(shape.width, shape.epsilon).requires_grad_(False)
        self.layers = nn.ModuleList(Layer(shape) for _ in range(shape.layers))

    def forward(self, sentences: Sequence[Sequence[int]]) -> list[Tensor]:
        """Every piece's state at the bottom, in the middle and at the top."""
        device = self.pieces.device
        ids = torch.tensor([piece for each in sentences for piece in each], device=device)
        places = torch.tensor([i for each in sentences for i in range(len(each))], device=device)
        # Neighbours of one length share a call to attention.
        runs = [(len(list(same)), length) for length, same in groupby(map(len, sentences))]
        states = bottom = middle = self.norm(self.pieces[ids] + self.positions[places])
        for depth, layer in enumerate(self.layers, 1):
            states = layer(states, runs)
            if depth == len(self.layers) // 2:
                middle = states
        return [bottom, middle, states]


def spread(starts: Tensor, ends: Tensor) -> tuple[Tensor, Tensor]:
    """Every index in some ranges, and before it the number of the range that it lies in."""
    sizes = ends - starts
    owners = torch.repeat_interleave(sizes)
    return owners, torch.arange(len(owners), device=starts.device) + (ends - sizes.cumsum(0))[
        owners
    ]


def mean_states(levels: Sequence[Tensor], starts: Tensor, ends: Tensor) -> Tensor:
    """The mean of each range of pieces, with the levels side by side."""
    owners, places = spread(starts, ends)
    states = torch.cat([level.index_select(0, places) for level in levels], 1).float()
    sums = states.new_zeros(len(starts), states.shape[1]).index_add_(0, owners, states)
    return sums / (ends - starts)[:, None]


class Entries(NamedTuple):
    """What a table says of some targets: `rows[i]` has `strengths[i]` for target `owners[i]`."""

    owners: Tensor
    rows: Tensor
    strengths: Tensor

    def to(self, device: torch.device | str) -> "Entries":
        return Entries(*(each.to(device) for each in self))


def strength_of(shares: Tensor) -> Tensor:
    return torch.log1p(shares / _SHARE_FLOOR)


class Table(NamedTuple):
    """For each row, some other rows and a strength for each, whatever the sentence."""

    starts: Tensor  # int32 [rows + 2]: one more row, which is empty, stands for unknown lemmas
    rows: Tensor  # uint16
    steps: Tensor  # uint8

    @classmethod
    def of(cls, keys: Tensor, rows: Tensor, shares: Tensor, size: int) -> "Table":
        """From entries that are sorted by key."""
        starts = torch.searchsorted(keys, torch.arange(size + 2)).int()
        steps = (strength_of(shares) * _STEPS).round().to(torch.uint8)
        return cls(starts, rows.to(torch.uint16), steps)

    def places(self, keys: Tensor) -> tuple[Tensor, Tensor]:
        return spread(self.starts[keys].long(), self.starts[keys + 1].long())

    def look_up(self, keys: Tensor) -> Entries:
        owners, places = self.places(keys)
        return Entries(owners, self.rows[places].long(), self.steps[places] / _STEPS)


class Queries(NamedTuple):
    vectors: Tensor  # [targets, row width]
    gates: Tensor  # [targets, tables, 2]: the worth of an entry's strength, and of its presence
    # Added to TEMPERATURE * a lemma's log-probability, this estimates the logit of its score.
    levels: Tensor

    def take(self, targets: Tensor) -> "Queries":
        return Queries(*(each[targets] for each in self))

    def bonus(self, table: int, entries: Entries) -> Tensor:
        gates = self.gates[entries.owners, table]
        return gates[:, 0] * entries.strengths + gates[:, 1]


class Head(nn.Module):
    """Rows are counted within a part of speech; the one past the last is an unknown lemma's."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width, self.classes = 2 * shape.width, len(shape.rows)
        self.rows = nn.ParameterList(torch.zeros(n, shape.row_width) for n in shape.rows)
        self.biases = nn.ParameterList(torch.zeros(n) for n in shape.rows)
        self.grammar = nn.Linear(3 * shape.width, self.classes + shape.tags)
        self.hidden = nn.Linear(3 * shape.width + shape.row_width + self.classes + 2, width)
        self.vector = nn.Linear(width, shape.row_width)
        self.gates = nn.Linear(width, len(_FIRST_GATES) + 1)
        # From the mean of a word's pieces to a row, for words that have none. Fitted last.
        self.spelling = nn.Parameter(torch.zeros(shape.width, shape.row_width), False)

    def own_rows(self, kind: int, rows: Tensor) -> Tensor:
        """Some lemmas' vectors; an unknown one's is zero."""
        vectors = self.rows[kind].detach()
        if not len(vectors):
            return vectors.new_zeros(len(rows), vectors.shape[1])
        found = vectors.index_select(0, rows.clamp(max=len(vectors) - 1))
        return found * (rows < len(vectors))[:, None]

    def ask(self, states: Tensor, classes: Tensor, own: Tensor, seen: Tensor) -> Queries:
        """`seen` is how many targets each lemma's entries in the tables were averaged over."""
        evidence = torch.stack([seen.log1p(), 4 / (1 + seen)], 1)
        kinds = 4.0 * functional.one_hot(classes, self.classes)
        hidden = functional.gelu(self.hidden(torch.cat([states, 8 * own, kinds, evidence], 1)))
        gates = self.gates(hidden).float() / 4 + own.new_tensor([*_FIRST_GATES, 0.0])
        vectors = 2 * self.vector(hidden).float() + gates[:, :1] * own
        return Queries(vectors, gates[:, 1:-1].unflatten(1, (2, 2)), gates[:, -1])


def add_tables(logits: Tensor, queries: Queries, own: Tensor, tables: Sequence[Entries]) -> Tensor:
    """Add the tables' bonuses to [targets, rows], in place, and rule out each target's own row."""
    known = (own < logits.shape[1]).nonzero()[:, 0]
    owners = torch.cat([known, *(entries.owners for entries in tables)])
    rows = torch.cat([own[known], *(entries.rows for entries in tables)])
    bonuses = [queries.bonus(table, entries) for table, entries in enumerate(tables)]
    added = torch.cat([logits.new_full((len(known),), -30.0), *bonuses])
    return logits.index_put_((owners, rows), added, accumulate=True)


class Network(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.body = Body(shape)
        self.head = Head(shape)
