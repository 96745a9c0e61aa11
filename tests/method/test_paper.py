"""The component against the plain reference."""

import numpy as np
import pytest
import torch
from spacy.tokens import Doc

from spacy_lexsub.method.proposers.rows import dropout_mask, proposal_scores
from spacy_lexsub.pipelines import lexsub_of, suggester_of
from spacy_lexsub.types import Target, Window
from tests import tiny
from tests.helpers import WINE
from tests.reference import Reference

WORDS = "the old man was walking to a very big house in the city with dogs".split()
CANDIDATES = ["large", "strongly", "put up with"]


def check_against_reference(nlp, reference, words, k, proposer="dropout", depth=None):
    doc = Doc(nlp.vocab, words, sent_starts=[True] + [False] * (len(words) - 1))
    target = next(suggester_of(nlp).targets([doc[k : k + 1]]))
    width = reference.model.get_input_embeddings().embedding_dim
    keep = {"dropout": torch.tensor(dropout_mask(target, width, 0.3, 0)), "keep": 1.0, "mask": None}
    found = lexsub_of(nlp).rank(doc[k], CANDIDATES) + lexsub_of(nlp).suggest(doc[k], top_k=2)
    assert len(found) == 5
    for each in found:
        proposal = reference.proposal(words, k, each.text, keep[proposer])
        validation = reference.validation(words, k, each.text, depth)
        assert each.score == pytest.approx(validation + 0.01 * proposal, abs=1e-4)
    first, second, *_ = lexsub_of(nlp).explain(doc[k])
    for row in (first, second):
        assert row["proposal"] == pytest.approx(
            reference.proposal(words, k, row["text"], keep[proposer]), abs=1e-4
        )


@pytest.mark.parametrize("proposer", ["dropout", "keep", "mask"])
@pytest.mark.parametrize("k", [0, 4, 8, 14])  # "walking" has two pieces
def test_equations(tiny_nlp, tiny_model, proposer, k):
    nlp = tiny_nlp(preset="paper", method={"proposer": proposer, "n_candidates": 5})
    check_against_reference(nlp, Reference(tiny_model()), WORDS, k, proposer)


@pytest.mark.parametrize("family", tiny.FAMILIES)
@pytest.mark.parametrize("neighbours", [None, 1000])
@pytest.mark.parametrize("repeats", [1, 6])
def test_probes_over_every_position_are_exact(tiny_nlp, tiny_model, family, neighbours, repeats):
    nlp = tiny_nlp(family, preset="paper", method={"neighbours": neighbours, "n_candidates": 3})
    check_against_reference(nlp, Reference(tiny_model(family)), WORDS * repeats, 4)


def test_an_architecture_without_probes_falls_back_to_exact(tiny_nlp, tiny_model):
    nlp = tiny_nlp("electra", preset="paper", method={"n_candidates": 3})
    with pytest.warns(UserWarning, match="falls back to exact"):
        check_against_reference(nlp, Reference(tiny_model("electra")), WORDS, 4)
    with pytest.warns(UserWarning, match="falls back to exact"):
        assert len(tiny_nlp("electra")("a big house")[1]._.substitutes) == 10


def test_depth_takes_the_top_layers_that_were_run(tiny_nlp, tiny_model):
    nlp = tiny_nlp(preset="paper", method={"depth": 3, "n_candidates": 3})
    check_against_reference(nlp, Reference(tiny_model()), WORDS, 8, depth=3)


def test_equations_on_real_bert(real_nlp):
    nlp = real_nlp(preset="paper", method={"n_candidates": 3})
    words = ["the", "anaesthetist", "is", "too", "strong"]
    reference = Reference("google-bert/bert-base-uncased")
    for k in (1, 4):
        check_against_reference(nlp, reference, words, k)


def test_three_neighbours_rank_nearly_as_exact_validation_does(real_nlp):
    exact, probed = (
        real_nlp(preset="paper", method={"neighbours": n, "rank_by": "validation"})
        for n in (None, 3)
    )
    target = exact.make_doc(WINE)[12]
    words = [each.text for each in lexsub_of(exact).suggest(target, top_k=50)]
    order = [words.index(each.text) for each in lexsub_of(probed).rank(target, words)]
    assert len(words) == 50 and "potent" in words[:10]
    assert np.corrcoef(order, range(50))[0, 1] > 0.9


def test_a_certain_target_leaves_proposal_scores_finite():
    scores = proposal_scores(
        torch.tensor([[[200.0, 0, 0]]]), [Target(Window((0,), ((0, 1),)), 0, 1, "x")]
    )
    assert scores[0, 0, 1:].exp().tolist() == pytest.approx([0.5, 0.5])


def test_the_dropout_mask_depends_on_seed_window_and_position_alone():
    def mask(seed=0, ids=(5, 6, 7), start=1):
        return dropout_mask(Target(Window(ids, ()), start, start + 1, "x"), 100, 0.3, seed).tolist()

    assert sorted(mask()) == [0] * 30 + [1] * 70
    assert mask() == mask()
    assert mask() not in (mask(seed=1), mask(ids=(5, 6, 8)), mask(start=2))


@pytest.mark.parametrize("rank_by", ["proposal", "validation", "word_similarity"])
def test_rank_by(tiny_nlp, rank_by):
    nlp = tiny_nlp(preset="paper", method={"rank_by": rank_by, "n_candidates": 7})
    rows = lexsub_of(nlp).explain(nlp.make_doc("a big house")[1])
    assert len(rows) == 7
    assert [row["score"] for row in rows] == sorted((row[rank_by] for row in rows), reverse=True)


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_the_wordnet_proposer(tiny_nlp, preset):
    nlp = tiny_nlp(preset=preset, method={"proposer": "wordnet"}, top_k=50)
    words = {each.text for each in nlp("the cars")[1]._.substitutes}
    assert "automobiles" in words and "dogs" not in words
