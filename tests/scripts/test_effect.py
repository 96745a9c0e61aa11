import csv
import random
import shlex
from importlib.util import find_spec

import pytest
import srsly
import typer
from typer.testing import CliRunner
from weasel.util import load_project_config

from scripts.effect import __main__ as effect
from scripts.effect import data, eda
from scripts.effect.arms import drawing, mixed
from scripts.effect.cache import cached
from scripts.effect.data import Sentence, Token
from scripts.effect.fill_mask import FillMask
from scripts.effect.learners import LEARNERS
from scripts.effect.ours import Ours
from scripts.effect.table import markdown, paired
from spacy_lexsub.cli.options import command
from tests.helpers import ROOT

ADJECTIVES = ["big", "small", "strong", "old", "good", "bright"]
REQUESTS = [(f"the {each} {noun} is here", noun) for noun in ("dog", "wine") for each in ADJECTIVES]


def tweet(adjective):
    words = f"a {adjective} dog saw New York near the house".split()
    tags = {"New": "B-location", "York": "I-location"}
    return Sentence(tuple(Token(word, tag=tags.get(word, "O")) for word in words))


TWEETS = [tweet(each) for each in ADJECTIVES]


def write_requests(path, rows, header=("text", "category")):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture
def extra(needs):
    needs(find_spec("sklearn") and find_spec("scipy"), "the effect extra")


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """A folder of toy data under the published names, with samples and training cut to fit."""
    write_requests(tmp_path / "banking77_train.csv", REQUESTS)
    write_requests(tmp_path / "banking77_test.csv", [("a dog", "dog"), ("a wine", "wine")])
    conll = "\n\t\n".join("\n".join(f"{t.text}\t{t.tag}" for t in each.tokens) for each in TWEETS)
    for name in ("wnut17train.conll", "emerging.dev.conll"):
        (tmp_path / name).write_text(conll)
    monkeypatch.setattr(data, "published_file", lambda name, folder, _: folder / name)
    for name, value in {"ROUND_PER_CLASS": 2, "TWEETS": 4, "HELD_OUT": 2}.items():
        monkeypatch.setattr(data, name, value)
    monkeypatch.setattr(effect, "PER_CLASS", (3,))
    for name in ("textcat", "ner"):
        monkeypatch.setitem(LEARNERS[name].settings, "steps", 2)
    return tmp_path


def run(folder, *arguments):
    app = typer.Typer()
    app.command()(command(effect.main))
    arguments = [folder / "cache", "--data", folder, "--seeds", 2, *arguments]
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_the_workflow_scores_every_arm_and_resumes(extra, toy, tiny_model, monkeypatch):
    reworded = write_requests(toy / "reworded.csv", [("dog", "wine"), ("wine", "wine")])
    output = toy / "metrics" / "effect.json"
    arguments = ["--model", tiny_model(), "--fill-mask", tiny_model(), "--min-score", 0]
    arguments += ["--reworded", reworded, "--output", output]
    first = run(toy, *arguments)
    assert first.exit_code == 0, first.output
    scores = srsly.read_json(output)["scores"]
    assert len(scores) == 5 and all(f"| {row} |" in first.stdout for row in scores)
    for row in scores.values():
        assert {arm: len(found) for arm, found in row.items()} == dict.fromkeys(
            ["copies", *effect.ARMS], 2
        )
    assert scores["linear, 3 a class, test"]["copies"] == [100, 100]
    assert scores["linear, 3 a class, reworded"]["copies"] == [50, 50]
    for name, learner in LEARNERS.items():
        monkeypatch.setitem(LEARNERS, name, learner._replace(train_and_test=None))
    assert run(toy, *arguments).stdout == first.stdout


@pytest.mark.parametrize(
    ("rows", "header", "message"),
    [
        ([("a cat", "cat")], ("text", "category"), "has the category 'cat'"),
        ([("a dog", "dog")], ("text", "label"), "line 2: fill the columns"),
        ([], ("text", "category"), "has no requests"),
    ],
)
def test_a_bad_reworded_file_gets_a_message(toy, rows, header, message):
    result = run(toy, "--reworded", write_requests(toy / "bad.csv", rows, header))
    assert result.exit_code == 1 and message in result.output


