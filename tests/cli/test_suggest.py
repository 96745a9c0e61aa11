import json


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
