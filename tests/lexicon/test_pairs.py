import numpy as np
import pytest

from scripts.pairs.packing import Judged, write_judged
from scripts.pairs.vocabulary import Vocabulary, read_labels
from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.lexicon.base import PAIR_SIGNALS, Pairs, Reading
from spacy_lexsub.lexicon.en.judgements import LABELLED, Judgements

ENGLISH = lexicon_for("en")
LABELS = read_labels(LABELLED)


def pairs_of(triples):
    readings = [Reading(lemma, pos) for lemma, pos, _ in triples]
    return Pairs(readings, np.arange(len(triples)), [word for _, _, word in triples])


def both_ways(pos, text):
    found = [each.split("/") for each in text.split()]
    return [(a, pos, b) for pair in found for a, b in (pair, pair[::-1])]


def judged(*triples):
    return dict(zip(PAIR_SIGNALS, ENGLISH.judge_pairs(pairs_of(triples)).T))


def contradicting(triples):
    return [each for each, found in zip(triples, ENGLISH.contradicts(pairs_of(triples))) if found]


@pytest.mark.parametrize(
    ("pos", "text"),
    [
        ("NOUN", "tenant/landlord input/output inflation/unemployment buyer/seller"),
        ("NOUN", "hour/minute hours/minutes fortnight/decade night/morning today/tomorrow"),
        ("NOUN", "mile/kilometre litre/gallon dollar/euro megabyte/gigabyte furlong/parsec"),
        ("NOUN", "hundreds/thousands dozen/million brother/father niece/aunt mum/dad"),
        ("NOUN", "zebra/giraffe spleen/pancreas oboe/bassoon cobalt/tungsten leek/turnip"),
        ("PROPN", "friday/monday june/july"),
        ("NUM", "three/four"),
        ("VERB", "pull/push buy/sell"),
        ("ADJ", "mild/moderate northern/eastern grey/brown third/fifth annual/monthly"),
        ("ADV", "daily/weekly today/yesterday once/twice northward/westward"),
    ],
)
def test_another_thing_of_the_kind_contradicts(pos, text):
    assert contradicting(both_ways(pos, text)) == both_ways(pos, text)


@pytest.mark.parametrize(
    ("pos", "text"),
    [
        ("NOUN", "mom/mother mum/mom parent/father fall/autumn km/kilometre buck/dollar"),
        ("NOUN", "minute/moment year/twelvemonth stomach/belly cougar/puma car/automobile"),
        ("NOUN", "schnauzer/dog aubergine/eggplant zorb/blick"),
        ("VERB", "spring/jump buy/purchase"),
        ("ADJ", "red/crimson annual/yearly blue/sad right/correct minute/tiny"),
        ("ADV", "yearly/annually first/firstly"),
    ],
)
def test_a_synonym_stays(pos, text):
    assert contradicting(both_ways(pos, text)) == []


def test_the_built_file_holds_every_label():
    distinct = [
        pair for pair in LABELS if all(ENGLISH.respell(w, "american") == w for w in pair[::2])
    ]
    distinct = [pair for pair in distinct if pair[0] != pair[2]]
    labels, signals = np.array([LABELS[pair] for pair in distinct]), judged(*distinct)
    assert len(distinct) > 13_000
    assert (signals["labelled_pair"][labels != "X"] == 1).all()
    assert ((signals["same_meaning"] > 0.5) == (labels == "M")).all()
    assert ((signals["same_sense"] > 0.65) == np.isin(labels, ["M", "S"])).all()
    assert ENGLISH.contradicts(pairs_of(distinct))[np.isin(labels, ["K", "O"])].all()


def test_unlabelled_pairs_are_judged():
    triples = [("error", "NOUN", "blunder"), ("lemon", "NOUN", "orange"), ("car", "NOUN", "idea")]
    signals = judged(*triples)
    assert signals["labelled_pair"].tolist() == [0, 0, 0]
    assert signals["known_pair"].tolist() == [1, 1, 0]
    assert signals["same_sense"][0] > 0.5 > signals["same_sense"][1]
    assert signals["other_thing"][0] < 0.5 < signals["other_thing"][1]
    assert [name for name in PAIR_SIGNALS if signals[name][2]] == ["known_target"]


def test_both_spellings_are_judged_alike():
    found = ENGLISH.judge_pairs(
        pairs_of([(a, "NOUN", b) for a in ("color", "colour") for b in ("flavor", "flavour")])
    )
    assert found[0].all() and (found == found[0]).all()


def test_nothing_is_known_of_other_words_and_languages():
    pairs = pairs_of([("zorb", "NOUN", "car"), ("car", None, "automobile"), ("car", "X", "auto")])
    assert not ENGLISH.judge_pairs(pairs).any()
    assert lexicon_for("de").judge_pairs(pairs).tolist() == [[0] * len(PAIR_SIGNALS)] * 3


def test_judgements_come_back_as_they_were_written(tmp_path):
    vocabulary = Vocabulary(ENGLISH, ["colour", "hue", "zorb"])
    triples = [("color", "NOUN", "hue"), ("color", "NOUN", "zorb"), ("zorb", "VERB", "colour")]
    chances = np.array([[0.6, 0.86, 0.01], [0.01, 0.04, 0.85], [0.01, 0.04, 0.05]])
    columns = np.array([[0, 0, 1], [0.5, 0.25, 0], [4, 1, 0]])
    seen = np.array([15] + [0] * 11)
    path, tables = tmp_path / "pairs.npz", ENGLISH._tables
    write_judged(
        path, Judged(vocabulary.keys(triples), chances, *columns), seen, vocabulary, tables
    )
    pairs = pairs_of([*triples, ("color", "VERB", "hue")])
    known = np.log(16) / np.log(1001)
    expected = [
        [0.6, 0.86, 0.01, 0, 1, 0.5, 0.5, known],
        [0.01, 0.04, 0.85, 0, 1, 0.25, 0.25, known],
        [0.802, 0.808, 0.01, 1, 1, 0, 0, 0],
        [0] * 8,
    ]
    found = Judgements(tables, path).signals(pairs, ENGLISH._wordnet.batch(pairs))
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_bad_label_is_refused_by_line(tmp_path):
    (tmp_path / "pairs.txt").write_text("# labels\ncar|NOUN|auto=M,bus\n")
    with pytest.raises(ValueError, match="line 2"):
        read_labels(tmp_path / "pairs.txt")
