"""Trains a student on a teacher's labels, and resumes where it was stopped."""

import hashlib
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear, smooth_l1_loss
from tqdm import tqdm

from ..corpus.checkpoint import START_AGAIN, atomically, locked
from ..encoder import student_files
from ..encoder.pieces import Pieces
from ..encoder.student_network import Network, add_tables, mean_states
from .distil_batches import Sentence, batches_of, sentences_of
from .distil_labels import Labels
from .distil_start import fit_spelling, load_base, network_from, start_rows
from .distil_tables import Lessons, count

CHECKPOINT = "checkpoint.pt"
_CHECKPOINT_VERSION = 1
_SECONDS_BETWEEN_CHECKPOINTS = 120
_WARM_UP = 0.04


@dataclass(frozen=True)
class Recipe:
    base: str = "sentence-transformers/all-MiniLM-L6-v2"
    epochs: int = 1
    # If the epochs would take longer, the schedule is shortened to fit.
    minutes: float | None = None
    frozen_layers: int = 1
    bfloat16: bool = False
    device: str = "cpu"
    seed: int = 0

    def __post_init__(self) -> None:
        present = ["cpu", *(f"cuda:{i}" for i in range(torch.cuda.device_count()))]
        if self.device not in present and f"{self.device}:0" not in present:
            raise ValueError(f"--device is {self.device!r}. This machine has {', '.join(present)}.")


def check_output(output: Path, *, overwrite: bool) -> None:
    if student_files.is_student(output) and not (overwrite or (output / CHECKPOINT).exists()):
        raise ValueError(f"{output} holds a finished student. {START_AGAIN}")
    ours = (output / CHECKPOINT).exists() or student_files.is_student(output)
    if not ours and any(path.name[0] != "." for path in output.glob("*")):
        raise ValueError(f"{output} holds other files. Choose a new or empty folder.")


def distil(
    labels: Labels, output: Path, recipe: Recipe, *, overwrite: bool = False
) -> dict[str, float]:
    """Write a student to a folder. Returns figures about its training."""
    with locked(output):
        check_output(output, overwrite=overwrite)
        return _distil(labels, output, recipe, overwrite)


def _distil(labels: Labels, output: Path, recipe: Recipe, overwrite: bool) -> dict[str, float]:
    lessons = count(labels)
    sizes = [len(each.lemmas) for each in lessons.counts]
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(recipe.seed)
        base, tokenizer = load_base(recipe.base)
        network = network_from(base, sizes, len(labels.tag_names)).to(recipe.device)
    if recipe.frozen_layers > network.shape.layers:
        raise ValueError(f"--frozen-layers is more than the model's {network.shape.layers} layers.")
    network.body.layers[: recipe.frozen_layers].requires_grad_(False)
    pieces = Pieces(tokenizer, network.shape.positions)
    generator = np.random.default_rng(recipe.seed)
    sentences = sentences_of(labels, pieces)
    batches = [batch for _ in range(recipe.epochs) for batch in batches_of(sentences, generator)]
    output.mkdir(parents=True, exist_ok=True)
    run = _Run(network, labels, lessons, recipe, output / CHECKPOINT)
    if overwrite or not run.resume():
        with run.precision():
            start_rows(network, pieces, lessons.counts)
    run.train(batches)
    fit_spelling(network, pieces, lessons.counts)
    special = (tokenizer.mask_token_id, tokenizer.unk_token_id, sorted(tokenizer.all_special_ids))
    parts = student_files.Parts(
        network,
        student_files.StudentTokenizer(tokenizer.backend_tokenizer, *special),
        [student_files.Knowledge(c.lemmas, c.seen, c.forward, c.backward) for c in lessons.counts],
        labels.tag_names,
        labels.language,
        recipe.base,
    )
    student_files.write(parts, output)
    run.checkpoint.unlink()
    return {"lemmas": sum(sizes), **run.figures}


