import re

import pytest

from spacy_lexsub.lexicon.base import Lexicon, Reading
from spacy_lexsub.lexicon.en.swaps import read_swaps
from tests.lexicon.slots import ENGLISH


def rates(lemma, pos, lexicon=ENGLISH):
    return lexicon.swap_rates(Reading(lemma, pos, None))


def test_rates_run_from_none_to_all_for_each_part_of_speech():
    verb, noun = rates("buy", "VERB"), rates("buy", "NOUN")
    assert (verb["purchase"], verb["repurchase"], noun["purchase"]) == (1, 0, 7 / 9)
    assert rates("abandon", "VERB")["give up"] == 5 / 9


def test_a_british_spelling_has_the_same_rates():
    assert rates("colour", "NOUN") == rates("color", "NOUN") != {}


def test_what_was_not_rated_has_no_rates():
    assert rates("flurble", "NOUN") == rates("buy", None) == rates("buy", "VERB", Lexicon()) == {}


def test_the_shipped_rates_are_well_formed():
    line = re.compile(r"[^|]+\|(NOUN|VERB|ADJ|ADV)\|([^,=|]+=\d,)+")
    swaps = read_swaps()
    assert len(swaps) > 6000
    assert [key for key, entries in swaps.items() if not line.fullmatch(f"{key}|{entries},")] == []


def test_a_file_of_another_format_is_refused(tmp_path):
    (tmp_path / "swaps.txt").write_text("# Format 2\nbuy|VERB|purchase=9\n")
    with pytest.raises(ValueError, match="another release"):
        read_swaps(tmp_path / "swaps.txt")
