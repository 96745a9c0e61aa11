import pytest
import spacy

from spacy_lexsub.text.limits import check_text


@pytest.mark.parametrize("unit", ["!", "?!", "(", "'s", "US$", "_", "🐕", "a:"])
def test_a_run_of_marks(unit):
    check_text("a dog" + unit * 500)
    check_text(f"{unit} " * 20_000)
    with pytest.raises(ValueError, match="over 1,000 punctuation marks"):
        check_text("a dog" + unit * 1_001, spacy.blank("en").tokenizer)


def test_a_stretch_without_a_space():
    check_text("https://example.org/" + "some/path/" * 4_000)
    with pytest.raises(ValueError, match="over 50,000 characters without a space"):
        check_text("好" * 50_001)
    check_text("好" * 50_001, spacy.blank("zh").tokenizer)
