"""Simpler or harder words: which may be offered, and in what order. No score changes."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from ..lexicon.base import Ease, Lexicon
from ..types import UNSURE_BELOW
from .batch import PRIORITY, Batch
from .cascade import Scorer, Stage
from .features import Feature

FORMAT = 1
WEIGHTS = Path(__file__).parent / "levels.json"
# A word that scores less is seldom fine, so no ease puts it above one that is not unsure.
UNFIT_BELOW = UNSURE_BELOW / 2
_SETBACK = 100  # log-odds
_TINY = 1e-9


class EaseGain(Feature):
    """How much easier than its target a candidate is."""

    name = "ease"
    signals = (*(f"ease_{name}" for name in Ease._fields), "ease_brevity")

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def __call__(self, batch: Batch) -> np.ndarray:
        own = [self._of(s.word, s.reading.lemma, s.reading.pos) for s in batch.slots]
        classes = (slot.reading.pos for slot in batch.places)
        words = list(map(self._of, batch.lowered, batch.pairs.lemmas, classes))
        return np.array(words) - np.array(own)[batch.owners]

    def _of(self, word: str, lemma: str, pos: str | None) -> tuple[float, ...]:
        return (*self._lexicon.ease(word, lemma, pos), -(len(word) ** 0.5))


def priorities(scores: np.ndarray, bonuses: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """The scores' log-odds plus the bonuses. All is flat, and `owners` numbers the lists."""
    odds = np.log(scores + _TINY) - np.log(1 - scores + _TINY)
    outclassed = (scores < UNFIT_BELOW) & np.isin(owners, owners[scores >= UNSURE_BELOW])
    return odds + bonuses - _SETBACK * outclassed


@dataclass(frozen=True)
class Level:
    name: str
    # Log-odds for each unit of EaseGain's signals.
    weights: Mapping[str, float]

    @staticmethod
    @cache
    def shipped(name: str) -> "Level":
        stored = json.loads(WEIGHTS.read_bytes())
        if stored["format"] != FORMAT:
            raise ValueError(f"{WEIGHTS} is from another release. Reinstall spacy_lexsub.")
        return Level(name, stored[name])

    def passes(self, batch: Batch) -> np.ndarray:
        gains = batch.signal("ease_overall")
        return gains > 0 if self.name == "simpler" else gains < 0

    def leading(self, stages: Sequence[Stage], lexicon: Lexicon) -> list[Stage]:
        """The stages with every cut in this level's order, so that none drops what it favours."""
        first, *later = (replace(stage, scorer=self._after(stage.scorer)) for stage in stages)
        return [replace(first, features=[*first.features, EaseGain(lexicon)]), *later]

    def _after(self, scorer: Scorer) -> Scorer:
        def score(batch: Batch) -> Batch:
            batch = scorer(batch)
            # A word that will be refused must not set others back.
            scores = batch.scores[batch.mask] * self.passes(batch)
            bonuses = batch.signals(list(self.weights)) @ np.array(list(self.weights.values()))
            return batch.with_signals([PRIORITY], priorities(scores, bonuses, batch.owners))

        return score
