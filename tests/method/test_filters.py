"""What a pipeline's filters and wording make of given words, whatever the model thinks of them."""

import pytest

from spacy_lexsub.method.batch import Batch, Candidate
from spacy_lexsub.pipelines import suggester_of
from spacy_lexsub.types import Target, Window
from tests.lexicon.slots import slot_of


def target_of(slot, **known):
    return Target(Window((), ()), 0, 0, slot.word, **known)


@pytest.mark.parametrize(
    ("config", "sentence", "refused", "kept"),
    [
        ({"exclude": ["puts"]}, "They [hold/VB] it.", ["put", "put away"], ["keep"]),
        ({"exclude": ["made"]}, "It is [fake/JJ].", ["man-made"], ["false"]),
        ({"spelling": "american"}, "The [edge/NN] broke.", ["kerb"], ["rim"]),
        ({"spelling": "british"}, "The [edge/NN] broke.", [], ["kerb", "rim"]),
        ({"allow_offensive": True}, "The [teacher/NN] left.", ["lesbian"], ["instructor"]),
    ],
)
def test_what_the_filters_refuse(tiny_nlp, config, sentence, refused, kept):
    cascade, slot = suggester_of(tiny_nlp(**config)).load(), slot_of(sentence)
    target = target_of(slot, spelling=config.get("spelling", "american"))
    words = [Candidate(word, word, ()) for word in refused + kept]
    batch = Batch([target], list, [0], [slot]).holding([words], [0], None)
    assert [word.text for word in batch.candidates[cascade.allowed(batch, 10)]] == kept


def test_a_phrase_that_holds_the_target_is_no_candidate(tiny_nlp):
    wording, slot = suggester_of(tiny_nlp()).load().proposer.wording, slot_of("They [lie/VB].")
    found = wording.agreeing(target_of(slot), slot, ["lie down", "rest", "stretch out"])
    assert [word.text for word in found] == ["rest", "stretch out"]


def test_a_respelt_word_keeps_its_capitals(tiny_nlp):
    spell = suggester_of(tiny_nlp()).load().spell
    target = target_of(slot_of("[hues/NNS]"), spelling="british", case="upper")
    assert spell(Candidate("COLORS", "color", ()), target)[:2] == ("COLOURS", "colour")
