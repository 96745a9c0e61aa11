import pytest

from scripts.expressions.fit import figures
from scripts.expressions.streusle import fit, items
from spacy_lexsub.lexicon.en.binding import read_weights


def test_the_shipped_weights_are_those_that_streusle_gives(data):
    found = items(data / "benchmarks" / "streusle.ud_dev.conllulex")
    assert fit(found) == pytest.approx(read_weights()["untagged"], abs=0.2)
    assert any(abs(item.bound - item.shipped_bound) > 0.01 for item in found)
    reported = figures([item for item in found if not item.is_name])
    assert (reported["fixed words"], reported["free words"]) == (360, 2045)
    assert reported["AUC of the served"] > 0.74
