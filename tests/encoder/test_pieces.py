import pytest

from spacy_lexsub.encoder.pieces import Pieces
from tests.tiny import wordpiece

WORDS = ["house", "walking", "put up with", "flurble", "flurbles", "x" * 120, "Big", "e-mail"]


@pytest.mark.parametrize("added", [[], ["flurble"]])
def test_a_words_pieces_are_the_tokenizers(added):
    tokenizer = wordpiece()
    tokenizer.add_tokens(added)
    expected = [tuple(tokenizer.encode(word, add_special_tokens=False)) for word in WORDS]
    assert list(map(Pieces(tokenizer, 512).of_word, WORDS)) == expected
