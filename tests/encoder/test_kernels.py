import os

import pytest
import spacy
import torch

from spacy_lexsub.encoder.kernels import (
    Int8Linear,
    OneDnnLinear,
    has_int8_kernel,
    linear,
    log_totals,
    projector,
    speed_up,
)
from tests.helpers import assert_same_docs, python

TEXTS = ["She bought a large house.", "The old man took a very big box to the city. " * 3, "Help"]


@pytest.fixture
def parts():
    generator = torch.Generator().manual_seed(0)
    return [torch.randn(*shape, generator=generator) for shape in ((2, 37, 96), (50, 96), (50,))]


@pytest.fixture(params=["AMD AVX512", "AMD AVX2", "Intel AVX512"])
def processor(request, monkeypatch):
    """Take the path of each kind of processor, whichever this one is."""
    maker, instructions = request.param.split()
    about = {**torch.cpu.get_capabilities(), "cpu_name": f"{maker} Processor"}
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: about)
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: instructions)
    return request.param


def test_float32_goes_through_onednn_only_on_amd_with_avx512(parts, processor):
    expected = processor == "AMD AVX512" and torch.backends.mkldnn.is_available()
    assert isinstance(linear(*parts[1:], "float32"), OneDnnLinear) == expected


@pytest.mark.parametrize(("dtype", "within"), [("float32", 1e-4), ("int8", 0.5)])
def test_a_fast_layer_equals_the_plain_one(parts, processor, dtype, within):
    rows, weight, bias = parts
    layer = linear(weight, bias, dtype) or (lambda x: x @ weight.T + bias)
    assert torch.allclose(layer(rows), torch.nn.functional.linear(*parts), atol=within)


@pytest.mark.parametrize(("dtype", "within"), [("float32", 1e-4), ("int8", 0.5)])
@pytest.mark.parametrize("n", [1, 37])
def test_a_projector_equals_the_plain_product(parts, processor, dtype, within, n):
    vectors, table = parts[0][0, :n], parts[1]
    assert torch.allclose(projector(table, dtype)(vectors), vectors @ table.T, atol=within)


@pytest.mark.parametrize("width", [3, 30_000])
def test_log_totals_equal_logsumexp_when_a_piece_is_ruled_out(width):
    logits = 20 * torch.randn(9, 3, width, generator=torch.Generator().manual_seed(0))
    logits[::2, :, 0] = -torch.inf
    assert torch.allclose(log_totals(logits), logits.logsumexp(2), atol=1e-4)


@pytest.mark.parametrize("rows", [1, 5, 33])
def test_torchs_private_integer_product_is_exact(rows):
    left, right = torch.full((rows, 3072), 127), torch.full((7, 3072), -127)
    left[:, ::3], right[1] = -127, 127
    product = torch._int_mm(left.to(torch.int8), right.to(torch.int8).T)
    assert product.tolist() == (left @ right.T).tolist()


@pytest.mark.parametrize("lacking", ["vnni", "onednn"])
def test_int8_is_the_same_without_torchs_fast_kernel(monkeypatch, lacking):
    generator = torch.Generator().manual_seed(0)
    # Sums this large are past what float32 holds exactly.
    rows = 1 - torch.rand(5, 4096, generator=generator) / 10
    model = torch.nn.Sequential(torch.nn.Linear(4096, 5, bias=False)).requires_grad_(False)
    model[0].weight.copy_(rows)
    expected = Int8Linear(rows, None)(rows)
    if lacking == "vnni":
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"architecture": "arm64"})
    else:
        monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
    monkeypatch.delattr(torch, "_int_mm")
    with pytest.warns(UserWarning, match="float32 is faster"):
        speed_up(model, "int8")
    assert torch.equal(model(rows), expected) and not has_int8_kernel()


def test_int8_does_not_overflow_when_onednn_is_held_to_avx2():
    script = """
import torch
from spacy_lexsub.encoder.kernels import Int8Linear
ones = torch.ones(40, 768)
print(round(Int8Linear(ones, None)(ones).min().item()))
"""
    assert python("-c", script, env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}).strip() == "768"


def test_no_row_affects_another(parts):
    rows, weight, bias = parts
    layer = Int8Linear(weight, bias)
    rows[1] *= 1000
    rows[0, 0] = 0
    assert torch.equal(layer(rows)[0], layer(rows[0])) and torch.equal(layer(rows)[0, 0], bias)


def test_int8_does_not_depend_on_the_batch_on_real_bert():
    nlp = spacy.blank("en")
    nlp.add_pipe("lexsub", config={"model": {"dtype": "int8"}})
    for text, doc in zip(TEXTS, nlp.pipe(TEXTS), strict=True):
        assert_same_docs(nlp(text), doc)
    assert "purchased" in [each.text for each in nlp(TEXTS[0])[1]._.substitutes[:2]]


def test_int8_saves_the_weights_that_it_was_given(tiny_nlp, tiny_model, tmp_path):
    nlp = tiny_nlp(model={"name": tiny_model(), "dtype": "int8"})
    nlp.to_disk(tmp_path)
    assert_same_docs(nlp(TEXTS[0]), spacy.load(tmp_path)(TEXTS[0]))
    full = spacy.load(tmp_path, config={"components.lexsub.model.dtype": "float32"})
    assert_same_docs(tiny_nlp()(TEXTS[0]), full(TEXTS[0]))
