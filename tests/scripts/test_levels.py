import numpy as np
import pytest

from scripts.levels import Finalists, fit
from spacy_lexsub.evaluation.items import Item


def test_the_fit_finds_the_weights_that_people_chose_by():
    generator, truth, lists = np.random.default_rng(0), np.array([0.6, 0, -0.3, 0.1]), []
    for _ in range(60):
        odds, signals = generator.normal(size=8), generator.normal(size=(8, 4))
        answers = dict(zip("abcdefgh", np.exp(2 * (odds + signals @ truth))))
        item = Item("1", "big", 0, 3, answers=answers)
        lists.append(Finalists(item, list(answers), 1 / (1 + np.exp(-odds)), signals))
    # The penalty shrinks them a little.
    assert fit(lists) == pytest.approx(truth * 0.75, abs=0.1)