class _Run:
    def __init__(
        self, network: Network, labels: Labels, lessons: Lessons, recipe: Recipe, checkpoint: Path
    ) -> None:
        self.network, self.labels, self.lessons = network, labels, lessons
        self.recipe, self.checkpoint = recipe, checkpoint
        self.figures = {"steps": 0, "targets": 0, "seconds": 0.0, "loss": 0.0, "agreement": 0.0}
        head = network.head
        dense = [head.grammar, head.hidden, head.vector, head.gates]
        groups = [
            {"params": [p for p in network.body.parameters() if p.requires_grad], "peak": 4e-4},
            {"params": [p for layer in dense for p in layer.parameters()], "peak": 1e-3},
            # With the usual epsilon, a rare lemma would drift as fast as a common one learns.
            {"params": list(head.rows), "peak": 2e-3, "eps": 1e-5},
            {"params": list(head.biases), "peak": 5e-3, "eps": 1e-5},
        ]
        self.optimizer = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
        digest = hashlib.sha256(repr((recipe.base, recipe.frozen_layers, recipe.seed)).encode())
        readings = (labels.lemmas, labels.classes, labels.tags)
        for array in (labels.starts, *readings, labels.substitutes, labels.scores):
            digest.update(np.ascontiguousarray(array).data)
        self.fingerprint = digest.hexdigest()

    def precision(self) -> torch.autocast:
        kind = torch.device(self.recipe.device).type
        return torch.autocast(kind, torch.bfloat16, enabled=self.recipe.bfloat16)

    def resume(self) -> bool:
        if not self.checkpoint.exists():
            return False
        try:
            saved = torch.load(self.checkpoint, map_location="cpu", weights_only=True)
            same = (saved["version"], saved["fingerprint"])
        except Exception as error:  # zip, pickle and torch each raise their own
            raise ValueError(f"{self.checkpoint} is damaged. {START_AGAIN}") from error
        if same != (_CHECKPOINT_VERSION, self.fingerprint):
            raise ValueError(f"{self.checkpoint} is from other labels or settings. {START_AGAIN}")
        self.network.load_state_dict(saved["network"])
        self.optimizer.load_state_dict(saved["optimizer"])
        self.figures = saved["figures"]
        return True

    def _save(self) -> None:
        saved = {
            "version": _CHECKPOINT_VERSION,
            "fingerprint": self.fingerprint,
            "network": self.network.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "figures": self.figures,
        }
        with atomically(self.checkpoint) as unfinished:
            torch.save(saved, unfinished)

    def train(self, batches: list[list[Sentence]]) -> None:
        figures, allowed = self.figures, 60 * (self.recipe.minutes or np.inf)
        began, saved_at = time.monotonic() - figures["seconds"], figures["seconds"]
        done = int(figures["steps"])
        with tqdm(batches[done:], "Training", len(batches), initial=done, unit="batch") as bar:
            for batch in bar:
                progress = max(
                    (figures["steps"] + 0.5) / len(batches), figures["seconds"] / allowed
                )
                if progress >= 1:
                    break
                self._step(batch, min(progress / _WARM_UP, 1.0, 1.5 * (1 - progress)))
                figures["seconds"] = time.monotonic() - began
                bar.set_postfix(loss=figures["loss"], agreement=figures["agreement"], refresh=False)
                if figures["seconds"] - saved_at >= _SECONDS_BETWEEN_CHECKPOINTS:
                    self._save()
                    saved_at = figures["seconds"]
        self._save()

    def _step(self, batch: list[Sentence], rate: float) -> None:
        for group in self.optimizer.param_groups:
            group["lr"] = rate * group["peak"]
        with self.precision():
            loss, others, agreed, targets = self._losses(batch)
        ((loss + others) / targets).backward()
        self.optimizer.step()
        self.optimizer.zero_grad()
        figures = self.figures
        figures["steps"] += 1
        figures["targets"] += targets
        # Running means. In the first epoch they are of targets that the network has not seen.
        weight = max(1 / figures["steps"], 0.01)
        figures["loss"] += weight * (loss.item() / targets - figures["loss"])
        figures["agreement"] += weight * (100 * agreed / targets - figures["agreement"])

    def _losses(self, batch: list[Sentence]) -> tuple[Tensor, Tensor, int, int]:
        """Summed losses on the substitutes and on the rest; right first words; targets."""
        lessons, head, device = self.lessons, self.network.head, self.recipe.device
        targets = np.concatenate([each.targets for each in batch])
        lengths = np.array([len(each.ids) for each in batch])
        shifts = np.repeat(lengths.cumsum() - lengths, [len(each.targets) for each in batch])
        starts = np.concatenate([each.starts for each in batch]) + shifts
        ends = np.concatenate([each.ends for each in batch]) + shifts
        levels = self.network.body([each.ids for each in batch])
        states = mean_states(
            levels, *(torch.tensor(each, device=device) for each in (starts, ends))
        )

        classes = torch.from_numpy(self.labels.classes[targets]).long()
        rows, seen = lessons.rows[targets], torch.zeros(len(targets))
        own = states.new_zeros(len(targets), self.network.shape.row_width)
        for index, counts in enumerate(lessons.counts):
            here = classes == index
            seen[here] = (counts.seen[rows[here]] - 1).clamp(min=0)
            own[here] = head.own_rows(index, rows[here].to(device))
        kinds = classes.to(device)
        queries = head.ask(states, kinds, own, seen.to(device))

        loss, agreed = states.new_zeros(()), 0
        for index in classes.unique().tolist():
            counts, here = lessons.counts[index], (classes == index).nonzero()[:, 0]
            if not counts.lemmas:
                continue
            numbers = torch.from_numpy(targets)[here]
            wanted, shares = lessons.substitutes[numbers].long(), lessons.shares[numbers]
            found = [
                counts.without_own(rows[here], wanted, shares),
                counts.backward.look_up(rows[here]),
            ]
            asked = queries.take(here)
            logits = linear(asked.vectors, head.rows[index], head.biases[index]).float()
            add_tables(logits, asked, rows[here].to(device), [each.to(device) for each in found])
            wanted, shares = wanted.clamp(max=len(counts.lemmas) - 1).to(device), shares.to(device)
            loss = loss - (logits.log_softmax(1).gather(1, wanted) * shares).sum()
            best = logits.detach().gather(1, wanted.gather(1, shares.argmax(1, keepdim=True)))
            agreed += int((best[:, 0] == logits.detach().amax(1)).sum())

        grammar = head.grammar(states).float()
        others = 0.3 * cross_entropy(grammar[:, : head.classes], kinds, reduction="sum")
        if self.labels.tag_names:
            tags = torch.tensor(self.labels.tags[targets], device=device).long()
            guesses = grammar[:, head.classes :]
            others = others + 0.3 * cross_entropy(guesses, tags, ignore_index=-1, reduction="sum")
        level = lessons.levels[targets].to(device)
        others = others + smooth_l1_loss(queries.levels, level, reduction="sum")
        return loss, others, agreed, len(targets)
