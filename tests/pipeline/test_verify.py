import pickle
import shutil

import pytest
import spacy

from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.pipelines import lexsub_of, suggester_of
from tests.helpers import ROOT, assert_same, assert_same_docs

TEXT = "the old man took a very big box"
RELEASED = str(ROOT / "tests/frozen/v1/rankers/general.json")


@pytest.mark.parametrize(
    ("config", "verifies"),
    [
        ({"preset": "accurate"}, True),
        ({"preset": "accurate", "verify": False}, False),
        ({"preset": "accurate", "ranker": RELEASED}, False),
        ({"preset": "accurate", "method": {"rank_by": "combined"}}, False),
        ({}, False),
        ({"verify": True}, True),
        ({"preset": "fast", "verify": True}, True),
    ],
)
def test_when_it_runs(tiny_nlp, tiny_verifier, config, verifies):
    nlp = tiny_nlp(**config)
    assert ("contradiction" in lexsub_of(nlp).explain(nlp.make_doc(TEXT)[6])[0]) == verifies


def test_where_it_cannot(tiny_nlp, tiny_model):
    config = {"preset": "accurate", "model": tiny_model()}
    assert not spacy.blank("de").add_pipe("lexsub", config=config)._suggester.verifies
    with pytest.raises(ValueError, match="no entailment model for 'de'"):
        spacy.blank("de").add_pipe("lexsub", config=config | {"verify": True})
    with pytest.raises(ValueError, match="without verify"):
        tiny_nlp(ranker=RELEASED, verify=True)(TEXT)


def test_a_word_has_one_score_and_it_is_the_verified_one(tiny_nlp, tiny_verifier):
    nlp = tiny_nlp(preset="accurate")
    lexsub, target = lexsub_of(nlp), nlp(TEXT)[6]
    stored, words = target._.substitutes, [each.text for each in target._.substitutes]
    assert len(stored) == 10
    assert_same(stored, lexsub.suggest(target))
    assert_same(stored, lexsub.rank(target, words[::-1]))
    unverified = lexsub_of(tiny_nlp(preset="accurate", verify=False)).rank(target, words[:1])
    assert unverified[0].score != pytest.approx(stored[0].score, abs=1e-3)


def test_it_is_saved_with_the_pipeline(tiny_nlp, tiny_verifier, tmp_path, monkeypatch):
    nlp = tiny_nlp(preset="accurate")
    nlp.to_disk(tmp_path)
    monkeypatch.setattr(type(lexicon_for("en")), "entailment_model", "/no/such/model")
    for twin in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert_same_docs(nlp(TEXT), twin(TEXT))
    without = spacy.load(tmp_path, config={"components.lexsub.verify": False})
    without.to_disk(tmp_path / "without")
    assert not (tmp_path / "without/lexsub/verifier").exists()
    later = spacy.load(tmp_path / "without", config={"components.lexsub.verify": None})
    assert not suggester_of(later).verifies
    shutil.rmtree(tmp_path / "lexsub/verifier")
    with pytest.raises(ValueError, match="incomplete"):
        spacy.load(tmp_path)
