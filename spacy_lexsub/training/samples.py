"""What a ranker is fitted on: each item's candidates, their signals and their labels."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.language import Language
from tqdm import tqdm

from ..evaluation.evaluate import suggester_for
from ..evaluation.items import Dataset, Item, prepared_spans
from ..evaluation.predictions import gold_form, shares_of
from ..lexicon import lexicon_for
from ..method.batch import Batch
from ..method.cascade import Cascade, Stage
from ..pipeline.config import Request
from ..pipeline.presets import FINALISTS
from ..types import Target

FOLDS = 5


class Sample(NamedTuple):
    dataset: str
    item: Item
    target: Target
    # The stages to fit, which have features but no scorers yet.
    cascade: Cascade
    language: str

    @property
    def fold(self) -> int:
        """Items of one lemma stay together."""
        lemma = self.item.lemma or lexicon_for(self.language).lemma(self.target.text.lower())
        return zlib.crc32(lemma.lower().encode()) % FOLDS


def samples_of(nlp: Language, dataset: Dataset, *, judge: bool = True) -> list[Sample]:
    suggester = suggester_for(nlp, dataset)
    assembly, method, n = suggester.assembly, suggester.method, suggester.method.n_candidates
    finalists = FINALISTS if method.screens(n, FINALISTS) else n
    # Every stage is fitted, since other settings may come to use it.
    plans = assembly.plans(n, finalists, screen=True, verify=suggester.would_verify, judge=judge)
    skipped = assembly.features_to_skip
    stages = [
        Stage(name, [f for f in features if f.name not in skipped], lambda b: b, keep)
        for name, (features, keep) in plans.items()
    ]
    cascade = assembly.of_stages(stages, Request(), assembly.pool_to_fit)
    items = [
        item for item in dataset.items if item.gold or item.judgements or item.fine is not None
    ]
    pairs = zip(items, suggester.targets(prepared_spans(nlp, items, raw=False)))
    return [
        Sample(dataset.name, item, target, cascade, suggester.language)
        for item, target in pairs
        if target and (target.replaceable or item.fine is None)
    ]


@dataclass(frozen=True)
class Labels:
    """All are [samples, candidates]."""

    # The word that an item's answers would use for a candidate.
    words: np.ndarray
    # How much of its list's credit it deserves.
    merits: np.ndarray
    # NaN where nobody was asked: whether it is fine in place, and the share who accept its lemma.
    fine: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, samples: Sequence[Sample], batch: Batch) -> "Labels":
        words, merits = np.full(batch.mask.shape, "", dtype=object), np.zeros(batch.mask.shape)
        fine, shares = np.full((2, *batch.mask.shape), np.nan)
        for row, (sample, n) in enumerate(zip(samples, batch.mask.sum(1))):
            item = sample.item
            words[row, :n] = own = _words(sample, batch.candidates[row, :n])
            accepted = shares_of(item) if item.judgements else {}
            fine[row, :n] = [(item.fine or {}).get(word, np.nan) for word in own]
            shares[row, :n] = [accepted.get(word, np.nan) for word in own]
            # Squaring makes the word that nearly all accept count for more than several doubtful.
            merits[row, :n] = [item.gold.get(word, accepted.get(word, 0) ** 2) for word in own]
        return cls(words, np.where(np.isnan(fine), merits, fine), fine, shares)


def _words(sample: Sample, candidates: np.ndarray) -> list[str]:
    item, written = sample.item, [sample.cascade.spell(c, sample.target) for c in candidates]
    if item.fine is not None:
        return [candidate.text for candidate in written]
    lemmas = [candidate.lemma for candidate in written]
    if sample.language == "xx":  # English fitted as if it had no lexicon; the gold holds lemmas
        lemmas = [lexicon_for("en").lemma(word, item.pos) for word in lemmas]
    return [gold_form(item, lemma) for lemma in lemmas]


def _batches(
    samples: Sequence[Sample], rows: Sequence[int], title: str
) -> Iterator[tuple[Cascade, list[int], Batch]]:
    cascades = {id(samples[row].cascade): samples[row].cascade for row in rows}
    with tqdm(total=len(rows), desc=title, mininterval=1) as progress:
        for cascade in cascades.values():
            own = [row for row in rows if samples[row].cascade is cascade]
            for part, batch in cascade.batches([samples[row].target for row in own]):
                yield cascade, [own[i] for i in part], batch
                progress.update(len(part))


@torch.inference_mode()
def propose(samples: Sequence[Sample]) -> tuple[Batch, np.ndarray]:
    """One batch of all the pools and judged words, measured, and which pass the filters."""
    parts = []
    for cascade, rows, batch in _batches(samples, range(len(samples)), "Proposing"):
        judged = [list(samples[row].item.fine or ()) for row in rows]
        batch = cascade.stages[0].measure(cascade.proposer.consider(batch, judged, False)[0])
        batch = replace(batch, sentences=list, evidence=None)  # which frees their tensors
        parts.append((rows, batch, cascade.allowed(batch, batch.mask.shape[1])))
    order = np.argsort(np.concatenate([rows for rows, _, _ in parts]))
    width = max(batch.mask.shape[1] for _, batch, _ in parts)

    def joined(arrays: Sequence[np.ndarray]) -> np.ndarray:
        pads = [[(0, 0), (0, width - a.shape[1]), (0, 0)][: a.ndim] for a in arrays]
        return np.concatenate(list(map(np.pad, arrays, pads)))[order]

    slots = [slot for _, batch, _ in parts for slot in batch.slots]
    arrays: dict[str, Any] = {
        name: joined([getattr(batch, name) for _, batch, _ in parts])
        for name in ("candidates", "mask", "pooled", "features", "scores")
    }
    targets = [sample.target for sample in samples]
    whole = replace(parts[0][1], targets=targets, slots=[slots[i] for i in order], **arrays)
    return whole, joined([allowed for _, _, allowed in parts])


@torch.inference_mode()
def measure(samples: Sequence[Sample], whole: Batch, stage: int) -> Batch:
    """The batch with a later stage's signals alone, for the candidates in its mask."""
    own = samples[0].cascade.stages[stage]
    names = tuple(name for feature in own.features for name in feature.signals)
    features = np.zeros((*whole.mask.shape, len(names)), dtype=np.float32)
    wanted = np.flatnonzero(whole.mask.any(1)).tolist()
    for cascade, rows, fresh in _batches(samples, wanted, f"Measuring, {own.name}"):
        batch = replace(
            fresh,
            slots=[whole.slots[row] for row in rows],
            **{name: getattr(whole, name)[rows] for name in ("candidates", "mask", "features")},
            names=whole.names,
        )
        batch = cascade.stages[stage].measure(batch)
        features[rows] = batch.padded(batch.signals(names))
    return replace(whole, features=features, names=names)
