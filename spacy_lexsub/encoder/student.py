"""A student at work: one pass for a sentence, and then any lemma's score for any target."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear, normalize

from ..types import Target, Window
from . import kernels, student_files
from .pieces import Pieces
from .student_network import TEMPERATURE, Entries, Queries, add_tables, mean_states

SIGNALS = (
    "student_chance",  # the lemma's log-probability among those of its part of speech
    "student_gap",  # how far that is below the best one's
    "student_score",  # the logit of the score that the teacher would give
    "student_context",  # the part of the logit that is the network's, and not the tables'
    "student_forward",  # how much the teacher gave it for this lemma, in any sentence
    "student_backward",  # and the other way round
    "student_likeness",  # the cosine of the two lemmas' rows
    "student_bias",
    "student_knows",  # whether it has a row
    "target_level",  # how good the target's substitutes are, all together
    "target_seen",  # how often the target's lemma was taught
)


class Encoded(NamedTuple):
    levels: list[Tensor]
    # Where each window begins among their rows.
    shifts: list[int]


class Opinion(NamedTuple):
    """What the student makes of some targets of one part of speech."""

    kind: int
    queries: Queries
    own: Tensor  # [targets, row width]
    seen: Tensor
    tables: list[Entries]
    normalisers: Tensor
    # The best rows for each target, and their log-probabilities.
    best: Tensor
    chances: Tensor


class Student:
    row_budget, target_budget = 1024, 512

    def __init__(self, folder: Path, device: torch.device, dtype: str | None = None) -> None:
        self.parts = parts = student_files.read(folder)
        self.device, self.tags, self.language = device, parts.tags, parts.language
        self.model = parts.network.to(device)
        self.pieces = Pieces(parts.tokenizer, parts.network.shape.positions)
        self.lemmas = [known.lemmas for known in parts.knowledge]
        self.rows = [{lemma: row for row, lemma in enumerate(each)} for each in self.lemmas]
        head = self.model.head
        dtype = dtype or _default_dtype(device)
        # Only the body loses precision: the head is a small part of the work.
        if dtype in ("float16", "bfloat16"):
            self._precision = getattr(torch, dtype)
        else:
            self._precision = None
            kernels.speed_up(self.model.body, dtype)
        kernels.speed_up(head, "float32")
        self._scorers = list(map(_scorer, head.rows, head.biases))
        self._rare = [float(each.quantile(0.1)) if len(each) else 0.0 for each in head.biases]
        self._guessed = lru_cache(10_000)(self._guess)

    def save(self, folder: Path) -> None:
        student_files.write(self.parts, folder)

    def encode(self, windows: Sequence[Window]) -> Encoded:
        sentences = sorted(dict.fromkeys(window.ids for window in windows), key=len)
        shifts = dict(zip(sentences, accumulate(map(len, sentences), initial=0)))
        with torch.autocast(self.device.type, self._precision, self._precision is not None):
            return Encoded(self.model.body(sentences), [shifts[each.ids] for each in windows])

    def states(self, encoded: Encoded, windows: Sequence[int], targets: Sequence[Target]) -> Tensor:
        """A vector for each target, given its window's place among those encoded."""
        ranges = [(encoded.shifts[at], t.start, t.end) for at, t in zip(windows, targets)]
        shifts, starts, ends = torch.tensor(ranges, device=self.device).unbind(1)
        return mean_states(encoded.levels, shifts + starts, shifts + ends)

    def grammar(self, states: Tensor) -> tuple[np.ndarray, np.ndarray]:
        """Each target's chances of each part of speech, and of each of `tags`."""
        logits, classes = self.model.head.grammar(states).cpu(), len(self.lemmas)
        return logits[:, :classes].softmax(1).numpy(), logits[:, classes:].softmax(1).numpy()

    def consider(self, states: Tensor, kind: int, lemmas: Sequence[str], k: int) -> Opinion:
        """Find the k best rows for targets of one part of speech, given their own lemmas."""
        head, known, size = self.model.head, self.parts.knowledge[kind], len(self.lemmas[kind])
        rows = torch.tensor([self.rows[kind].get(lemma, size) for lemma in lemmas])
        found = (known.forward.look_up(rows), known.backward.look_up(rows))
        tables = [each.to(self.device) for each in found]
        seen, rows = known.seen[rows].to(self.device), rows.to(self.device)
        own = head.own_rows(kind, rows)
        queries = head.ask(states, torch.full_like(rows, kind), own, seen)
        logits = self._scorers[kind](queries.vectors)
        values, best = add_tables(logits, queries, rows, tables).topk(min(k, size))
        totals = kernels.log_totals(logits) if size else logits.logsumexp(1)
        normalisers = totals.clamp(min=-30)
        chances = values - normalisers[:, None]
        return Opinion(kind, queries, own, seen, tables, normalisers, best, chances)

    def signals(self, opinion: Opinion, owners: np.ndarray, lemmas: Sequence[str]) -> np.ndarray:
        """[pairs, SIGNALS], where `lemmas[i]` is any word or phrase for target `owners[i]`."""
        head, kind, queries = self.model.head, opinion.kind, opinion.queries
        row_of, size = self.rows[kind], len(self.lemmas[kind])
        rows = torch.tensor([row_of.get(lemma, size) for lemma in lemmas], device=self.device)
        targets, known = torch.as_tensor(owners, device=self.device).long(), rows < size
        vectors = head.own_rows(kind, rows)
        biases = vectors.new_full((len(rows),), self._rare[kind])
        biases[known] = head.biases[kind][rows[known]]
        if strangers := (~known).nonzero()[:, 0].tolist():
            vectors[strangers] = torch.stack([self._guessed(lemmas[i]) for i in strangers])
        logits = context = (queries.vectors[targets] * vectors).sum(1) + biases
        strengths = []
        for table, entries in enumerate(opinion.tables):
            strength, present = _find(entries, targets, rows, size)
            logits = logits + present * queries.bonus(table, Entries(targets, rows, strength))
            strengths.append(strength)
        normalisers, levels = opinion.normalisers[targets], queries.levels[targets]
        chances = (logits - normalisers).clamp(max=0)
        columns = [
            chances,
            chances - opinion.chances[:, :1].sum(1)[targets],
            TEMPERATURE * chances + levels,
            context - normalisers,
            *strengths,
            (normalize(opinion.own)[targets] * normalize(vectors)).sum(1),
            biases,
            known.float(),
            levels,
            opinion.seen.log1p()[targets],
        ]
        return torch.stack(columns, 1).cpu().numpy()

    def _guess(self, lemma: str) -> Tensor:
        """A row for a word or phrase that has none, from its pieces."""
        ids = list(self.pieces.of_word(lemma))
        mean = self.model.body.pieces[ids].sum(0) / max(len(ids), 1)
        return mean @ self.model.head.spelling


def _scorer(rows: Tensor, biases: Tensor) -> Callable[[Tensor], Tensor]:
    faster = kernels.linear(rows, biases, "float32") if len(rows) else None
    return faster or partial(linear, weight=rows, bias=biases)


def _default_dtype(device: torch.device) -> str:
    """The weights are stored in int8, so it loses little, but only some processors gain by it."""
    return "int8" if device.type == "cpu" and kernels.has_int8_kernel() else "float32"


def _find(entries: Entries, owners: Tensor, rows: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """Each pair's strength among the entries, and whether it is there."""
    wanted = owners * (size + 1) + rows
    if not len(entries.rows):
        return torch.zeros_like(wanted).float(), torch.zeros_like(wanted).bool()
    keys, order = (entries.owners * (size + 1) + entries.rows).sort()
    places = torch.searchsorted(keys, wanted).clamp(max=len(keys) - 1)
    present = keys[places] == wanted
    return entries.strengths[order[places]] * present, present
