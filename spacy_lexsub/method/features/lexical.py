"""What a lexicon knows of a candidate, of its target and of the two together."""

from dataclasses import dataclass

import numpy as np

from ...lexicon.base import FRAME_SIGNALS, PAIR_SIGNALS, RELATION_SIGNALS, WORD_SIGNALS, Lexicon
from ...types import PARTS_OF_SPEECH
from ..batch import Batch
from . import Feature

# The support that a sense keeps when none of the model's words belongs to it.
_LEAST_SUPPORT = 0.01


@dataclass(frozen=True)
class Frequency(Feature):
    """How common the two words are, and the target's class."""

    lexicon: Lexicon

    name = "frequency"
    signals = (
        *WORD_SIGNALS,
        *(f"target_{name.lower()}" for name in (*WORD_SIGNALS, *PARTS_OF_SPEECH)),
    )

    def __call__(self, batch: Batch) -> np.ndarray:
        lemmas, classes = zip(*(slot.reading[:2] for slot in batch.slots))
        own = np.array(list(map(self.lexicon.word_signals, lemmas, classes)))
        own = np.hstack([own, np.array(classes, dtype=object)[:, None] == PARTS_OF_SPEECH])
        return np.hstack([self.lexicon.candidate_signals(batch.pairs), own[batch.owners]])


@dataclass(frozen=True)
class Senses(Feature):
    """Ties in a wordnet, above all to the sense that the rest of the pool points to."""

    lexicon: Lexicon

    name = "senses"
    signals = (*RELATION_SIGNALS, "sense_prior", "sense_support", "sense")
    needs = ("belief",)

    def __call__(self, batch: Batch) -> np.ndarray:
        relations, ties, priors = self.lexicon.relate(batch.pairs)
        votes, priors = batch.signal("belief")[:, None] * ties, priors[batch.owners]
        # A candidate's own vote is left out. All are [candidates, senses].
        support = np.maximum(batch.padded(votes).sum(1)[batch.owners] - votes, 0)
        meant = np.sqrt(priors) * (support + _LEAST_SUPPORT)
        meant /= meant.sum(1, keepdims=True) + 1e-30
        sums = np.column_stack([np.vecdot(ties, each) for each in (priors, support, meant)])
        return np.hstack([relations, np.sqrt(sums + 1e-6)]) * priors.any(1, keepdims=True)


class Expression(Feature):
    """The chance that the target is only a part of a term, name or idiom."""

    name = "expression"
    signals = ("target_bound",)

    def __call__(self, batch: Batch) -> np.ndarray:
        return np.array([target.bound for target in batch.targets])[batch.owners]


@dataclass(frozen=True)
class PairLabels(Feature):
    """Whether the two words mean the same in any sentence, by labels and what they taught."""

    lexicon: Lexicon

    name = "pair_labels"
    signals = (*PAIR_SIGNALS[:-1], "target_known")

    def __call__(self, batch: Batch) -> np.ndarray:
        return self.lexicon.judge_pairs(batch.pairs)


@dataclass(frozen=True)
class SwapRates(Feature):
    """In what share of the target's uses a candidate is fine, and the best of them is."""

    lexicon: Lexicon

    name = "swap_rates"
    signals = ("swap_rate", "swap_rated", "target_best_swap", "target_swaps_rated")

    def __call__(self, batch: Batch) -> np.ndarray:
        tables = [self.lexicon.swap_rates(slot.reading) for slot in batch.slots]
        pairs = zip(batch.owners.tolist(), batch.pairs.lemmas)
        rates = np.array([tables[owner].get(lemma, -1) for owner, lemma in pairs])
        best = np.array([max(each.values(), default=-1) for each in tables])[batch.owners]
        return np.column_stack([rates.clip(0), rates >= 0, best.clip(0), best >= 0])


@dataclass(frozen=True)
class Collocation(Feature):
    """How well a candidate goes with the words beside it, by counts in other text."""

    lexicon: Lexicon

    name = "collocation"
    signals = FRAME_SIGNALS

    def __call__(self, batch: Batch) -> np.ndarray:
        return self.lexicon.frame_signals(batch.pairs, batch.lowered, batch.slots)
