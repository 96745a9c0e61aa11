import random

import pytest

from spacy_lexsub.cli import app
from tests.corpus.runs import KILLED, ended, forked, stopped_after
from tests.scripted import script


@pytest.fixture
def command(options, tmp_path, monkeypatch):
    script(monkeypatch)
    # The last rows repeat the first, so a resumed run must know which variants it has written.
    (tmp_path / "in.txt").write_text("".join(f"big car no {i % 60}\n" for i in range(70)))
    return lambda name, *flags: [
        *map(str, ("augment", tmp_path / "in.txt", tmp_path / name, *options, *flags))
    ]


@pytest.mark.parametrize("ending", ["txt", "csv"])
def test_a_stopped_run_resumes_with_the_same_output_and_summary(cli, command, tmp_path, ending):
    whole, output = cli(*command(f"whole.{ending}")), tmp_path / f"out.{ending}"
    with stopped_after(2):
        assert "Run it again" in cli(*command(output.name), code=130).stderr
    assert not output.exists()
    assert "other settings" in cli(*command(output.name, "--seed", 1), code=1).stderr
    resumed = cli(*command(output.name, "--n-process", 2))
    assert output.read_text() == (tmp_path / f"whole.{ending}").read_text()
    assert "64/70" in resumed.stderr
    for run in (whole, resumed):
        assert "Made 60 of the 70 variants" in run.stderr
    assert "already complete" in cli(*command(output.name)).stderr


def test_a_run_that_is_killed_anywhere_loses_and_doubles_nothing(cli, command, tmp_path):
    cli(*command("whole.txt"))
    statuses = []
    for step in random.Random(0).sample(range(1, 220), 5):
        name = f"out{step}.txt"
        statuses.append(ended(forked(lambda name=name: app(command(name)), kill_at=step)))
        cli(*command(name))
        for ending in ("", ".sources"):
            found, expected = (tmp_path / f"{each}{ending}" for each in (name, "whole.txt"))
            assert found.read_text() == expected.read_text()
    assert statuses.count(KILLED) > 2


def test_an_edited_output_is_kept(cli, command, tmp_path):
    cli(*command("out.csv"))
    (tmp_path / "out.csv").write_text("text\nmine\n")
    for flags in ((), ("--seed", 1)):
        assert "--overwrite" in cli(*command("out.csv", *flags), code=1).stderr
    assert (tmp_path / "out.csv").read_text() == "text\nmine\n"
