"""Files as format 1 wrote them. Never edit these: every release must read them."""

import json
import shutil

import pytest
import spacy

from spacy_lexsub.pipelines import suggester_of

STATE = """{
  "format": 1,
  "model": "someone/some-bert",
  "method": {"proposer": "dropout", "dropout": 0.3, "n_candidates": 7, "rank_by": "fitted",
             "alpha": 0.01, "neighbours": 1, "depth": 0.5, "elastic": true},
  "settings": {"preset": "default", "method": {}, "ranker": null}
}"""
POOL_SIGNALS = """proposal masked first_piece proposal_rank embedding lemma_embedding centrality
several_pieces phrase same_start same_end length vocabulary_rank rarity uses senses
shared_neighbours opposed sibling sense_prior sense_support sense""".split()
WORD_SIGNALS = [*POOL_SIGNALS, "similarity_low", "similarity_middle", "similarity_high"]
STAGES = {
    "proposal": POOL_SIGNALS,
    "word": WORD_SIGNALS,
    "sentence": [*WORD_SIGNALS, "neighbour_change"],
}


def test_a_saved_component_and_its_ranker(tiny_model, tmp_path):
    stages = {
        stage: {
            "signals": {name: [0, 0] for name in signals} | {"length": [1, 0]},
            "biases": [-3, 0],
            "outputs": [0],
            "calibration": {"bias": 1, "merit": 1, "pool": 0, "target_noun": 0},
        }
        for stage, signals in STAGES.items()
    }
    shutil.copytree(tiny_model(), tmp_path / "model")
    (tmp_path / "lexsub.json").write_text(STATE)
    (tmp_path / "ranker.json").write_text(json.dumps({"format": 1, "about": {}, "stages": stages}))
    nlp = spacy.blank("en")
    lexsub = nlp.add_pipe("lexsub").from_disk(tmp_path)
    assert suggester_of(nlp).method.n_candidates == 7
    # The length signal of "huge" is 2, so its log-odds are 2 - 3 + 1.
    assert lexsub.rank(nlp.make_doc("a big house")[1], ["huge"])[0].score == pytest.approx(0.5)
