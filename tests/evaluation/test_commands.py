import gzip
import json
import shutil

import pytest
import spacy
import srsly

from spacy_lexsub.evaluation import datasets
from spacy_lexsub.evaluation.evaluate import System
from spacy_lexsub.evaluation.predictions import Predictions
from spacy_lexsub.method.ranker import Ranker
from spacy_lexsub.scoring.metrics import summarise
from tests.helpers import ROOT, python

SAMPLE = ROOT / "tests/data/sample.jsonl"


@pytest.fixture
def run(cli, tmp_path):
    def metrics(*arguments):
        cli(*arguments, "--output", tmp_path / "metrics.json")
        return json.loads((tmp_path / "metrics.json").read_text())

    return metrics


@pytest.mark.parametrize(
    ("file", "dataset", "task", "within", "expected"),
    [
        (
            "ls07-trial.oot",
            "ls07-trial",
            "generate",
            0.01,
            {
                "best": 19.23,
                "best_mode": 32.02,
                "oot": 53.29,
                "oot_mode": 67.00,
                "p@1": 46.78,
                "items": 295,
                "items_with_mode": 203,
            },
        ),
        ("ls07-trial.ranked.json", "ls07-trial", "rank", 0.01, {"gap": 61.82, "items": 297}),
        (
            "swords-dev.json",
            "swords-dev",
            "generate",
            0.3,
            {
                "strict_acceptable_f10": 26.50,
                "strict_conceivable_f10": 41.45,
                "lenient_acceptable_f10": 34.42,
                "lenient_conceivable_f10": 62.11,
            },
        ),
    ],
)
def test_we_agree_with_the_official_scorers(run, data, file, dataset, task, within, expected):
    found = run(
        "score",
        dataset,
        data / "scorer-checks" / file,
        "--data",
        data / "benchmarks",
        "--task",
        task,
    )
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=within)


def test_the_published_files_load(data):
    folder = data / "benchmarks"
    for name, sizes in {
        "ls07-test": (1696, 1230),
        "coinco-test": (10011, 7111),
        folder / "lst_all.xml": (1991, 1433),
    }.items():
        dataset = datasets.load_dataset(str(name), folder)
        found = summarise(Predictions({}).counts(dataset, "generate"), intervals=False)
        assert (found["items"], found["items_with_mode"]) == sizes
    assert not any("&#" in item.text for item in dataset.items)
    coinco = datasets.load_dataset("coinco-test", folder)
    assert len(coinco.items) - len(datasets.without_fitting_items(coinco, folder).items) == 383


@pytest.mark.parametrize("preset", ["fast", "paper"])
def test_a_sample_is_the_same_for_every_system(run, data, tiny_model, tmp_path, preset):
    sample = ["--data", data / "benchmarks", "--sample", 3]
    run("evaluate", "coinco-test", *sample, "--preset", preset, "--model", tiny_model())
    scored = run("score", "coinco-test", tmp_path / "metrics.predictions.json", *sample)
    assert (scored["items"], scored["unanswered"]) == (3, 0)


def test_a_wrong_download_is_refused(cli, data, tmp_path):
    assert "project assets" in cli("evaluate", "ls07-trial", "--data", tmp_path, code=1).stderr
    for name in datasets.NAMES["ls07-trial"]:
        shutil.copyfile(data / "benchmarks" / name, tmp_path / name)
    (tmp_path / "lst_trial.gold").write_text("")
    assert "checksum" in cli("evaluate", "ls07-trial", "--data", tmp_path, code=1).stderr


def test_the_projects_assets_have_the_same_checksums():
    assets = srsly.read_yaml(ROOT / "project.yml")["assets"]
    assert {asset["url"].rpartition("/")[2]: asset["checksum"] for asset in assets} == datasets.MD5


