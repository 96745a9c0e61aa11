import pytest

from spacy_lexsub.method.scorers.ranker import Ranker
from tests.commands import SAMPLE, figures_of


@pytest.fixture
def run(cli, tmp_path):
    return figures_of(cli, tmp_path)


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
