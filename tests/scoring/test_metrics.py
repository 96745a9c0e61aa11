import pytest

from spacy_lexsub.scoring.metrics import (
    gap_counts,
    pooled_shares,
    semeval_counts,
    summarise,
    swords_counts,
)


def scores(*counts):
    return summarise(counts, intervals=False)


def test_semeval():
    found = scores(semeval_counts({"glad": 3, "merry": 1}, ["merry", "merry", "Glad", "x", "glad"]))
    expected = {"best": 25, "oot": 100, "p@1": 100, "p@3": 100 / 3, "r@10": 100, "hit": 100}
    assert found == pytest.approx(
        expected | {"best_mode": 0, "oot_mode": 100, "items": 1, "items_with_mode": 1}
    )
    assert scores(semeval_counts({"glad": 3, "merry": 1}, ["glad", "x"], n_best=2))["best"] == 37.5


def test_which_items_count():
    assert semeval_counts({"glad": 1}, ["glad"]) == {}
    assert "best_mode" not in semeval_counts({"glad": 1, "merry": 1}, ["glad"])
    assert (
        scores(semeval_counts({"glad": 2}, ["glad"]), semeval_counts({"glad": 2}, []))["best"] == 50
    )


@pytest.mark.parametrize(
    ("gold", "guess", "best", "mode"),
    [
        ("well lit", "well-lit", 100, 100),
        ("well-lit", "well-lit", 100, 0),
        ("nonstop", "non-stop", 100, 100),
        ("people's", "peoples", 100, 100),
    ],
)
def test_matching(gold, guess, best, mode):
    found = scores(semeval_counts({gold: 2}, [guess]))
    assert (found["best"], found["best_mode"]) == (best, mode)


def test_gap():
    gold = {"a": 3, "b": 1, "c d": 5}
    found = scores(gap_counts(gold, ["c d", "b", "x", "a"], single_words=True))
    assert found["gap"] == pytest.approx(100 * (1 / 1 + 4 / 3) / (3 / 1 + 4 / 2))
    assert gap_counts({"c d": 5}, ["c d"], single_words=True) == {}


def test_swords():
    judgements = {"cars": (3, 3), "car": (1, 3), "van": (1, 10), "bus": (0, 3), "auto": (3, 3)}
    shares = pooled_shares(
        judgements, "autos", lambda word: word.removesuffix("s") if word != "bus" else word
    )
    assert shares == pytest.approx({"car": 2 / 3, "van": 0.1, "bus": 0})
    found = scores(swords_counts(shares, ["x", "car", "bus"]))
    assert (found["strict_acceptable_f10"], found["lenient_conceivable_f10"]) == (50, 50)


def test_intervals_match_the_binomial():
    found = summarise([{"p@1": (i % 2, 1)} for i in range(400)])
    assert (found["p@1_low"], found["p@1_high"]) == pytest.approx((45.1, 54.9), abs=0.7)
