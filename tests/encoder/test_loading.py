import os
import shutil
from pathlib import Path

import pytest
import torch
import transformers

from spacy_lexsub.encoder import identity, loading
from spacy_lexsub.pipelines import suggester_of
from tests import tiny
from tests.helpers import python


@pytest.fixture
def folder(tiny_model, tmp_path):
    return Path(shutil.copytree(tiny_model(), tmp_path / "model"))


def test_no_masked_lm_head(tiny_nlp, tmp_path):
    with pytest.raises(ValueError, match="no masked-LM head"):
        tiny_nlp(model=tiny.build(tmp_path, auto=transformers.AutoModel))("a big house")


def test_no_tokenizer(tiny_nlp, folder):
    for path in folder.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(ValueError, match="no usable tokenizer"):
        tiny_nlp(model=str(folder))("a big house")


def test_truncated_weights(tiny_nlp, folder):
    os.truncate(folder / "model.safetensors", 5000)
    with pytest.raises(OSError, match="whole config.json and model.safetensors"):
        tiny_nlp(model=str(folder))("a big house")


def test_pickled_weights_are_not_read(tiny_nlp, folder):
    torch.save(
        transformers.AutoModelForMaskedLM.from_pretrained(folder).state_dict(),
        folder / "pytorch_model.bin",
    )
    (folder / "model.safetensors").unlink()
    with pytest.raises(OSError, match="model.safetensors"):
        tiny_nlp(model=str(folder))("a big house")


def test_remote_code_is_not_run(tiny_nlp, folder):
    (folder / "custom.py").write_text("raise SystemExit('ran')")
    (folder / "config.json").write_text(
        '{"model_type": "custom", '
        '"auto_map": {"AutoConfig": "custom.C", "AutoModelForMaskedLM": "custom.M"}}'
    )
    with pytest.raises(OSError, match="custom code"):
        tiny_nlp(model=str(folder))("a big house")


def test_an_unknown_name_or_no_network(tmp_path):
    script = """
import spacy
for name in (None, "no/such/model"):
    nlp = spacy.blank("en")
    nlp.add_pipe("lexsub", config={"model": {"name": name}})
    try:
        nlp("a big house")
    except OSError as error:
        print(error)
"""
    lines = python(
        "-c", script, env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    ).splitlines()
    assert len(lines) == 2
    assert all("Set model.name" in line and "needs the network" in line for line in lines)


def test_an_absent_device(tiny_nlp, tiny_model):
    with pytest.raises(ValueError, match="Set it to 'cpu'"):
        tiny_nlp(model={"name": tiny_model(), "device": "cuda:99"})("a big house")


def test_the_device_follows_thinc(tiny_nlp, monkeypatch):
    monkeypatch.setattr(
        "spacy_lexsub.encoder.model.get_torch_default_device", lambda: torch.device("cuda:99")
    )
    with pytest.raises(ValueError, match="cuda:99"):
        tiny_nlp()("a big house")


def test_a_download_shows_progress_but_no_report(tiny_nlp, tmp_path, monkeypatch, caplog):
    # Like BERT's published checkpoints, this one has weights that a masked LM leaves unused.
    downloaded = tiny.build(tmp_path, auto=transformers.AutoModelForPreTraining)
    load, bars = loading._load, []

    def uncached(name, dtype, kind, *, revision, local_files_only=False):
        if local_files_only:
            raise OSError("not in the cache")
        bars.append(transformers.logging.is_progress_bar_enabled())
        return load(downloaded, dtype, kind)

    monkeypatch.setattr(loading, "_load", uncached)
    monkeypatch.setattr(transformers.logging.get_logger(), "propagate", True)
    assert tiny_nlp(model="some/model")("a big house")[1]._.substitutes
    assert bars == [transformers.logging.is_progress_bar_enabled()]
    assert caplog.text == ""


def test_a_model_is_known_by_its_weights_not_by_its_folder(tiny_nlp, folder, tmp_path, monkeypatch):
    def fitted_for(path, **model):
        return suggester_of(tiny_nlp(model={"name": str(path), **model})).ranker.about["models"]

    misnamed = shutil.copytree(folder, tmp_path / "bert-base-uncased")
    assert len(fitted_for(misnamed)) == 2  # the general ranker
    signature = identity.signature(suggester_of(tiny_nlp()).shim.encoder.model)
    monkeypatch.setitem(identity._SIGNATURES, signature, "bert-base-uncased")
    for dtype in ("float32", "bfloat16", "int8"):
        assert fitted_for(folder, dtype=dtype) == ["google-bert/bert-base-uncased"]


def test_the_real_bert_is_known(nlp):
    assert identity.known_model(suggester_of(nlp).shim.encoder) == "bert-base-uncased"


def test_a_hub_model_without_safetensors_is_not_sent_for_conversion(
    tiny_nlp, folder, tmp_path, monkeypatch
):
    cached = tmp_path / "cache/models--someone--old"
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    shutil.copytree(folder, cached / "snapshots" / ("0" * 40))
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text("0" * 40)
    load, asked = loading._load, []
    source = {"cache_dir": tmp_path / "cache", "local_files_only": True, "revision": "main"}
    monkeypatch.setattr(loading, "_load", lambda *arguments, **_: load(*arguments, **source))
    monkeypatch.setattr(
        "transformers.modeling_utils.auto_conversion", lambda *a, **k: asked.append(a)
    )
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    with pytest.raises(OSError, match="with safetensors weights"):
        tiny_nlp(model="someone/old")("a big house")
    assert not asked and "DISABLE_SAFETENSORS_CONVERSION" not in os.environ
    with pytest.raises((OSError, TypeError)):  # as transformers does it when left alone
        transformers.AutoModelForMaskedLM.from_pretrained(
            "someone/old", use_safetensors=True, **source
        )
    assert asked


def test_a_token_past_the_embeddings_counts_as_unknown(tiny_nlp, tmp_path):
    tokenizer = tiny.sentencepiece()
    folder = tiny.build(tmp_path, "camembert", tokenizer)
    tokenizer.add_tokens(["<extra>"])
    tokenizer.save_pretrained(folder)
    assert len(tiny_nlp(model=folder)("a big <extra> house")[1]._.substitutes) == 10


@pytest.mark.parametrize("family", ["longformer", "big_bird", "fnet"])
def test_an_architecture_without_full_attention_is_refused(tiny_nlp, tmp_path, family):
    with pytest.raises(ValueError, match=f"architecture '{family}' does not give"):
        tiny_nlp(model=tiny.build(tmp_path, family))("a big house")


@pytest.mark.parametrize("part", ["AutoModelForMaskedLM", "AutoTokenizer"])
@pytest.mark.parametrize(
    "cause", ["429 Too Many Requests", "Not found.\nLog in with `hf auth login`"]
)
def test_the_hubs_own_complaint_is_shown(tiny_nlp, folder, monkeypatch, part, cause):
    model = transformers.AutoModelForMaskedLM.from_pretrained(folder, output_loading_info=True)

    def refuse(*arguments, **options):
        raise OSError("We could not connect.") from RuntimeError(cause)

    monkeypatch.setattr(transformers.AutoModelForMaskedLM, "from_pretrained", lambda *a, **k: model)
    monkeypatch.setattr(getattr(transformers, part), "from_pretrained", refuse)
    with pytest.raises(OSError, match=cause.replace("\n", " ")) as raised:
        tiny_nlp(model="someone/private")("a big house")
    assert "no usable tokenizer" not in str(raised.value)
