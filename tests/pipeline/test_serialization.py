import json
import os
import pickle
import shutil
from dataclasses import replace

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_lexsub.encoder.model import EncoderShim
from spacy_lexsub.method.scorers import ranker
from spacy_lexsub.pipeline import presets
from spacy_lexsub.pipelines import lexsub_of, load_pipeline, suggester_of
from tests.helpers import ROOT, assert_same_docs, python

TEXT = "the old dog ran"


@pytest.fixture
def saved(tiny_nlp, tiny_model, tmp_path):
    """A saved pipeline whose model and ranker are no longer where they were, and its result."""
    model = shutil.copytree(tiny_model(), tmp_path / "source")
    shutil.copy(ranker._SHIPPED / "no-lexicon.json", model / "mine.json")
    nlp = tiny_nlp(
        model=str(model), ranker=str(model / "mine.json"), top_k=4, method={"dropout": 0.5}
    )
    nlp.to_disk(tmp_path / "saved")
    doc = nlp(TEXT)
    shutil.rmtree(model)
    return tmp_path / "saved", doc


def test_disk_bytes_and_pickle_carry_everything(saved):
    path, doc = saved
    nlp = spacy.load(path)
    nlp.to_disk(path)  # over the files that it was loaded from
    rebuilt = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for twin in (nlp, spacy.load(path), rebuilt, pickle.loads(pickle.dumps(nlp))):
        assert_same_docs(doc, twin(TEXT))


def test_a_saved_pipeline_does_not_drift_with_the_presets(tiny_nlp, tmp_path, monkeypatch):
    nlp = tiny_nlp()
    nlp.to_disk(tmp_path / "saved")
    changed = replace(presets.PRESETS["default"], method=presets.Method(proposer="mask"))
    monkeypatch.setitem(presets.PRESETS, "default", changed)
    monkeypatch.setattr(ranker, "_SHIPPED", tmp_path)
    assert_same_docs(nlp(TEXT), spacy.load(tmp_path / "saved")(TEXT))


def test_overrides_on_loading_are_honoured_or_refused(saved):
    def load(**settings):
        return spacy.load(saved[0], config={"components": {"lexsub": settings}})

    assert len(load(top_k=2)(TEXT)[1]._.substitutes) == 2
    method = suggester_of(load(method={"neighbours": 0})).method
    assert (method.neighbours, method.dropout) == (0, 0.5)
    with pytest.raises(ValueError, match="saved with preset 'default'"):
        load(preset="fast")


def test_another_ranker_can_be_named_on_loading(saved):
    other = ROOT / "tests/frozen/v1/rankers/general.json"
    nlp = spacy.load(saved[0], config={"components.lexsub.ranker": str(other)})
    assert suggester_of(nlp).ranker.to_json() == other.read_text()


def test_an_absent_saved_device_falls_back(tiny_nlp, tiny_model, tmp_path):
    nlp = tiny_nlp(model={"name": tiny_model(), "device": "cpu"})
    nlp.to_disk(tmp_path)
    with pytest.warns(UserWarning, match="runs on the CPU"):
        loaded = spacy.load(tmp_path, config={"components.lexsub.model.device": "cuda:99"})
    assert_same_docs(nlp(TEXT), loaded(TEXT))


@pytest.mark.parametrize(
    "name", ["lexsub.json", "ranker.json", "model/model.safetensors", "model/tokenizer.json"]
)
def test_a_truncated_file(saved, name):
    os.truncate(saved[0] / "lexsub" / name, 100)
    with pytest.raises((ValueError, OSError), match="again|whole|Save its own"):
        spacy.load(saved[0])


@pytest.mark.parametrize("name", ["lexsub.json", "ranker.json"])
def test_a_newer_format(saved, name):
    path = saved[0] / "lexsub" / name
    assert json.loads(path.read_text())["format"] in (1, 2)
    path.write_text('{"format": 3}')
    with pytest.raises(ValueError, match="Upgrade spacy_lexsub"):
        spacy.load(saved[0])


def test_truncated_bytes(tiny_nlp):
    lexsub = lexsub_of(tiny_nlp())
    with pytest.raises(ValueError, match="cut short"):
        lexsub.from_bytes(lexsub.to_bytes()[:-50])


