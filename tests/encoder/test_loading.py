import os
import shutil
from pathlib import Path

import pytest
import torch
import transformers

from spacy_lexsub.encoder import loading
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
