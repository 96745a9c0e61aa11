"""A ranker's file against scores worked out by hand, with no weight at zero."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from spacy_lexsub.lexicon.base import Reading
from spacy_lexsub.method.batch import Batch, Candidate
from spacy_lexsub.method.proposers.pool import PoolSizes
from spacy_lexsub.method.scorers.ranker import Ranker
from spacy_lexsub.pipeline.config import Request
from spacy_lexsub.pipelines import suggester_of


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


def test_a_ranker_keeps_its_pool_and_an_old_one_has_the_first_releases(tmp_path):
    replace(Ranker.shipped("roberta-large"), pool=PoolSizes(5, 0, 2)).write(tmp_path / "new.json")
    assert Ranker.read(tmp_path / "new.json").pool == (5, 0, 2)
    assert Ranker.shipped("general").pool == (70, 50, 0)


@pytest.mark.parametrize("pool", [{"model": 0}, {"wordnet": -1}, {"model": 1.5}, {"other": 1}, 3])
def test_an_impossible_pool_is_refused(tmp_path, pool):
    data = json.loads(Ranker.shipped("roberta-large").to_json()) | {"pool": pool}
    (tmp_path / "ranker.json").write_text(json.dumps(data))
    with pytest.raises(ValueError, match="is not a ranker"):
        Ranker.read(tmp_path / "ranker.json")


def test_the_pool_takes_as_many_words_from_each_source_as_the_ranker_says(nlp):
    suggester = suggester_of(nlp)
    (target,) = suggester.targets([nlp.make_doc("They observe an old custom.")[1:2]])

    def pool(*sizes):
        ranker = replace(suggester.ranker, pool=PoolSizes(*sizes))
        cascade = suggester.assembly.cascade(Request(), ranker, verify=False)
        ((_, batch),) = cascade.batches([target])
        with torch.inference_mode():
            batch = cascade.proposer.propose(batch, 1)
        return {word.lemma for word in batch.candidates[batch.pooled]}

    reading, english = Reading("observe", "VERB"), suggester.lexicon
    alone = pool(8, 0, 0)
    assert 0 < len(alone) <= 8 < len(pool(30, 0, 0))
    assert pool(8, 9, 0) == alone | set(english.neighbours([reading])[0][:9])
    assert pool(8, 0, 50) >= alone | set(english.ever_fine(reading)) > alone
