from pathlib import Path

import pytest

from spacy_lexsub.evaluation.datasets import load_dataset
from spacy_lexsub.method.scorers.ranker import Ranker
from spacy_lexsub.training import fitting, networks
from spacy_lexsub.training.samples import samples_of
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


def test_figures_are_of_unseen_items_and_of_the_words_that_a_cut_keeps(tiny_nlp, monkeypatch):
    reported = []
    monkeypatch.setattr(networks, "STEPS", 5)
    monkeypatch.setattr(fitting, "cross_validated", lambda *given: reported.append(given[2]) or {})
    work = fitting.Fitting(samples_of(tiny_nlp(), load_dataset(str(SAMPLE), Path())))
    work.stages = work.stages[:2]
    work.run()
    first, second = reported
    assert second.mask.sum(1).max() == work.stages[0].keep < first.mask.sum(1).max()

    held_out = work.folds == work.folds[0]
    work.labels.merits[held_out] = 1 / (1 + work.labels.merits[held_out])
    work.stages = work.stages[:1]
    work.run()
    moved = (abs(reported[-1].scores - first.scores) > 1e-6).any(1)
    assert moved.tolist() == (~held_out).tolist()
