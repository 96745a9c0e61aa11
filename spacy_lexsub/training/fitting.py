"""Fits a ranker stage by stage, and beside it one for each fold, to measure it by."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace

import numpy as np
from spacy.language import Language

from ..evaluation.items import Dataset
from ..method.batch import Batch
from ..method.features.lexical import Expression
from ..method.scorers.fitted import ODDS, POOL, FittedScorer, with_pool
from ..method.scorers.ranker import Ranker
from ..pipeline.presets import FINALISTS, VERIFIED
from ..pipelines import suggester_of
from .figures import cross_validated
from .networks import Lessons, train_calibration, train_network
from .samples import FOLDS, Labels, Sample, measure, propose, samples_of

# A later stage also learns from this many of the words that the one before would cut.
_MARGIN = 4
# Verifying is slow and has few weights, so it learns from fewer items and words.
_VERIFIED_ITEMS, _VERIFIED_JUDGED_ITEMS, _VERIFIED_UNJUDGED_WORDS = 250, 3000, 3
# These serve other features, or the paper's method.
_UNUSED = ("belief", "validation", "word_similarity", POOL, ODDS)
(_DISCOUNT,) = Expression.signals


def fit(
    pipelines: Sequence[Language], datasets: Sequence[Dataset], *, ablate: bool
) -> tuple[Ranker, dict[str, float]]:
    """One ranker for all the pipelines, which differ only in their models, and its figures."""
    method = suggester_of(pipelines[0]).method
    if not method.distilled and (not method.fitted or 0 in (method.depth, method.neighbours)):
        raise ValueError(
            "fit needs every stage: use --preset default or accurate, with depth and neighbours "
            "above 0. The ranker that it writes serves the fast preset too."
        )
    judge = len(pipelines) == 1  # a judge serves one model
    fitting = Fitting(
        [s for nlp in pipelines for d in datasets for s in samples_of(nlp, d, judge=judge)]
    )
    scorers, figures = fitting.run()
    features = {f.name: f for stage in fitting.stages for f in stage.features}
    for name, feature in features.items() if ablate else ():
        without = fitting.run(feature.signals)[1].items()
        last = fitting.stages[-1].name
        figures |= {f"without_{name}/{key}": v for key, v in without if key.startswith(last)}
    about = {
        "models": [suggester_of(nlp).shim.name for nlp in pipelines],
        "data": [dataset.name for dataset in datasets],
        "method": asdict(method),
    }
    versions = {name: feature.version for name, feature in features.items()}
    pool = suggester_of(pipelines[0]).assembly.pool_to_fit
    return Ranker(scorers, about, versions, pool), figures


class Fitting:
    def __init__(self, samples: Sequence[Sample]) -> None:
        self.samples, self.folds = samples, np.array([sample.fold for sample in samples])
        if len(set(self.folds)) < 2:
            raise ValueError(
                "There are too few different target words to cross-validate. Add more items."
            )
        self.stages = samples[0].cascade.stages
        self.pools, self.allowed = propose(samples)
        self.labels = Labels.of(samples, self.pools)
        # The later stages' signals, which are measured once.
        self.measured: dict[str, Batch] = {}

    def run(
        self, without: Collection[str] = ()
    ) -> tuple[dict[str, FittedScorer], dict[str, float]]:
        """Each stage's scorer, and the figures of those that had not seen the item."""
        folds = sorted(set(self.folds))
        # What each fold's ranker has made of the candidates so far; the last has seen every item.
        batches = dict.fromkeys([*folds, FOLDS], self.pools)
        scorers: dict[str, FittedScorer] = {}
        figures: dict[str, float] = {}
        offered, unseen = self.allowed & self.pools.pooled, self.pools
        for i, stage in enumerate(self.stages):
            if i:
                offered = self._best(unseen, offered, self.stages[i - 1].keep)
                new = self._measured(i, unseen)
                offered &= new.mask
                values = new.signals(new.names)
                for fold, batch in batches.items():
                    batches[fold] = replace(batch, mask=new.mask).with_signals(new.names, values)
            known = batches[FOLDS].names
            names = [name for name in known if name not in (*_UNUSED, *without)]
            if stage.name == VERIFIED:  # with these alone, it can follow any stage
                names = [ODDS, *(name for name in names if name in self.measured[VERIFIED].names)]
            for fold, batch in batches.items():
                scorers[stage.name] = self._train(batch, self.folds != fold, names)
                batches[fold] = scorers[stage.name](batch)
            scores = [batches[fold].scores[row] for row, fold in enumerate(self.folds)]
            unseen = replace(batches[FOLDS], scores=np.array(scores))
            found = cross_validated(
                self.samples, self.labels, replace(unseen, mask=offered), unseen.mask
            )
            figures |= {f"{stage.name}/{key}": value for key, value in found.items()}
        return scorers, figures

    def _best(self, batch: Batch, among: np.ndarray, n: int) -> np.ndarray:
        return among & (replace(batch, mask=among).order().argsort(1) < n)

    def _measured(self, stage: int, unseen: Batch) -> Batch:
        """Its words are picked as they will be in use: by a ranker that has not seen them."""
        name, offered = self.stages[stage].name, unseen.mask & self.allowed & unseen.pooled
        if name not in self.measured:
            judged = ~np.isnan(self.labels.fine) & self.allowed
            if name == VERIFIED:
                chosen = self._to_verify(unseen, offered, judged)
            else:
                chosen = judged | self._best(unseen, offered, self.stages[stage - 1].keep + _MARGIN)
            self.measured[name] = measure(self.samples, replace(unseen, mask=chosen), stage)
        return self.measured[name]

    def _to_verify(self, unseen: Batch, offered: np.ndarray, judged: np.ndarray) -> np.ndarray:
        counts = Counter(sample.dataset for sample in self.samples)
        sizes = np.array([[counts[sample.dataset]] for sample in self.samples])
        has_verdicts = [[sample.item.fine is not None] for sample in self.samples]
        wanted = np.where(has_verdicts, _VERIFIED_JUDGED_ITEMS, _VERIFIED_ITEMS)
        drawn = np.random.default_rng(0).random(sizes.shape) < wanted / sizes
        return drawn & np.where(
            has_verdicts,
            judged | self._best(unseen, offered, _VERIFIED_UNJUDGED_WORDS),
            self._best(unseen, offered, FINALISTS),
        )

    def _train(self, batch: Batch, rows: np.ndarray, names: Sequence[str]) -> FittedScorer:
        labels, usable = self.labels, batch.mask & self.allowed & rows[:, None]
        merits = labels.merits * usable
        # A data set's weight grows only with the root of its size.
        sizes = Counter(sample.dataset for sample in self.samples)
        weights = np.array([[sizes[sample.dataset] ** -0.5] for sample in self.samples])
        merits *= weights / (merits.sum(1, keepdims=True) + 1e-30)
        taught = replace(batch, mask=usable & (merits.any(1)[:, None] | ~np.isnan(labels.fine)))
        lessons = Lessons(
            taught.signals(names),
            taught.owners,
            merits[taught.mask],
            labels.fine[taught.mask],
            1 - taught.signal(_DISCOUNT),
        )
        network = train_network(names, lessons)

        # The score's meaning comes from one kind of label: the closest to "fine" that there is.
        scores = network(batch)
        batch = replace(with_pool(batch, scores), scores=batch.padded(scores))
        best = self._best(batch, usable, 2 * FINALISTS)
        kinds = ((labels.fine, usable), (labels.shares, best), (1.0 * (labels.merits > 0), best))
        chances, among = next(kind for kind in kinds if (kind[1] & ~np.isnan(kind[0])).any())
        told = replace(batch, mask=among & ~np.isnan(chances))
        context = [name for name in names if name.startswith("target_")] + [POOL] * (
            ODDS not in names
        )
        calibration = train_calibration(
            ["merit", *context],
            np.column_stack([told.scores[told.mask], told.signals(context)]),
            chances[told.mask],
            1 - told.signal(_DISCOUNT),
        )
        return FittedScorer(network, calibration, _DISCOUNT)
