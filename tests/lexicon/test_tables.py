"""The tables built ahead and the batched joins, against the plain rules."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scripts.lexicon.relations import Relations, WordNet
from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.lexicon.base import Pairs, Reading
from spacy_lexsub.lexicon.en import grammar
from spacy_lexsub.lexicon.en.arrays import Archive, among, as_table, join, write_archive
from spacy_lexsub.lexicon.en.morphology import Morphology
from spacy_lexsub.lexicon.en.tables import BASE_TAG, POS_OF_TAG, TAGS

ENGLISH, RULES = lexicon_for("en"), Morphology()
WORDS = ENGLISH._tables.words
COMMON = [word for word in WORDS if ENGLISH._level(word) <= 20]
UNLISTED = ["zorbs", "zorbing around", "passers-by", "more beautiful", "café", "colour scheme"]
KEYS = st.lists(st.integers(0, 9) | st.integers(0, 9).map(lambda n: n << 20), max_size=30)


def test_each_word_has_the_answers_of_the_rules():
    sample = random.Random(0).sample
    closed = sorted(grammar.FUNCTION_WORDS | grammar.UNMARKED_PLURALS)
    slots = [Reading("", POS_OF_TAG[tag], tag) for tag in TAGS]
    slots += [Reading("", "NOUN"), Reading("", "PROPN", "NN"), Reading("")]

    def answers(lexicon, word):
        return (
            [lexicon.readings(word, pos) for pos in (None, *BASE_TAG)],
            lexicon._tag_shares(word),
            [lexicon.lemma_as(word, slot) for slot in slots],
            [lexicon.inflect(word, tag, force=f) for tag in (None, *TAGS) for f in (False, True)],
            [lexicon.respell(word, spelling) for spelling in ("american", "british")],
            [lexicon.word_signals(word, pos) for pos in (None, "PROPN", *BASE_TAG)],
            lexicon.forms(word),
        )

    for word in sample(WORDS, 1500) + sample(COMMON, 700) + closed + UNLISTED:
        assert answers(ENGLISH, word) == answers(RULES, word), word


@pytest.fixture(scope="module")
def sample():
    """Pairs, and the plain relations of their targets."""
    rng, wordnet = random.Random(0), WordNet(ENGLISH._tables)
    readings = [Reading("zorb", "NOUN"), Reading("big", "PROPN"), Reading("quickly", "VERB")]
    readings += [Reading("dust", "VERB"), Reading("hour", "NOUN"), Reading("big", "ADJ")]
    for pos in BASE_TAG:
        known = [word for word in COMMON if ENGLISH._uses(word, pos)]
        readings += [Reading(word, pos) for word in rng.sample(known, 30)]
    readings += [r for word in rng.sample(WORDS, 60) for r in ENGLISH.readings(word)[:1]]
    plain = [Relations(wordnet, r.lemma, r.pos) if r.pos in BASE_TAG else None for r in readings]
    found = []
    for owner, each in enumerate(plain):
        words = ["zorb", readings[owner].lemma, *rng.sample(COMMON, 5)]
        for synsets in (each._reach, each._antonyms, each._opposed) if each else ():
            members = [WORDS[w] for s in sorted(synsets) for w in wordnet.tables.members[s]]
            words += rng.sample(members, min(len(members), 20))
        found += [(owner, word) for word in words + (each.neighbours()[:10] if each else [])]
    rng.shuffle(found)
    owners, lemmas = zip(*found)
    return Pairs(readings, np.array(owners), lemmas), plain


def test_neighbours_are_the_plain_ones_in_order(sample):
    pairs, plain = sample
    expected = [each.neighbours() if each else [] for each in plain]
    assert ENGLISH.neighbours(pairs.readings) == expected and sum(map(len, expected)) > 2000
    assert ENGLISH.neighbours(pairs.readings, 3) == [each[:3] for each in expected]


def test_candidates_have_the_word_signals_of_the_rules(sample):
    pairs, _ = sample
    np.testing.assert_allclose(ENGLISH.candidate_signals(pairs), RULES.candidate_signals(pairs))


def test_relations_are_the_plain_ones(sample):
    pairs, plain = sample
    signals, ties, priors = ENGLISH.relate(pairs)
    senses = max(len(each.priors) for each in plain if each)

    def padded(values, width):
        return [*values, *[0] * (width - len(values))]

    described = [
        padded(plain[owner].describe(lemma) if plain[owner] else [], 3 + senses)
        for owner, lemma in zip(pairs.owners, pairs.lemmas)
    ]
    np.testing.assert_allclose(np.hstack([signals, ties]), described, atol=1e-6)
    expected = [padded(each.priors if each else [], senses) for each in plain]
    np.testing.assert_allclose(priors, expected, atol=1e-6)
    assert (np.count_nonzero(signals, axis=0) > 100).all()


def test_antonyms_are_the_plain_ones(sample):
    pairs, plain = sample
    owned = zip((plain[owner] for owner in pairs.owners), pairs.lemmas)
    expected = [bool(each and each.is_antonym(lemma)) for each, lemma in owned]
    wordnet = ENGLISH._wordnet
    assert wordnet.antonyms(wordnet.batch(pairs)).tolist() == expected and sum(expected) > 100


@pytest.mark.parametrize("readings", [[], [Reading("big", "ADJ")], [Reading("zorb")]])
def test_a_batch_may_have_no_candidates(readings):
    pairs = Pairs(readings, np.zeros(0, int), [])
    signals, ties, priors = ENGLISH.relate(pairs)
    assert signals.shape == (0, 3) and priors.shape == (len(readings), ties.shape[1])
    assert len(ENGLISH.contradicts(pairs)) == len(ENGLISH.judge_pairs(pairs)) == 0
    assert len(ENGLISH.neighbours(readings)) == len(readings)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(KEYS, KEYS)
def test_joins_find_every_match(wanted, known):
    matches = [(i, j) for i, a in enumerate(wanted) for j, b in enumerate(known) if a == b]
    arrays = np.array(wanted, np.int64), np.array(known, np.int64)
    assert sorted(zip(*join(*arrays))) == matches
    assert among(*arrays).tolist() == sorted({i for i, _ in matches})


def test_an_archive_keeps_its_arrays_and_checks_its_version(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "arrays.npz"
    arrays = {
        "rising": rng.integers(0, 9, 5000).cumsum().astype(np.int32),
        "scattered": rng.integers(-5, 70_000, 5000).astype(np.int32),
        "empty": np.zeros(0, np.int32),
        "floats": rng.random((3, 2)),
    }
    write_archive(path, 7, arrays | as_table("rows", [[3, 1], [], [2]]))
    archive = Archive(path, 7)
    for name, values in arrays.items():
        np.testing.assert_array_equal(archive[name], values, strict=True)
    assert [archive.table("rows")[row] for row in range(3)] == [[3, 1], [], [2]]
    with pytest.raises(ValueError, match="another release"):
        Archive(path, 8)
