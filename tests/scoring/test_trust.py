import numpy as np
import pytest

from spacy_lexsub.scoring.trust import FirstWord, calibration, precision_by_coverage


def test_no_answer_is_not_fine_and_least_sure_and_an_unjudged_word_only_covers():
    verdicts = {"good": True, "bad": False}
    firsts = [None, ("good", 0.1), ("bad", 0.45), ("good", 0.9), ("new", 0.8), ("bad", 0.5)]
    found = precision_by_coverage([FirstWord.of(first, verdicts) for first in firsts])
    expected = {
        "fine": 40,
        "fine_surest_half": 50,
        "fine_surest_third": 100,
        "fine_at_0.5": 50,
        "coverage_at_0.5": 50,
        "fine_at_0.4": 100 / 3,
        "unjudged": 1,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_calibration():
    found = calibration(np.array([0.95, 0.95, 0.25, 0.25]), np.array([1, 1, 1, 0]))
    assert found == pytest.approx({"score_auc": 100 * 2.5 / 3, "score_gap": 15})


def test_too_sure_in_one_band_does_not_make_up_for_too_shy_in_another():
    found = calibration(np.array([0.75, 0.25]), np.array([0, 1]))
    assert found == pytest.approx({"score_auc": 0, "score_gap": 75})