@pytest.mark.parametrize(
    "config",
    sorted(set(ROOT.glob("configs/*.cfg")) - {ROOT / "configs/augment-ner.cfg"}),
    ids=lambda p: p.name,
)
def test_every_config_builds(config):
    nlp = spacy.util.load_model_from_config(spacy.util.load_config(config), auto_fill=True)
    assert nlp.pipe_names[-1] == "lexsub"


def test_assemble_apply_and_package(tiny_model, tmp_path):
    offline = {"env": os.environ | {"HF_HUB_OFFLINE": "1"}, "cwd": tmp_path}
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": TEXT}))
    (tmp_path / "packages").mkdir()
    for command in (
        [
            "assemble",
            ROOT / "configs/default.cfg",
            "built",
            "--components.lexsub.model",
            tiny_model(),
        ],
        ["apply", "built", "in.jsonl", "out.spacy"],
        ["package", "built", "packages", "--name", "tiny", "--build", "none"],
    ):
        python("-m", "spacy", *command, **offline)
    (package,) = tmp_path.glob("packages/*/en_tiny/en_tiny-*")
    nlp = spacy.load(package)
    assert any(
        "lexsub" in requirement
        for requirement in spacy.util.load_meta(package.parents[1] / "meta.json")["requirements"]
    )
    assert_same_docs(
        nlp(TEXT), next(DocBin().from_disk(tmp_path / "out.spacy").get_docs(nlp.vocab))
    )


def test_no_preset_passes_for_another(tiny_nlp, tmp_path):
    fast = tiny_nlp(preset="fast")
    fast.to_disk(tmp_path)
    with pytest.raises(ValueError, match="saved with preset 'fast' and cannot load as 'default'"):
        spacy.load(tmp_path, config={"components.lexsub.preset": "default"})
    # A component that names no preset takes the saved one.
    bare = spacy.blank("en")
    bare.add_pipe("lexsub").from_disk(tmp_path / "lexsub")
    assert_same_docs(fast(TEXT), bare(TEXT))


def test_a_models_bare_name_survives_overrides_of_its_other_parts(tiny_nlp, tiny_model, tmp_path):
    nlp = tiny_nlp()
    nlp.config.to_disk(tmp_path / "own.cfg")
    nlp.to_disk(tmp_path / "saved")
    dtype, frozen = (
        {"model.dtype": "bfloat16", "model.device": "cpu"},
        ROOT / "tests/frozen/v1/pipeline",
    )
    for name, loaded in [
        (tiny_model(), load_pipeline(str(tmp_path / "own.cfg"), dtype)),
        (tiny_model(), load_pipeline(None, {"model": tiny_model()} | dtype)),
        (tiny_model(), load_pipeline(str(tmp_path / "saved"), dtype)),
        (tiny_model(), spacy.load(tmp_path / "saved", config={"components.lexsub": dtype})),
        ("tiny", load_pipeline(str(frozen), dtype)),
    ]:
        shim = suggester_of(loaded).shim
        assert (shim.name, str(shim.encoder.embeddings.dtype)) == (name, "torch.bfloat16")


@pytest.mark.parametrize("over_another", [True, False])
@pytest.mark.parametrize("step", [(EncoderShim, "to_disk"), (type(ROOT), "replace")])
def test_a_save_that_fails_half_way(tiny_nlp, tmp_path, monkeypatch, over_another, step):
    if over_another:
        tiny_nlp(method={"n_candidates": 3}).to_disk(tmp_path)
    nlp, original = tiny_nlp(), getattr(*step)

    def fail(*arguments):
        original(*arguments)
        raise OSError("No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(*step, fail)
        nlp.to_disk(tmp_path)
    with pytest.raises(ValueError, match="did not finish. Save the pipeline again"):
        lexsub_of(tiny_nlp()).from_disk(tmp_path / "lexsub")
    nlp.to_disk(tmp_path)
    assert_same_docs(nlp(TEXT), spacy.load(tmp_path)(TEXT))


def test_a_folder_of_other_files_is_left_alone(tiny_nlp, tmp_path):
    (tmp_path / "model").mkdir()
    with pytest.raises(FileExistsError, match="holds other files"):
        lexsub_of(tiny_nlp()).to_disk(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
