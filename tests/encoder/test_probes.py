import numpy as np
import pytest
import torch

from spacy_lexsub.encoder.probes import Probe
from spacy_lexsub.pipelines import lexsub_of, suggester_of
from spacy_lexsub.types import Window
from tests import tiny
from tests.helpers import assert_same_docs
from tests.reference import Reference

TEXT = "the old man took a very big box to the small house in the city"


@pytest.mark.parametrize("family", tiny.FAMILIES)
@torch.inference_mode()
def test_a_probe_that_holds_the_target_has_the_targets_state(tiny_nlp, family):
    nlp = tiny_nlp(family)
    encoder = suggester_of(nlp).load().backend
    target = next(suggester_of(nlp).targets([nlp.make_doc(TEXT * 4)[20:21]]))
    sentences = encoder.encode([Window(target.window.ids[:5], ()), target.window])
    own = target.window.ids[target.start : target.end]
    probe = Probe(1, target.start, target.end, own, target.window.words[:3])
    products, _ = encoder.compare(sentences, [probe] * 40, [1, 5], standardise=False)
    assert products[..., 0] == pytest.approx(products[..., 2], rel=1e-4)
    assert products[..., 1] == pytest.approx(products[..., 2], rel=1e-4)


@torch.inference_mode()
def test_probes_equal_one_sequence_under_a_plain_attention_mask(tiny_nlp, tiny_model):
    reference, encoder = Reference(tiny_model()), suggester_of(tiny_nlp()).load().backend
    ids = reference.sequence(TEXT.split())[0][0].tolist()
    n, new = len(ids), reference.pieces("large")
    # The candidate at position 7, with copies of the words at 3 and 8.
    mask = torch.zeros(n + 3, n + 3, dtype=torch.bool)
    mask[:, :n] = mask[n:, n:] = True
    mask[n:, [3, 7, 8]] = False
    logits = reference.model(
        torch.tensor([[*ids, *new, ids[3], ids[8]]]),
        position_ids=torch.tensor([[*range(n), 7, 3, 8]]),
        attention_mask=(~mask * -1e9)[None, None],
    ).logits[0, n]
    probes = [Probe(0, 2, 3, (9, 9)), Probe(0, 7, 8, tuple(new), ((3, 4), (8, 9)))]
    found = encoder.predict(encoder.encode([Window(tuple(ids), ())]), probes)[1]
    assert found.tolist() == pytest.approx(logits.tolist(), abs=1e-4)


def test_layers_past_the_depth_see_no_validation_rows(tiny_nlp, count_rows):
    nlp = tiny_nlp(preset="paper", method={"neighbours": 0, "depth": 2, "n_candidates": 20})
    rows = count_rows(nlp)
    nlp("the big house")
    sentence, proposals, probes = 5, 2, 2 * 20
    assert rows == [sentence + proposals + probes] * 2 + [sentence + proposals] * 3


@pytest.mark.parametrize("as_one_doc", [True, False])
def test_cost_is_linear(tiny_nlp, count_rows, as_one_doc):
    nlp = tiny_nlp(preset="paper", method={"neighbours": 0, "n_candidates": 2})
    rows, costs = count_rows(nlp), []
    for n in (20, 200):
        # The numbers keep windows from being shared.
        texts, before = [f"{TEXT} {i:03}" for i in range(n)], rows[0]
        list(nlp.pipe([" ".join(texts)] if as_one_doc else texts))
        costs.append(rows[0] - before)
    assert 9 < costs[1] / costs[0] < 11


@pytest.mark.parametrize("preset", ["paper", "fast", "default"])
def test_the_row_budget_changes_nothing(tiny_nlp, preset):
    roomy, tight = tiny_nlp(preset=preset), tiny_nlp(preset=preset)
    suggester_of(tight).load().backend.row_budget = 24
    texts = [TEXT, "a big dog", "she likes cold water"]
    for pair in zip(roomy.pipe(texts), tight.pipe(texts), strict=True):
        assert_same_docs(*pair)


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_attention_by_block_equals_that_of_all_blocks_at_once(tiny_nlp, monkeypatch, preset):
    nlp, texts = tiny_nlp(preset=preset), [TEXT, "a big dog"]
    by_block = list(nlp.pipe(texts))
    monkeypatch.setattr("spacy_lexsub.encoder.attention._BLOCKWISE_DEVICE", None)
    for pair in zip(by_block, nlp.pipe(texts), strict=True):
        assert_same_docs(*pair)


def test_transfers_from_the_device_are_per_batch_not_per_target(tiny_nlp, monkeypatch):
    nlp, transfers = tiny_nlp(), []
    nlp("a big house")
    for name in ("cpu", "item", "tolist"):
        original = getattr(torch.Tensor, name)
        monkeypatch.setattr(torch.Tensor, name, lambda t, f=original: transfers.append(1) or f(t))
    nlp("a house")
    for_one = len(transfers)
    nlp(TEXT)
    assert len(transfers) == 2 * for_one


needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@needs_gpu
@pytest.mark.parametrize("preset", ["paper", "default"])
@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_a_gpu_gives_the_cpus_results(tiny_nlp, tiny_model, family, preset):
    gpu = tiny_nlp(preset=preset, model={"name": tiny_model(family), "device": "cuda"})
    assert_same_docs(gpu(TEXT), tiny_nlp(family, preset=preset)(TEXT))
    assert suggester_of(gpu).shim.encoder.embeddings.is_cuda


@pytest.mark.parametrize(
    ("device", "dtype"),
    [
        *(("cpu", dtype) for dtype in ("float16", "bfloat16", "int8")),
        *(pytest.param("cuda", dtype, marks=needs_gpu) for dtype in ("float16", "bfloat16")),
    ],
)
def test_lower_precision_follows_float32(tiny_nlp, tiny_model, device, dtype):
    target, words = tiny_nlp().make_doc(TEXT)[6], tiny.WORDS[18:70]
    scores = []
    for model in ({}, {"dtype": dtype, "device": device}):
        nlp = tiny_nlp(preset="paper", model={"name": tiny_model(), **model})
        found = {each.text: each.score for each in lexsub_of(nlp).rank(target, words)}
        scores.append([found[word] for word in words])
    assert scores[0] != scores[1] and np.corrcoef(scores)[0, 1] > 0.99
    assert scores[1] == pytest.approx(scores[0], abs=0.01)
    lower = tiny_nlp(model={"name": tiny_model(), "dtype": dtype, "device": device})
    assert len(lexsub_of(lower).suggest(target)) == 10


def test_the_thinc_model_predicts_and_round_trips(tiny_nlp, tiny_model):
    reference, model = Reference(tiny_model()), lexsub_of(tiny_nlp()).model
    ids = reference.sequence(["a", "big", "house"])[0]
    other = lexsub_of(tiny_nlp("roberta")).model.from_bytes(model.to_bytes())
    expected = reference.model(ids).logits[0].detach().numpy()
    assert other.predict(ids.tolist())[0] == pytest.approx(expected, abs=1e-4)
