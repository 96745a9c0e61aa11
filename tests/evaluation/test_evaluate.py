import json

import pytest

from spacy_lexsub.evaluation.evaluate import System
from spacy_lexsub.evaluation.items import Item
from spacy_lexsub.evaluation.journal import run_resumably
from tests.commands import SAMPLE, figures_of


@pytest.fixture
def run(cli, tmp_path):
    return figures_of(cli, tmp_path)


@pytest.mark.parametrize("preset", ["fast", "paper"])
def test_a_sample_is_the_same_for_every_system(run, data, tiny_model, tmp_path, preset):
    sample = ["--data", data / "benchmarks", "--sample", 3]
    run("evaluate", "coinco-test", *sample, "--preset", preset, "--model", tiny_model())
    scored = run("score", "coinco-test", tmp_path / "metrics.predictions.json", *sample)
    assert (scored["items"], scored["unanswered"]) == (3, 0)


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


def test_results_are_not_taken_over_by_other_items_of_the_same_ids(tiny_nlp, tmp_path):
    def results(text, work):
        return run_resumably(tiny_nlp(), [Item("1", text, 0, 3)], work, tmp_path / "log", [], 1)

    assert results("big house", lambda _: ["large"]) == results("big house", None) == {"1": "large"}
    with pytest.raises(ValueError, match="another input"):
        results("old house", None)


def test_capitalised_gold_is_matched(run, tiny_model, tmp_path):
    item = {"text": "the House", "start": 4, "end": 9, "gold": {"Home": 2}}
    (tmp_path / "own.jsonl").write_text(json.dumps(item))
    command = ["evaluate", tmp_path / "own.jsonl", "--model", tiny_model(), "--lang", "de"]
    run(*command)
    first = (tmp_path / "metrics.best").read_text().split()[-1]
    (tmp_path / "own.jsonl").write_text(json.dumps(item | {"gold": {first.title(): 2}}))
    assert first.islower() and run(*command)["best"] == 100
