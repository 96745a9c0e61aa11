"""What the first release offered and wrote. Its unfinished runs are in corpus/test_version1.py."""

import inspect
import json
import pickle
import re
import shutil

import pytest
import spacy
import srsly
import typer
from spacy.tokens import Doc, DocBin

import spacy_lexsub
from spacy_lexsub import Edit, Substitute
from spacy_lexsub.augmentation.defaults import MIN_SCORE, RATE
from spacy_lexsub.cli import app
from spacy_lexsub.method.scorers.ranker import Ranker
from spacy_lexsub.pipelines import lexsub_of, suggester_of
from tests.helpers import ROOT

FROZEN = ROOT / "tests/frozen/v1"
TEXT = "The old man took a very big box."
EXPECTED, SURFACE = (
    json.loads((FROZEN / f"{name}.json").read_text()) for name in ("expected", "surface")
)
STORED = [[Substitute(*fields) for fields in token] for token in EXPECTED["tokens"]]


def assert_is_the_frozen_component(lexsub):
    doc = spacy.blank("en")(TEXT)
    # The rankers read WordNet's counts, some of which have been corrected since.
    scores = {text: pytest.approx(score, abs=0.01) for text, score, _ in EXPECTED["rank"]}
    assert {s.text: s.score for s in lexsub.rank(doc[6], list(scores))} == scores
    suggester = lexsub._suggester
    assert (suggester.method.n_candidates, suggester.method.elastic) == (12, False)
    assert (suggester.settings.seed, list(suggester.settings.exclude)) == (2, ["weak"])
    assert suggester.ranker.to_json() == (FROZEN / "pipeline/lexsub/ranker.json").read_text()
    assert len(lexsub(doc)[6]._.substitutes) == 3 and not suggester.verifies


def test_a_saved_pipeline_loads_and_saves_again(tmp_path):
    nlp = spacy.load(FROZEN / "pipeline")
    assert_is_the_frozen_component(lexsub_of(nlp))
    nlp.to_disk(shutil.copytree(FROZEN / "pipeline", tmp_path / "again"))
    assert srsly.read_json(tmp_path / "again/lexsub/lexsub.json")["format"] == 2
    assert_is_the_frozen_component(lexsub_of(spacy.load(tmp_path / "again")))


def test_pickles():
    assert_is_the_frozen_component(pickle.loads((FROZEN / "component.pickle").read_bytes()))
    substitutes, edits = pickle.loads((FROZEN / "substitutes.pickle").read_bytes())
    assert (substitutes, edits) == (STORED[6], [Edit(*each) for each in EXPECTED["edits"]])


@pytest.mark.parametrize("name", ["bert-base-uncased", "roberta-large", "general", "no-lexicon"])
def test_a_ranker_is_read_whole_and_runs(tiny_nlp, name):
    path = FROZEN / f"rankers/{name}.json"
    assert Ranker.read(path).to_json() == path.read_text()
    nlp = tiny_nlp(preset="accurate", ranker=str(path))
    assert len(nlp(TEXT)[6]._.substitutes) == 10 and not suggester_of(nlp).verifies


def test_a_docbin_and_a_docs_json():
    vocab = spacy.blank("en").vocab
    doc, edited = DocBin().from_disk(FROZEN / "docs.spacy").get_docs(vocab)
    for each in (doc, Doc(vocab).from_json(json.loads((FROZEN / "doc.json").read_text()))):
        assert [token._.substitutes for token in each] == STORED and STORED[6]
        assert each[5:7]._.substitutes == [Substitute(*fields) for fields in EXPECTED["span"]]
    assert edited._.lexsub_edits == [Edit(*fields) for fields in EXPECTED["edits"]]


def test_the_json_keeps_its_keys(cli):
    def shape(record):
        target = record["targets"][0]
        return set(record), set(target), set(target["substitutes"][0])

    def places(record):
        return [(each["start"], each["end"], each["text"]) for each in record["targets"]]

    old = srsly.read_json(FROZEN / "suggest.json")
    new = json.loads(cli("suggest", TEXT, "--pipeline", FROZEN / "pipeline", "--json").stdout)
    assert all(map(set.issubset, shape(old), shape(new))) and places(new) == places(old)


@pytest.mark.parametrize("name", SURFACE["calls"])
def test_a_released_call_keeps_its_parameters(name):
    if ":" in name:
        call = spacy.registry.get(*name.split(":"))
    elif name.startswith("lexsub."):
        call = getattr(spacy.blank("en").add_pipe("lexsub"), name.removeprefix("lexsub."))
    else:
        call = getattr(spacy_lexsub, name)
    now = list(inspect.signature(call).parameters.values())
    found = [[p.name, p.kind.name, "" if p.default is p.empty else repr(p.default)] for p in now]
    released = SURFACE["calls"][name]
    if "Augmenter" in name:  # the two defaults that have changed
        changed = {"rate": repr(RATE), "min_score": repr(MIN_SCORE)}
        released = [[each, kind, changed.get(each, default)] for each, kind, default in released]
    assert found[: len(released)] == released
    assert all(p.default is not p.empty for p in now[len(released) :])


def test_the_released_settings_flags_and_workflows_stay():
    defaults = spacy.blank("en").get_factory_meta("lexsub").default_config
    assert {name: defaults[name] for name in SURFACE["settings"]} == SURFACE["settings"]
    commands = typer.main.get_command(app).commands
    for name, released in SURFACE["commands"].items():
        now = [parameter.opts for parameter in commands[name].params]
        assert [flags for flags in released if flags not in now] == []
        assert not any(p.required for p in commands[name].params if p.opts not in released)
        arguments = [[f for f in each if f[0][0] != "-"] for each in (now, released)]
        assert arguments[0] == arguments[1]
    assert set(SURFACE["workflows"]) <= set(srsly.read_yaml(ROOT / "project.yml")["workflows"])


@pytest.mark.parametrize("preset", ["paper", "fast", "default", "accurate"])
def test_rank_keeps_its_scores(real_nlp, preset):
    """As the first release's method gave them on bert-base, with WordNet's counts corrected."""
    cases = json.loads((FROZEN.parent / "rank_scores.json").read_text())[preset]
    ranker = None if preset == "paper" else str(FROZEN / "rankers/bert-base-uncased.json")
    nlp = real_nlp(preset=preset, ranker=ranker)
    spans = [
        nlp.make_doc(re.sub(r"[][]", "", text)).char_span(text.index("["), text.index("]") - 1)
        for text in cases
    ]
    found = suggester_of(nlp).rank(spans, list(map(list, cases.values())), inflect=False)
    assert len(found) == 30
    for shortlist, scores in zip(found, cases.values(), strict=True):
        assert {s.text: s.score for s in shortlist.substitutes} == pytest.approx(scores, abs=1e-4)
