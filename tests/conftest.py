import functools
import os
from pathlib import Path

import pytest
import spacy
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from spacy_lexsub.cli import app
from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.pipelines import suggester_of
from tests import tiny

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a family's tiny model."""
    build = functools.cache(lambda family: tiny.build(tmp_path_factory.mktemp(family), family))
    return lambda family="bert": build(family)


@pytest.fixture(scope="session")
def tiny_nlp(tiny_model):
    def make(family="bert", **config):
        nlp = spacy.blank("en")
        nlp.add_pipe("lexsub", config={"model": tiny_model(family), **config})
        return nlp

    return make


@pytest.fixture(scope="session")
def tiny_verifier_folder(tmp_path_factory):
    return tiny.build_verifier(tmp_path_factory.mktemp("verifier"))


@pytest.fixture
def tiny_verifier(tiny_verifier_folder, monkeypatch):
    """Makes `verify` run a tiny model."""
    monkeypatch.setattr(type(lexicon_for("en")), "entailment_model", tiny_verifier_folder)
    return tiny_verifier_folder


@pytest.fixture(scope="session")
def real_nlp():
    """Pipelines on bert-base-uncased, which share one copy of its weights."""
    loaded = []

    def make(nlp=None, **config):
        nlp = nlp or spacy.blank("en")
        nlp.add_pipe("lexsub", config={"model": "google-bert/bert-base-uncased", **config})
        shim = suggester_of(nlp).shim
        if not loaded:
            loaded.append(shim.encoder)
        shim._model = loaded[0]
        return nlp

    return make


@pytest.fixture(scope="session")
def nlp(real_nlp):
    return real_nlp()


@pytest.fixture
def cli():
    def run(*arguments, code=0, stdin=None):
        result = CliRunner().invoke(
            app, list(map(str, arguments)), input=stdin, catch_exceptions=False
        )
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture(scope="session")
def needs():
    """Skips a test whose optional requirement is missing, except in CI, which has them all."""

    def check(present, what):
        if not present:
            (pytest.fail if os.environ.get("LEXSUB_NO_SKIPS") else pytest.skip)(f"needs {what}")

    return check


@pytest.fixture(scope="session")
def data(needs):
    """The folder that holds benchmarks/ and scorer-checks/."""
    needs(os.environ.get("LEXSUB_TEST_DATA"), "the benchmarks, in the folder LEXSUB_TEST_DATA")
    return Path(os.environ["LEXSUB_TEST_DATA"])


@pytest.fixture
def tagger(needs):
    needs(spacy.util.is_package("en_core_web_sm"), "en_core_web_sm")
    return spacy.load("en_core_web_sm")


@pytest.fixture
def count_rows():
    """Counts the rows that go through each of a BERT pipeline's layers."""
    hooks = []

    def watch(nlp):
        layers = suggester_of(nlp).load().backend.model.base_model.encoder.layer
        counts = [0] * len(layers)

        def count(i, module, inputs):
            counts[i] += inputs[0].shape[1]

        hooks.extend(
            layer.register_forward_pre_hook(functools.partial(count, i))
            for i, layer in enumerate(layers)
        )
        return counts

    yield watch
    for hook in hooks:
        hook.remove()
