import json

import pytest

from spacy_lexsub.evaluation.datasets import load_dataset
from spacy_lexsub.evaluation.predictions import Predictions, read_predictions
from spacy_lexsub.scoring.metrics import tsar_counts

TSAR = '"A bigger dog" is big.\tbig\tlarge\tbig\tbig\tbig\thuge\tlarge\t\r\n'
BENCHLS = "a big dog , a big cat\tbig\t5\t1:large\t2:huge\n"
PROLEX = "Sentence,prof_acc_subs\n\"A dog, a **big** dog\",\"['vast', 'very large']\"\n"


def load(tmp_path, name, content):
    (tmp_path / name).write_text(content, newline="")
    return load_dataset(str(tmp_path / name), tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "start", "answers"),
    [
        ("own.tsv", TSAR, 18, {"large": 2, "huge": 1}),
        ("own.txt", "Big dogs bark.\tbig\tlarge\n", 0, {"large": 1}),
        ("own.txt", BENCHLS, 14, {"large": 1, "huge": 0.5}),
        ("own.csv", PROLEX, 9, {"vast": 1, "very large": 1}),
    ],
)
def test_the_formats(tmp_path, name, content, start, answers):
    (item,) = load(tmp_path, name, content).items
    assert (item.start, item.end, item.answers) == (start, start + 3, answers)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("own.tsv", TSAR + "A dog.\tcat\tpet\n"),
        ("own.txt", TSAR + "Only a sentence.\n"),
        ("own.txt", BENCHLS + BENCHLS.replace("\tbig", "\tbi")),
        ("own.txt", BENCHLS + BENCHLS.replace("2:", "")),
        ("own.csv", PROLEX.replace("**", "")),
        ("own.csv", PROLEX.replace("]", "")),
        ("own.csv", PROLEX.replace("Sentence", "text")),
    ],
)
def test_a_bad_line_is_named(tmp_path, name, content):
    with pytest.raises(ValueError, match=f"{name}, line 2"):
        load(tmp_path, name, content)


def test_the_published_files_load(data):
    for name, size in {"benchls": 929, "prolex-dev": 68}.items():
        assert len(load_dataset(name, data / "benchmarks").items) == size


def test_tsars_metrics():
    gold, guesses = {"large": 3, "huge": 3, "vast": 1}, "big vast vast Large huge".split()
    found = {name: credit for name, (credit, _) in tsar_counts(gold, guesses, "big").items()}
    assert found == pytest.approx(
        {"acc@1": 1, "acc@1@top1": 0, "acc@2@top1": 0, "acc@3@top1": 1}
        | {f"map@{k}": (1 + 2 / 3) / k for k in (3, 5, 10)}
        | {f"potential@{k}": 1 for k in (3, 5, 10)}
    )
    assert set(tsar_counts(gold, [], "big").values()) == {(0, 1)}


@pytest.mark.parametrize("suffix", ["json", "tsv"])
def test_predictions_keep_an_order_that_is_not_the_scores(tmp_path, suffix):
    dataset = load(tmp_path, "own.tsv", TSAR)
    Predictions({"1": [("large", 0.5), ("vast", 0.9)]}).write(dataset, tmp_path / "a", "generate")
    found = read_predictions(tmp_path / f"a.predictions.{suffix}", dataset)
    assert [word for word, _ in found.answers["1"]] == ["large", "vast"]


def test_evaluate_and_score_compare_inflected_words(cli, tiny_nlp, tiny_model, tmp_path):
    text, gold, output = "She bought a house.", tmp_path / "own.tsv", tmp_path / "own.json"
    first = next(s for s in tiny_nlp(level="harder")(text)[1]._.substitutes if s.text != s.lemma)
    gold.write_text(f"{text}\tbought\t{first.text}\n{text} \tbought\t{first.lemma}\n")
    cli("evaluate", gold, "--model", tiny_model(), "--level", "harder", "--output", output)
    figures = json.loads(output.read_text())
    assert (figures["potential@10"], figures["items"]) == (50, 2)
    cli("score", gold, tmp_path / "own.predictions.tsv", "--output", output)
    assert json.loads(output.read_text())["map@10"] == figures["map@10"]
