"""Collects what a ranker is fitted on: each item's candidates, their signals and their merit."""

import copy
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from spacy.language import Language
from tqdm import tqdm

from ..evaluation.evaluate import suggester_for
from ..evaluation.items import Dataset, Item, prepared_spans
from ..evaluation.predictions import shares_of, swords_lemmatiser
from ..lexicon import lexicon_for
from ..method.engine import Engine
from ..method.ranker import Ranker
from ..method.shortlist import Candidate, Shortlist
from ..method.validation import validate

FOLDS = 5


@dataclass
class Sample:
    dataset: str
    item: Item
    engine: Engine
    # By stage. The first holds the whole pool; the later ones its best, validated.
    lists: dict[str, Shortlist]
    # For each candidate that may be offered, the word that the gold would use.
    words: dict[Candidate, str] = field(default_factory=dict)
    # The share of people who accepted each word, if they were asked.
    shares: dict[str, float] | None = None

    @property
    def fold(self) -> int:
        """Items of one lemma stay together."""
        item = self.item
        return zlib.crc32((item.lemma or item.text[item.start : item.end]).lower().encode()) % FOLDS

    def merits(self, stage: str) -> np.ndarray:
        # Squaring makes the word that nearly all accept count for more than several doubtful ones.
        gold = self.item.gold if self.shares is None else {w: s**2 for w, s in self.shares.items()}
        return np.array(
            [gold.get(self.words.get(c, ""), 0.0) for c in self.lists[stage].candidates]
        )


@torch.inference_mode()
def propose(nlp: Language, dataset: Dataset) -> list[Sample]:
    suggester = suggester_for(nlp, dataset).varied(ranker=Ranker({}, {}))
    engine = suggester.load()
    items = [item for item in dataset.items if item.gold or item.judgements]
    pairs = zip(items, suggester.targets(prepared_spans(nlp, items, raw=False)))
    usable = [(item, target) for item, target in pairs if target]
    samples = {}
    with tqdm(total=len(usable), desc=f"Proposing, {dataset.name}", mininterval=1) as progress:
        for batch in engine.batches([target for _, target in usable]):
            engine.scoring.propose(batch.sentences, batch.shortlists, 1)
            for i, pool in zip(batch.indices, batch.shortlists):
                if pool.candidates:
                    samples[i] = _sample(dataset.name, usable[i][0], engine, pool, nlp.lang)
            progress.update(len(batch.indices))
    return [samples[i] for i in sorted(samples)]


def _sample(
    dataset: str, item: Item, engine: Engine, pool: Shortlist, language: str | None
) -> Sample:
    words = {
        c: engine.offers.written(pool, c).lemma
        for c in pool.candidates
        if engine.offers.allows(pool, c)
    }
    if language == "xx":  # English fitted as if it had no lexicon; the gold still holds lemmas
        words = {c: lexicon_for("en").lemma(word, item.pos) for c, word in words.items()}
    if not item.judgements:
        return Sample(dataset, item, engine, {"proposal": pool}, words)
    lemmatise = swords_lemmatiser(item)
    words = {candidate: lemmatise(word) for candidate, word in words.items()}
    return Sample(dataset, item, engine, {"proposal": pool}, words, shares_of(item))


def copied(shortlist: Shortlist) -> Shortlist:
    twin = copy.copy(shortlist)
    twin.signals, twin.context = dict(shortlist.signals), dict(shortlist.context)
    return twin


@torch.inference_mode()
def add_validation(samples: Sequence[Sample], n: int) -> None:
    """Validate the n best of each pool, by one-row probes and by sentence-level ones."""
    with tqdm(total=len(samples), desc="Validating", mininterval=1) as progress:
        for engine in dict.fromkeys(sample.engine for sample in samples):
            own = [sample for sample in samples if sample.engine is engine]
            for batch in engine.batches([sample.lists["proposal"].target for sample in own]):
                for stage, neighbours in (("word", 0), ("sentence", engine.method.neighbours)):
                    lists = [copied(own[i].lists["proposal"]) for i in batch.indices]
                    for i, shortlist, placed in zip(batch.indices, lists, batch.shortlists):
                        shortlist.window, own[i].lists[stage] = placed.window, shortlist
                        engine.cut(shortlist, n)
                    validate(
                        engine.encoder,
                        batch.sentences,
                        lists,
                        neighbours,
                        engine.depth,
                        standardise=True,
                    )
                progress.update(len(batch.indices))
