import pytest
import spacy

from spacy_lexsub.evaluation import datasets
from tests.commands import SAMPLE, figures_of
from tests.helpers import ROOT


@pytest.fixture
def run(cli, tmp_path):
    return figures_of(cli, tmp_path)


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
