"""The runs that the first release left half finished."""

import json
import shutil
from dataclasses import replace

import pytest
from spacy.tokens import Doc

from spacy_lexsub.corpus import version1
from spacy_lexsub.corpus.formats import docbin
from spacy_lexsub.evaluation.evaluate import System
from spacy_lexsub.pipeline.presets import PRESETS
from spacy_lexsub.pipelines import load_pipeline
from tests.corpus.runs import contents, load, load_docs
from tests.helpers import ROOT

SAVED, PRESET = ["--pipeline", "pipeline"], ["--model", "pipeline/lexsub/model"]


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests/frozen/v1", tmp_path / "v1")
    monkeypatch.chdir(tmp_path / "v1")
    return tmp_path / "v1/runs"


def assert_whole(records, runs):
    assert [{"id": r["id"], "text": r["text"]} for r in records] == load(
        runs.parent / "corpus.jsonl"
    )
    assert all(record["targets"] for record in records)


def rewind(state, **values):
    state.write_text(json.dumps(json.loads(state.read_text()) | values))


def test_a_jsonl_run_is_finished(cli, runs):
    before = (runs / "saved.jsonl").read_bytes()
    cli("annotate", "corpus.jsonl", "runs/saved.jsonl", *SAVED)
    assert (runs / "saved.jsonl").read_bytes().startswith(before)
    assert_whole(load(runs / "saved.jsonl"), runs)
    assert "already complete" in cli("annotate", "corpus.jsonl", "runs/saved.jsonl", *SAVED).stderr


def test_a_docbin_run_is_finished(cli, runs):
    vocab = load_pipeline().vocab
    with (runs / "saved.spacy.partial").open("rb") as file:
        before = [Doc(vocab).from_bytes(data) for data in docbin.spooled(file)]
    cli("annotate", "corpus.jsonl", "runs/saved.spacy", *SAVED)
    docs = load_docs(runs / "saved.spacy")
    assert len(before) == 6
    assert [t._.substitutes for d in docs[:6] for t in d] == [
        t._.substitutes for d in before for t in d
    ]
    assert_whole(
        [{"id": d.user_data["id"], "text": d.text, "targets": d[2]._.substitutes} for d in docs],
        runs,
    )
    assert not (runs / "saved.spacy.partial").exists()


@pytest.mark.parametrize("cut", [5, 300])
@pytest.mark.parametrize(
    ("name", "written"), [("saved.jsonl", "saved.jsonl"), ("saved.spacy", "saved.spacy.partial")]
)
def test_a_kill_left_records_past_the_progress_and_a_torn_one(cli, runs, name, written, cut):
    rewind(runs / f".{name}.progress", records=0, digest="", size=0)
    (runs / written).write_bytes((runs / written).read_bytes()[:-cut])
    cli("annotate", "corpus.jsonl", runs / name, *SAVED)
    if name == "saved.jsonl":
        assert_whole(load(runs / name), runs)
    else:
        assert [doc.user_data["id"] for doc in load_docs(runs / name)] == list(range(12))


def test_a_complete_run_stays_complete(cli, runs):
    corpus = runs.parent / "corpus.jsonl"
    corpus.write_text("".join(corpus.read_text().splitlines(keepends=True)[:6]))
    docbin.gather(runs / "saved.spacy.partial", runs / "saved.spacy")
    (runs / "saved.spacy.partial").unlink()
    for name in ("saved.jsonl", "saved.spacy"):
        before = (runs / name).read_bytes()
        rewind(runs / f".{name}.progress", complete=True, size=len(before))
        for _ in range(2):
            assert "already complete" in cli("annotate", corpus, runs / name, *SAVED).stderr
        assert (runs / name).read_bytes() == before


@pytest.mark.parametrize(
    ("name", "written"), [("saved.jsonl", "saved.jsonl"), ("saved.spacy", "saved.spacy.partial")]
)
@pytest.mark.parametrize(
    "change",
    [
        lambda old: b'{"text": "mine", "targets": []}\n' * 500,
        lambda old: old.replace(b"the huge house", b"the huge mouse"),
        lambda old: old + b"a note of my own",
    ],
)
def test_an_output_that_is_not_the_inputs_records_is_kept(cli, runs, name, written, change):
    (runs / written).write_bytes(change((runs / written).read_bytes()))
    before = contents(runs)
    errors = cli("annotate", "corpus.jsonl", runs / name, *SAVED, code=1).stderr
    assert "does not hold the input's records" in errors and contents(runs) == before


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
def test_a_ray_run_is_finished(cli, runs, shards_without_ray, kind):
    from spacy_lexsub.corpus.formats import parquet

    folder = runs / f"ray-{kind}"
    command = ["annotate", "corpus.jsonl", folder, *SAVED, "--ray"]
    command += ["--shard-size", 4, "--shard-format", kind]
    first, last = sorted(folder.glob("part-*"))
    before = first.read_bytes(), last.read_bytes()
    last.write_bytes(before[0])
    assert "does not hold the input's records" in cli(*command, code=1).stderr
    last.write_bytes(before[1])
    cli(*command)
    assert len(shards_without_ray) == 1 and (first.read_bytes(), last.read_bytes()) == before
    if kind == "parquet":
        assert_whole(parquet.read(folder), runs)
    else:
        assert_whole([r for path in sorted(folder.glob("part-*")) for r in load(path)], runs)


@pytest.mark.parametrize("torn", ["", '{"s7": [["wo'])
def test_an_evaluation_is_finished(cli, runs, monkeypatch, torn):
    answer, asked = System._answer, []
    monkeypatch.setattr(
        System, "_answer", lambda self, items: asked.extend(items) or answer(self, items)
    )
    journal = runs / "saved-metrics.seed0.partial"
    word, score = load(journal)[1]["s1"][0]
    journal.write_text(journal.read_text() + torn)
    cli("evaluate", "items.jsonl", *SAVED, "--output", "runs/saved-metrics.json")
    assert [item.id for item in asked] == [f"s{i}" for i in range(7, 13)]
    figures = json.loads((runs / "saved-metrics.json").read_text())
    assert (figures["items"], figures["failures"]) == (12, 0)
    predictions = (runs / "saved-metrics.predictions.json").read_text()
    assert word in predictions and str(score) in predictions and not journal.exists()


@pytest.mark.parametrize(
    "command",
    [
        ["annotate", "corpus.jsonl", "runs/preset.jsonl"],
        ["evaluate", "items.jsonl", "--output", "runs/preset-metrics.json"],
    ],
)
def test_a_changed_preset_is_refused_and_the_output_kept(cli, runs, monkeypatch, command):
    preset = PRESETS["default"]
    changed = replace(preset, method=replace(preset.method, n_candidates=17))
    monkeypatch.setitem(PRESETS, "default", changed)
    before = contents(runs)
    assert "a preset that has changed" in cli(*command, *PRESET, code=1).stderr
    assert contents(runs) == before


def test_a_later_setting_counts_only_when_it_is_set(monkeypatch):
    nlp = load_pipeline("pipeline")
    before, config = version1.describe(nlp), nlp.config.copy()
    monkeypatch.setattr(type(nlp), "config", config)
    config["components"]["lexsub"]["later"] = None
    assert version1.describe(nlp) == before
    config["components"]["lexsub"]["later"] = True
    assert version1.describe(nlp) != before
