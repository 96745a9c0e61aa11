import gzip
import json

import pytest

from spacy_lexsub.evaluation import datasets, readers
from spacy_lexsub.evaluation.items import Item
from spacy_lexsub.evaluation.predictions import gold_form, read_predictions
from tests.commands import figures_of


@pytest.fixture
def run(cli, tmp_path):
    return figures_of(cli, tmp_path)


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


def test_implicit_labels_count_as_their_explicit_kin(tmp_path):
    swords = {
        "contexts": {"c": {"context": "Two dogs ran."}},
        "targets": {"t": {"context_id": "c", "target": "dogs", "offset": 4, "pos": "NOUN"}},
        "substitutes": {"s": {"target_id": "t", "substitute": "hound"}},
        "substitute_labels": {"s": ["TRUE_IMPLICIT", "TRUE", "FALSE_IMPLICIT", "UNSURE"]},
    }
    (tmp_path / "s.json").write_text(json.dumps(swords))
    assert readers.read_swords(tmp_path / "s.json")[0].judgements == {"hound": (2, 3)}
    (tmp_path / "s.json").write_text(json.dumps(swords).replace("UNSURE", "YES"))
    with pytest.raises(ValueError, match="YES"):
        readers.read_swords(tmp_path / "s.json")


@pytest.mark.parametrize(
    ("answer", "order"),
    [
        ('["ox", "cow", "bull"]', ["ox", "cow", "bull"]),
        ('[["ox", -Infinity], ["cow", -5], ["bull", Infinity]]', ["bull", "cow", "ox"]),
        ('[["ox", NaN]]', None),
        ('[["ox", "high"]]', None),
        ('"ox"', None),
    ],
)
def test_swords_answers(tmp_path, answer, order):
    (tmp_path / "p.json").write_text(f'{{"substitutes": {{"t": {answer}}}}}')
    if order:
        assert [word for word, _ in read_predictions(tmp_path / "p.json").answers["t"]] == order
    else:
        with pytest.raises(ValueError, match="item t"):
            read_predictions(tmp_path / "p.json")


def test_a_repeated_guess_is_credited_once_and_pointed_out(cli, data, tmp_path):
    folder = data / "benchmarks"
    items = datasets.load_dataset("ls07-test", folder).items
    lines = (f"{item.key} {item.id} ::: {';'.join(item.gold)}\n" for item in items)
    (tmp_path / "gold.oot").write_text("".join(lines), "utf-8")
    result = cli("score", "ls07-test", tmp_path / "gold.oot", "--data", folder)
    assert ["oot", "99.80"] in [line.split()[:2] for line in result.stdout.splitlines()]
    assert "repeat a guess: 13." in result.stderr


@pytest.mark.parametrize("guess", ["gebäude", "Gebäude"])
@pytest.mark.parametrize(("task", "metric"), [("generate", "best"), ("rank", "gap")])
def test_capitalised_gold_is_matched(run, tmp_path, guess, task, metric):
    (tmp_path / "de.xml").write_text(
        '<lexelt item="Haus.n"><instance id="1"><context>Das <head>Haus</head> brennt</context>'
    )
    (tmp_path / "de.gold").write_text("Haus.n 1 :: Gebäude 2;", "utf-8")
    (tmp_path / "p.oot").write_text(f"Haus.n 1 ::: {guess}", "utf-8")
    assert run("score", tmp_path / "de.xml", tmp_path / "p.oot", "--task", task)[metric] == 100


def test_the_gold_form_of_a_lemma():
    gold = {"Essen": 1, "Mahl": 1, "mahl": 1}
    assert gold_form(Item("1", "Kost", 0, 4, gold=gold), "essen") == "Essen"
    assert gold_form(Item("1", "kost", 0, 4, "Kost", gold=gold), "essen") == "Essen"
    assert gold_form(Item("1", "Kost", 0, 4, gold=gold), "mahl") == "mahl"
    judged = Item("1", "dogs", 0, 4, pos="NOUN", judgements={"hound": (1, 1)})
    assert gold_form(judged, "Hounds") == "hound"


def test_the_benchmarks_still_match_by_case(data):
    items = datasets.load_dataset("coinco-dev", data / "benchmarks").items
    capitalised = [(item, word) for item in items for word in item.gold if word != word.lower()]
    assert len(capitalised) == 97
    assert all(gold_form(item, word.lower()) == word.lower() for item, word in capitalised)


def test_score_leaves_out_what_evaluate_leaves_out(run, data, tmp_path):
    folder = data / "benchmarks"
    whole = datasets.load_dataset("coinco-test", folder)
    asked = {item.id: [] for item in datasets.without_fitting_items(whole, folder).items}
    (tmp_path / "p.json").write_text(json.dumps({"substitutes": asked}))
    found = run("score", "coinco-test", tmp_path / "p.json", "--data", folder, "--task", "rank")
    assert found["unanswered"] == 0 and len(asked) == 10027 - 383
    asked.popitem()
    assert datasets.as_evaluated(whole, folder, asked) is whole
