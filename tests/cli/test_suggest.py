import json

import pytest
from typer.testing import CliRunner

from spacy_lexsub import Substitute
from spacy_lexsub.cli import app
from spacy_lexsub.component import LexSub


def test_table_json_and_page(cli, tiny_model, tmp_path):
    command = ["suggest", "A big house, a Big dog", "--model", tiny_model(), "--top-k", 2]
    assert [line.split()[0] for line in cli(*command).stdout.splitlines()] == [
        "big",
        "house",
        "dog",
    ]
    found = json.loads(
        cli(*command, "--word", "big", "--json", "--html", tmp_path / "page.html").stdout
    )
    assert [(t["start"], t["end"], t["text"]) for t in found["targets"]] == [
        (2, 5, "big"),
        (15, 18, "Big"),
    ]
    assert [list(each) for each in found["targets"][0]["substitutes"]] == [
        ["text", "score", "lemma"]
    ] * 2
    assert (tmp_path / "page.html").read_text("utf-8").count('class="lexsub-target"') == 2


def test_errors_are_one_message(cli):
    for arguments, message in [
        (["--word", "bi"], "not a word of the text"),
        (["--preset", "best"], "one of paper"),
        (["--pipeline", "nowhere"], "not a saved pipeline"),
        (["--set", "top_k"], "NAME=VALUE"),
        (["--set", "topk=3"], "topk"),
    ]:
        assert message in cli("suggest", "big", *arguments, code=1).stderr


def test_a_saved_pipeline_with_overrides(cli, tiny_nlp, tmp_path):
    tiny_nlp().to_disk(tmp_path)
    for source in (tmp_path, tmp_path / "config.cfg"):
        found = json.loads(
            cli("suggest", "big", "--pipeline", source, "--top-k", 3, "--json").stdout
        )
        assert len(found["targets"][0]["substitutes"]) == 3


def test_a_disabled_component_is_enabled(cli, tiny_nlp, tmp_path):
    nlp = tiny_nlp()
    nlp.disable_pipe("lexsub")
    nlp.to_disk(tmp_path)
    found = json.loads(cli("suggest", "big", "--pipeline", tmp_path, "--top-k", 2, "--json").stdout)
    assert len(found["targets"][0]["substitutes"]) == 2


@pytest.mark.parametrize(
    ("preset", "last", "row", "key"),
    [
        ("fast", 0.39, "big  large 0.40, huge 0.39?\n", True),
        ("fast", 0.4, "big  large 0.40, huge 0.40\n", False),
        ("paper", 0.39, "big  large 0.40, huge 0.39\n", False),
    ],
)
def test_unsure_words_are_marked(cli, monkeypatch, preset, last, row, key):
    found = [Substitute("large", 0.4, "large"), Substitute("huge", last, "huge")]
    monkeypatch.setattr(LexSub, "suggest", lambda self, span: found)
    command = ["suggest", "big", "--word", "big", "--preset", preset]
    result = cli(*command)
    assert (result.stdout, "? = unsure" in result.stderr) == (row, key)
    assert "?" not in cli(*command, "--json").output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_consoles_encoding_changes_nothing(tiny_model, encoding):
    text = "Łódź — a big house"

    def run(*arguments):
        command = ["suggest", "-", "--model", str(tiny_model()), *arguments]
        result = CliRunner(charset="cp1252").invoke(app, command, input=text.encode(encoding))
        assert result.exit_code == 0, result.exception
        return result.stdout_bytes.decode("utf-8")

    found = json.loads(run("--word", "big", "--json"))
    assert (found["text"], found["targets"][0]["start"]) == (text, 9)
    assert run("--word", "Łódź").startswith("Łódź  ")


def test_input_that_is_not_unicode_is_refused(cli):
    assert "UTF-8" in cli("suggest", "-", stdin="café noir".encode("cp1252"), code=1).stderr


def test_a_word_within_markup_is_named_and_asked_for_without_it(cli, tiny_model):
    command = ("suggest", "A <b>big</b> [house](a.md).", "--model", tiny_model())

    def names(*more):
        return [line.split()[0] for line in cli(*command, *more).stdout.splitlines()]

    assert names() == ["big", "house"] and names("--word", "house") == ["house"]
    assert "is not a word of the text" in cli(*command, "--word", "hous", code=1).stderr
