import numpy as np
import pytest

from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.lexicon.base import Pairs, Reading, Slot

ENGLISH = lexicon_for("en")


@pytest.mark.parametrize(
    ("lemma", "tag", "form"),
    [
        ("take", "VBN", "taken"),
        ("put up with", "VBZ", "puts up with"),
        ("baby-sit", "VBG", "baby-sitting"),
        ("point of view", "NNS", "points of view"),
        ("field mouse", "NNS", "field mice"),
        ("passer-by", "NNS", "passers-by"),
        ("mother-in-law", "NNS", "mothers-in-law"),
        ("runner-up", "NNS", "runners-up"),
        ("man-of-war", "NNS", "men-of-war"),
        ("bride-to-be", "NNS", "brides-to-be"),
        ("attorney general", "NNS", "attorneys general"),
        ("court-martial", "NNS", "courts-martial"),
        ("major general", "NNS", "major generals"),
        ("cover-up", "NNS", "cover-ups"),
        ("stay-at-home", "NNS", "stay-at-homes"),
        ("heart-to-heart", "NNS", "heart-to-hearts"),
        ("sheep", "NNS", "sheep"),
        ("information", "NNS", None),
        ("goods", "NN", None),
        ("good", "JJS", "best"),
        ("beautiful", "JJR", "more beautiful"),
        ("bigger", "JJ", None),
        ("be", "VBD", None),
    ],
)
def test_inflection(lemma, tag, form):
    assert ENGLISH.inflect(lemma, tag) == form
    assert form is None or (lemma, tag) in [(r.lemma, r.tag) for r in ENGLISH.readings(form)]


@pytest.mark.parametrize(
    ("american", "british"),
    [
        ("color", "colour"),
        ("realized", "realised"),
        ("traveling", "travelling"),
        ("gray matter", "grey matter"),
        ("four", "four"),
    ],
)
def test_spelling(american, british):
    assert (ENGLISH.respell(american, "british"), ENGLISH.respell(british, "american")) == (
        british,
        american,
    )


def test_a_shared_word_keeps_its_spelling():
    assert (ENGLISH.respell("cheque", "american"), ENGLISH.respell("check", "british")) == (
        "check",
        "check",
    )


def test_offensive_words():
    def offends(word):
        return ENGLISH.offends(word, word, Slot("thing", Reading("thing"), (), ()))

    assert all(map(offends, ["fuck up", "shitting", "bitches", "goddamn", "wetback"]))
    assert not any(map(offends, ["kill", "queen", "tool", "love", "assess"]))


def test_relations():
    big = Reading("big", "ADJ")
    (neighbours,) = ENGLISH.neighbours([big])
    assert {"large", "huge"} <= set(neighbours) and "small" not in neighbours
    pairs = Pairs([big], np.zeros(3, int), ["small", "tiny", "large"])
    assert ENGLISH.contradicts(pairs).tolist() == [True, True, False]


def test_senses_keep_their_own_counts():
    assert ENGLISH._uses("several", "ADJ") == [112, 16, 10]


@pytest.mark.parametrize(("pos", "tag"), [("NOUN", "NNS"), ("VERB", "VBD"), ("ADJ", "JJ")])
def test_the_watched_words_are_all_that_can_offend(pos, tag):
    lemmas = ENGLISH._tables.words
    plain = type(ENGLISH)()
    plain._watched = frozenset(lemmas)
    slot = Slot("deaf", Reading("deaf", pos, tag), ("she", "is", "a"), ("woman",))
    words = [(ENGLISH.inflect(lemma, tag) or lemma, lemma) for lemma in lemmas]
    expected = [each for each in words if plain.offends(*each, slot)]
    assert len(expected) > 100
    assert [each for each in words if ENGLISH.offends(*each, slot)] == expected
