"""Fits a ranker, and measures it by cross-validation."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict

import numpy as np
from spacy.language import Language

from ..evaluation.items import Dataset
from ..lexicon.base import WORD_SIGNALS
from ..method.engine import FINALISTS
from ..method.ranker import STAGES, Network, Ranker, Stage, signal_matrix
from ..method.signals import FORM_SIGNALS
from ..pipeline.presets import Method
from ..pipelines import suggester_of
from ..scoring.metrics import Counts, semeval_counts, summarise, swords_counts
from .networks import train_calibration, train_network
from .samples import FOLDS, Sample, add_validation, copied, propose

FAMILIES = {
    "proposal_rows": ("proposal", "masked", "first_piece", "proposal_rank"),
    "embeddings": ("embedding", "lemma_embedding", "centrality"),
    "form": ("several_pieces", *FORM_SIGNALS),
    "frequency": ("vocabulary_rank", *WORD_SIGNALS),
    "relations": ("shared_neighbours", "opposed", "sibling", "sense_prior"),
    "sense_in_context": ("sense_support", "sense"),
    "word_probes": ("similarity_low", "similarity_middle", "similarity_high"),
    "neighbour_probes": ("neighbour_change",),
}
_THRESHOLDS = (0.3, 0.4, 0.5, 0.6)
# The later stages also learn from this many of the words that the first would cut.
_MARGIN = 6

Offered = list[tuple[str, float]]


def fit(
    pipelines: Sequence[Language], datasets: Sequence[Dataset], *, ablate: bool
) -> tuple[Ranker, dict[str, float]]:
    """One ranker for all the pipelines, which differ only in their models, and its figures."""
    method = suggester_of(pipelines[0]).method
    if not method.fitted or method.depth == 0 or method.neighbours == 0:
        raise ValueError(
            "fit needs every stage: use --preset default or accurate, with depth and neighbours "
            "above 0. The ranker that it writes serves the fast preset too."
        )
    samples = [
        sample for nlp in pipelines for dataset in datasets for sample in propose(nlp, dataset)
    ]
    if len({sample.fold for sample in samples}) < 2:
        raise ValueError(
            "There are too few different target words to cross-validate. Add more items."
        )
    # Words are picked for validation as they will be in use: by a ranker that has not seen them.
    for seen, unseen in _folds(samples):
        network = _train(seen, "proposal", ())
        for sample in unseen:
            sample.lists["proposal"].scores = network(sample.lists["proposal"])
    add_validation(samples, method.n_candidates + _MARGIN)

    figures = _cross_validate(samples, method, STAGES, ())
    for family, signals in FAMILIES.items() if ablate else ():
        without = _cross_validate(samples, method, STAGES[-1:], signals)
        figures |= {
            f"without_{family}/{name}": value
            for name, value in without.items()
            if "score_" not in name
        }
    about = {
        "models": [suggester_of(nlp).shim.name for nlp in pipelines],
        "data": [dataset.name for dataset in datasets],
        "method": asdict(method),
    }
    return Ranker(_fit_stages(samples, (), STAGES), about), figures


def _folds(samples: Sequence[Sample]) -> list[tuple[list[Sample], list[Sample]]]:
    splits = [
        ([s for s in samples if s.fold != k], [s for s in samples if s.fold == k])
        for k in range(FOLDS)
    ]
    return [(seen, unseen) for seen, unseen in splits if unseen]


def _train(samples: Sequence[Sample], stage: str, without: Collection[str]) -> Network:
    present = samples[0].lists[stage].signals
    names = [
        name
        for family in FAMILIES.values()
        for name in family
        if name in present and name not in without
    ]
    inputs = [signal_matrix(sample.lists[stage], names) for sample in samples]
    return train_network(names, inputs, [sample.merits(stage) for sample in samples])


def _fit_stages(
    samples: Sequence[Sample], without: Collection[str], calibrated: Collection[str]
) -> dict[str, Stage]:
    stages = {stage: Stage(_train(samples, stage, without), {"merit": 1.0}) for stage in STAGES}
    # Where nobody was asked to judge words, a word counts as accepted if it is in the gold.
    judged = [sample for sample in samples if sample.shares is not None] or samples
    ranker, contexts = Ranker(dict(stages), {}), []
    for sample in judged:
        ranker.score_pool(pool := copied(sample.lists["proposal"]))
        contexts.append(pool.context)
    for stage in calibrated:
        rows, shares = [], []
        for sample, context in zip(judged, contexts):
            shortlist = sample.lists[stage]
            merits = stages[stage].network(shortlist)
            order = [i for i in np.argsort(-merits) if shortlist.candidates[i] in sample.words]
            for i in order[: 2 * FINALISTS]:
                share = _share(sample, sample.words[shortlist.candidates[i]])
                if share is not None:
                    rows.append([merits[i], *context.values()])
                    shares.append(share)
        calibration = train_calibration(
            ["merit", *contexts[0]], np.array(rows, float), np.array(shares)
        )
        stages[stage] = Stage(stages[stage].network, calibration)
    return stages


def _share(sample: Sample, word: str) -> float | None:
    return float(word in sample.item.gold) if sample.shares is None else sample.shares.get(word)


def _offered(sample: Sample, ranker: Ranker, method: Method, last: str) -> Offered:
    """The ten words that the cascade would offer if it ended at the stage `last`."""
    ranker.score_pool(pool := copied(sample.lists["proposal"]))
    alive = set(sample.words)
    for stage in STAGES[: STAGES.index(last) + 1]:
        if stage == "word" != last and not method.cascades(method.n_candidates, FINALISTS):
            continue
        shortlist = copied(sample.lists[stage])
        shortlist.context = pool.context
        scored = sorted(
            zip(ranker.acceptance(shortlist).tolist(), shortlist.candidates), reverse=True
        )
        kept = [(score, candidate) for score, candidate in scored if candidate in alive]
        alive = {
            candidate
            for _, candidate in kept[: method.n_candidates if stage == "proposal" else FINALISTS]
        }
    return [(sample.words[candidate], score) for score, candidate in kept[:FINALISTS]]


def _cross_validate(
    samples: Sequence[Sample], method: Method, stages: Sequence[str], without: Collection[str]
) -> dict[str, float]:
    results: dict[str, list[tuple[Sample, Offered]]] = defaultdict(list)
    for seen, unseen in _folds(samples):
        ranker = Ranker(_fit_stages(seen, without, stages), {})
        for sample in unseen:
            for stage in stages:
                results[f"{stage}/{sample.dataset}"].append(
                    (sample, _offered(sample, ranker, method, stage))
                )
    figures: dict[str, float] = {}
    for name, pairs in results.items():
        summary = summarise([_counts(*pair) for pair in pairs], intervals=False) | _calibration(
            pairs
        )
        figures |= {
            f"{name}/{key}": v
            for key, v in summary.items()
            if not key.startswith(("lenient", "hit"))
        }
    return figures


def _counts(sample: Sample, offered: Offered) -> Counts:
    words = list(dict.fromkeys(word for word, _ in offered))
    return (
        semeval_counts(sample.item.gold, words)
        if sample.shares is None
        else swords_counts(sample.shares, words)
    )


def _calibration(pairs: Sequence[tuple[Sample, Offered]]) -> dict[str, float]:
    """How well the scores of the judged words among the top ten match people's, in percent."""
    judged = [
        (score, s.shares[word])
        for s, offered in pairs
        for word, score in offered
        if s.shares and word in s.shares
    ]
    if len(judged) < 2:
        return {}
    scores, shares = np.array(judged).T
    figures = {
        "score_error_under_constant": 100
        * (1 - np.mean((scores - shares) ** 2) / (shares.var() + 1e-12))
    }
    every = np.array([score for _, offered in pairs for _, score in offered])
    firsts = np.array([offered[0][1] if offered else 0 for _, offered in pairs])
    replaceable = np.array([max((s.shares or {}).values(), default=0) > 0.5 for s, _ in pairs])
    for name, chosen in (("some", replaceable), ("none", ~replaceable)):
        if chosen.any():
            figures[f"score_first_if_{name}_acceptable"] = 100 * firsts[chosen].mean()
            figures[f"score_targets_with_{name}_acceptable"] = chosen.sum()
    for threshold in _THRESHOLDS:
        if len(passed := shares[scores >= threshold]):
            figures |= {
                f"score_{threshold}_precision": 100 * np.mean(passed > 0.5),
                f"score_{threshold}_mean_share": 100 * passed.mean(),
                f"score_{threshold}_judged": 100 * len(passed) / np.sum(every >= threshold),
                f"score_{threshold}_coverage": 100 * np.mean(firsts >= threshold),
            }
    return {name: float(value) for name, value in figures.items()}
