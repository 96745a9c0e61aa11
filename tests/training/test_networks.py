"""Training recovers the rule that made its data."""

import numpy as np
import pytest

from spacy_lexsub.method.batch import Batch, Candidate
from spacy_lexsub.method.scorers.fitted import ODDS
from spacy_lexsub.training.networks import Lessons, train_calibration, train_network


def test_a_network_finds_a_peak_far_from_zero():
    values = np.random.default_rng(0).uniform(40, 60, (300, 4))
    distances = np.abs(values - 47)
    best = distances == distances.min(1, keepdims=True)
    batch = Batch([], list, []).holding([[Candidate("", "", ())] * 4] * 300, [4] * 300, None)
    batch = batch.with_signals(["size"], values.ravel())
    unjudged, ceilings = np.full(values.size, np.nan), np.ones(values.size)
    lessons = Lessons(batch.signals(["size"]), batch.owners, 1.0 * best.ravel(), unjudged, ceilings)
    merits = batch.padded(train_network(["size"], lessons)(batch))
    assert (merits.argmax(1) == best.argmax(1)).mean() > 0.85


def test_an_earlier_stages_odds_are_not_traded_for_a_noisy_copy():
    generator = np.random.default_rng(0)
    odds = generator.normal(0, 2, 8000)
    rows = np.column_stack([odds, odds + generator.normal(0, 0.5, 8000)])
    chances = 1 / (1 + np.exp(-odds))
    lessons = Lessons(rows, np.arange(8000) // 4, np.exp(odds), chances, np.ones(8000))
    kept, copied = train_network([ODDS, "copy"], lessons).weights[:, 0]
    assert abs(copied) < 0.05 * kept


def test_calibration_finds_the_odds_behind_discounted_chances():
    generator = np.random.default_rng(0)
    rows, ceilings = generator.normal([3, -5], [1, 2], (5000, 2)), generator.uniform(0.3, 1, 5000)
    chances = ceilings / (1 + np.exp(-(rows @ [1.5, -0.5] - 6)))
    found = train_calibration(["merit", "pool"], rows, chances, ceilings)
    assert found == pytest.approx({"bias": -6, "merit": 1.5, "pool": -0.5}, rel=0.03)