GOOD = '{"text": "a big dog", "start": 2, "end": 5, "gold": {"large": 2}}\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("own.jsonl", GOOD + GOOD.replace("5", "50")),
        ("own.jsonl", GOOD + GOOD.replace("gold", "answers")),
        ("own.jsonl", GOOD + GOOD[:20]),
        ("own.preprocessed", "big.a\t1\t1\ta big dog\nbig.a\t2\t7\ta big dog\n"),
        (
            "own.xml",
            '<lexelt item="big.a">\n<instance id="1"><context>a big dog</context></instance>',
        ),
    ],
)
def test_a_bad_line_is_named(cli, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert f"{name}, line 2" in cli("evaluate", tmp_path / name, code=1).stderr


def test_the_swords_format(run, tmp_path):
    swords = {
        "contexts": {"c": {"context": "Two dogs ran."}},
        "targets": {"t": {"context_id": "c", "target": "dogs", "offset": 4, "pos": "NOUN"}},
        "substitutes": {word: {"target_id": "t", "substitute": word} for word in ("hound", "cat")},
        "substitute_labels": {"hound": ["TRUE", "UNSURE", "UNSURE"], "cat": ["FALSE"]},
    }
    (tmp_path / "s.json.gz").write_bytes(gzip.compress(json.dumps(swords).encode()))
    (tmp_path / "p.json").write_text('{"substitutes": {"t": [["dog", 3], ["Hounds", 2]]}}')
    assert run("score", tmp_path / "s.json.gz", tmp_path / "p.json")["strict_acceptable_f10"] == 100


@pytest.mark.parametrize(
    ("task", "files"), [("generate", ["oot", "predictions.json"]), ("rank", ["predictions.json"])]
)
def test_evaluate_writes_predictions_that_score_the_same(run, tiny_model, tmp_path, task, files):
    found = run("evaluate", SAMPLE, "--model", tiny_model(), "--task", task)
    name = "oot" if task == "generate" else "gap"
    assert 0 < found[f"{name}_low"] <= found[name] <= found[f"{name}_high"] and found["items"] == 12
    for file in files:
        assert (
            run("score", SAMPLE, tmp_path / f"metrics.{file}", "--task", task)[name] == found[name]
        )


def test_samples_and_seeds(run):
    # A tiny random model ranks these words alike under every seed.
    command = ["evaluate", SAMPLE, "--model", "google-bert/bert-base-uncased", "--sample", 8]
    command += ["--task", "rank", "--preset", "paper", "--set", "method.rank_by=proposal"]
    first, second = (run(*command, "--set", f"seed={seed}")["gap"] for seed in (0, 1))
    both = run(*command, "--seeds", 2)
    assert first != second and both["items"] == 8
    assert both["gap"] == pytest.approx((first + second) / 2)
    assert both["gap_sd"] == pytest.approx(abs(first - second) / 2**0.5)


def test_raw_withholds_the_part_of_speech(run, tiny_model, tmp_path):
    (tmp_path / "own.jsonl").write_text(
        '{"text": "bear", "start": 0, "end": 4, "pos": "NOUN", "gold": {"carnivore": 2}}'
    )
    command = [
        "evaluate",
        tmp_path / "own.jsonl",
        "--model",
        tiny_model(),
        "--top-k",
        50,
        "--set",
        "method.proposer=wordnet",
    ]
    assert (run(*command)["hit"], run(*command, "--raw")["hit"]) == (100, 0)


def test_an_interrupted_run_resumes_and_a_failed_item_counts(
    cli, run, tiny_model, tmp_path, monkeypatch
):
    answer, asked = System._answer, []

    def flaky(self, items):
        asked.append(items[0].id)
        if len(asked) == 5:
            raise KeyboardInterrupt
        if items[0].id == "s9":
            raise RuntimeError("no")
        return answer(self, items)

    monkeypatch.setattr(System, "_answer", flaky)
    monkeypatch.setattr(System, "batch_size", 1)
    command = ["evaluate", SAMPLE, "--model", tiny_model()]
    cli(*command, "--output", tmp_path / "metrics.json", code=130)
    found = run(*command)
    assert asked == [f"s{i}" for i in (*range(1, 6), *range(5, 13))]
    assert (found["items"], found["failures"]) == (12, 1)


def test_spacy_evaluate_on_a_converted_docbin(cli, run, tiny_nlp, tmp_path):
    tiny_nlp().to_disk(tmp_path / "saved")
    cli("convert", SAMPLE, tmp_path / "gold.spacy")
    python("-m", "spacy", "evaluate", "saved", "gold.spacy", "--output", "spacy.json", cwd=tmp_path)
    ours = run("evaluate", SAMPLE, "--pipeline", tmp_path / "saved", "--raw")
    assert (
        100 * json.loads((tmp_path / "spacy.json").read_text())["lexsub_oot"]
        == pytest.approx(ours["oot"])
        != 0
    )


def test_fit_learns_from_a_users_data(cli, run, tiny_model, tmp_path):
    for name in ("a.json", "b.json"):
        cli("fit", SAMPLE, "--model", tiny_model(), "--output", tmp_path / name)
    assert (
        (tmp_path / "a.json").read_text()
        == (tmp_path / "b.json").read_text()
        == Ranker.read(tmp_path / "a.json").to_json()
    )
    command = ["evaluate", SAMPLE, "--model", tiny_model()]
    assert run(*command, "--set", f"ranker={tmp_path / 'a.json'}")["best"] > run(*command)["best"]
    assert (
        "every stage"
        in cli("fit", SAMPLE, "--preset", "fast", "--output", tmp_path / "c.json", code=1).stderr
    )


def test_benchmark_gives_every_system_the_same_targets(run, tiny_model, tmp_path):
    (tmp_path / "texts.txt").write_text("a big house\nthe old dog ran\n")
    found = run("benchmark", tmp_path / "texts.txt", "--model", tiny_model(), "--preset", "fast")
    assert [value for name, value in found.items() if name.endswith("/targets")] == [5, 5, 5]
    fast, fill_mask, exact = (
        value for name, value in found.items() if name.endswith("/targets_per_second")
    )
    assert (found["fast/speed_vs_fill_mask"], found["fast/speed_vs_exact"]) == (
        fast / fill_mask,
        fast / exact,
    )


def test_the_reproduction_equals_plain_evaluation(needs, run, tiny_nlp, tiny_model):
    needs(spacy.util.is_package("matplotlib"), "the plots extra")
    from scripts.experiments.reproduce import Scorer, results

    dataset = datasets.load_dataset(str(SAMPLE), ROOT)
    stored = Scorer(tiny_nlp(preset="paper", method={"neighbours": 3}), 2)(dataset.items)
    found = results(
        dataset, {item.id: each for item, each in zip(dataset.items, stored)}, 2, 0.3, 0.01
    )
    command = [
        "evaluate",
        SAMPLE,
        "--model",
        tiny_model(),
        "--preset",
        "paper",
        "--set",
        "method.neighbours=3",
    ]
    assert found["ranking"]["(3)"]["gap"] == pytest.approx(
        run(*command, "--seeds", 2, "--task", "rank")["gap"]
    )
    plain = run(*command, "--set", "method.proposer=wordnet", "--set", "method.rank_by=validation")
    assert found["generation"]["wordnet, (2)"]["oot"] == pytest.approx(plain["oot"]) != 0
