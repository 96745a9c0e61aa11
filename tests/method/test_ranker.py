"""A ranker's file against scores worked out by hand, with no weight at zero."""

import json

import numpy as np
import pytest

from spacy_lexsub.method.batch import Batch, Candidate
from spacy_lexsub.method.scorers.ranker import Ranker


@pytest.mark.parametrize("version", [1, 2])
def test_every_weight_counts(tmp_path, version):
    stage = {
        "signals": {"length": [0.5, -1], "rarity": [-2, 0.25]},
        "biases": [0.3, 0.7],
        "outputs": [1.5],
        "calibration": {"bias": -1, "merit": 2, "pool": -0.4, "target_noun": 0.6},
    } | ({"discount": "target_bound"} if version == 2 else {})
    stages = dict.fromkeys(["proposal", "word", "sentence"], stage)
    path = tmp_path / "ranker.json"
    path.write_text(json.dumps({"format": version, "about": {}, "features": {}, "stages": stages}))

    length, rarity = np.array([[2, 1, 3], [0.5, 0.2, 0.1]])
    batch = Batch([], list, []).holding([[Candidate("", "", ())] * 3], [2], None)
    batch = batch.with_signals(
        ["rarity", "target_noun", "target_bound", "length"],
        np.column_stack([rarity, [1] * 3, [0.25] * 3, length]),
    )
    merits = 0.5 * length - 2 * rarity + 0.3 + 1.5 * np.tanh(-length + 0.25 * rarity + 0.7)
    pool = np.log(1 + np.exp(merits[:2]).sum())  # the third word is not of the pool
    chances = 1 / (1 + np.exp(-(-1 + 2 * merits - 0.4 * pool + 0.6)))
    found = Ranker.read(path).stages["proposal"](batch).scores[0]
    assert found == pytest.approx(chances * (0.75 if version == 2 else 1), abs=1e-5)