@pytest.mark.parametrize(("given", "tests"), [("", 1), ("banking77_test.csv", 2)])
def test_the_project_passes_on_a_reworded_file_or_none(extra, toy, monkeypatch, given, tests):
    monkeypatch.chdir(toy)
    commands = load_project_config(ROOT, overrides={"vars.reworded": given})["commands"]
    (line,) = next(each["script"] for each in commands if each["name"] == "effect-classifiers")
    result = run(toy, "--learner", "linear", "--arm", "EDA", shlex.split(line)[-1])
    assert result.stdout.count("| linear, ") == tests


def test_each_seed_trains_on_other_requests(toy, monkeypatch):
    assert data.ROUNDS > 1
    monkeypatch.setattr(effect, "PER_CLASS", (data.ROUND_PER_CLASS,))
    corpus = data.banking77(toy, held_out=False, reworded=None)
    assert len(set(corpus.pool)) == 8
    first, second = (set(sample) for _, _, sample in effect.samples(corpus, 2))
    assert first != second


def test_an_unknown_arm_gets_a_message(toy):
    result = run(toy, "--arm", "eda")
    assert result.exit_code == 1 and "--arm takes lexsub, EDA, fill-mask" in result.output


def test_held_out_data_is_neither_trained_on_nor_from_a_test_set(toy):
    for name in ("banking77_test.csv", "emerging.dev.conll"):
        (toy / name).unlink()
    for corpus in (
        data.banking77(toy, held_out=True, reworded=None),
        data.wnut(toy, held_out=True),
    ):
        (held_out,) = corpus.tests.values()
        assert len(held_out) == 2 and not set(held_out) & set(corpus.pool)


def test_missing_variants_become_copies_so_that_sizes_are_equal():
    a, b, variant = TWEETS[:3]
    assert mixed([a, b], [[variant], []], n=2, originals=1) == [a, a, variant, b, b, b]


@pytest.mark.parametrize("name", effect.ARMS)
def test_an_arm_changes_words_keeps_entities_and_follows_its_seed(
    name, tmp_path, tiny_model, tiny_nlp
):
    arm = {
        "EDA": lambda: drawing(eda.variant),
        "fill-mask": lambda: drawing(FillMask(TWEETS, tmp_path, tiny_model()).variant),
        "lexsub": lambda: Ours(TWEETS, tmp_path, tiny_nlp(), labels=True, min_score=0),
    }[name]()
    found = arm(TWEETS, 4, 0)
    assert found == arm(TWEETS, 4, 0) != arm(TWEETS, 4, 1)
    for original, variants in zip(TWEETS, found, strict=True):
        assert len(variants) == 4 and any(each.text != original.text for each in variants)
        for each in variants:
            assert "New York" in each.text
            assert [t for t in each.tokens if t.tag != "O"] == list(original.tokens[4:6])


def test_eda_draws_synonyms_from_wordnet():
    tokens = [Token("the"), Token("cars")]
    eda.replace_word(tokens, random.Random(0))
    assert "automobile" in eda.synonyms("cars") and "cars" not in eda.synonyms("cars")
    assert " ".join(token.text for token in tokens[1:]) in eda.synonyms("cars")


@pytest.mark.parametrize("name", ["textcat", "ner"])
def test_a_network_learns_its_training_set(name, toy, monkeypatch):
    train = TWEETS if name == "ner" else data.read_requests(toy / "banking77_train.csv")
    monkeypatch.setitem(LEARNERS[name].settings, "steps", 30)
    assert LEARNERS[name].scores(train, {"seen": train}, 0) == {"seen": 100}


def test_intervals_are_paired_by_seed(extra):
    # The differences are 1, 2 and 3, and Student's t for two degrees of freedom is 4.303.
    assert paired([11, 52, 93], [10, 50, 90]) == pytest.approx((2, -0.484, 4.484), abs=1e-3)
    table = markdown({"row": {"copies": [10, 50, 90], "lexsub": [11, 52, 93]}})
    assert table.splitlines()[-1] == "| row | 50.0 | +2.0 (-0.5, +4.5) |"


def test_interrupted_work_is_not_kept(tmp_path):
    with pytest.raises(ZeroDivisionError):
        cached(tmp_path, "key", lambda: 1 / 0)
    assert [cached(tmp_path, key, lambda i=i: i) for i, key in enumerate(["key", "key", "b"])] == [
        0,
        0,
        2,
    ]
