import json

import numpy as np
import pytest
import spacy

from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.method.batch import Batch, Candidate
from spacy_lexsub.method.cascade import Stage
from spacy_lexsub.method.level import Level, priorities
from spacy_lexsub.method.proposers.pool import PoolProposer
from tests.helpers import assert_same, token

ENGLISH = lexicon_for("en")
TEXT = "She bought a big house."


def ease(word, pos):
    return ENGLISH.ease(word, ENGLISH.lemma(word, pos), pos).overall


@pytest.fixture
def leaning(monkeypatch):
    """Weights so strong that the order cannot be the scores'."""
    monkeypatch.setattr(Level, "shipped", lambda name: Level(name, {"ease_overall": 1000.0}))


@pytest.mark.parametrize(
    ("pos", "words"),
    [
        ("VERB", ["bought", "purchased", "procured", "zorbled"]),
        ("ADJ", ["big", "enormous", "colossal", "gargantuan"]),
        ("VERB", ["stop", "put an end to", "discontinue"]),
        ("ADV", ["often", "frequently", "habitually"]),
    ],
)
def test_ease_falls_from_plain_words_to_rare_ones(pos, words):
    eases = [ease(word, pos) for word in words]
    assert all(easier > harder for easier, harder in zip(eases, eases[1:]))


def test_ease_follows_the_part_of_speech_and_not_the_spelling():
    assert ease("water", "NOUN") > ease("water", "VERB")
    assert ease("colours", "NOUN") == ease("colors", "NOUN")
    assert ENGLISH.ease("more famous", "famous", "ADJ") == ENGLISH.ease("famous", "famous", "ADJ")


def test_no_ease_lifts_an_unfit_word_over_a_good_one():
    scores, bonuses = np.array([0.5, 0.1, 0.3, 0.3, 0.1]), np.array([0, 9, 2, 0, 9])
    found = priorities(scores, bonuses, np.array([0, 0, 0, 1, 1]))
    assert found[2] > found[0] > found[1]
    assert found[4] > found[3]


def test_a_word_that_will_be_refused_sets_no_other_back():
    words = [Candidate(text, text, ()) for text in ("harder", "simpler", "simplest")]
    batch = Batch([], list, []).holding([words], [3], None)
    batch = batch.with_signals(["ease_overall"], np.array([-1, 1, 9]))
    scored = Stage("", [], lambda each: each.with_scores(np.array([0.9, 0.3, 0.1])), 3)
    (stage,) = Level("simpler", {"ease_overall": 1}).leading([scored], ENGLISH)
    assert stage.scorer(batch).best(1).words == [words[2]]


@pytest.mark.parametrize(("level", "sign"), [("simpler", 1), ("harder", -1)])
def test_only_such_words_are_offered_and_their_scores_stand(nlp, level, sign):
    lexsub, target = nlp.get_pipe("lexsub"), nlp.make_doc("It was an enormous mistake.")[3]
    found = lexsub.suggest(target, level=level)
    assert len(found) >= 5
    own = ease("enormous", "ADJ")
    assert all(sign * (ENGLISH.ease(s.text, s.lemma, "ADJ").overall - own) > 0 for s in found)
    ranked = lexsub.rank(target, [each.text for each in found])
    assert_same(sorted(found, key=lambda each: -each.score), ranked)


@pytest.mark.parametrize(
    ("text", "word", "level", "expected"),
    [
        ("They purchased a house last year.", "purchased", "simpler", {"bought"}),
        ("The ceremony will commence at noon.", "commence", "simpler", {"begin", "start"}),
        ("They bought a house last year.", "bought", "harder", {"purchased", "acquired"}),
    ],
)
def test_the_natural_word_comes_first(nlp, text, word, level, expected):
    found = nlp.get_pipe("lexsub").suggest(token(nlp.make_doc(text), word), level=level)
    assert found[0].text in expected


def test_every_cut_and_explain_follow_the_order(tiny_nlp, leaning):
    narrow, wide = (
        tiny_nlp(level="harder", top_k=n, method={"n_candidates": n}).get_pipe("lexsub")
        for n in (2, 34)
    )
    target = spacy.blank("en")(TEXT)[3]
    rows = wide.explain(target)
    assert [row["text"] for row in rows] == [each.text for each in wide.suggest(target)]
    keys, scores = ([row[name] for row in rows] for name in ("priority", "score"))
    assert keys == sorted(keys, reverse=True) and scores != sorted(scores, reverse=True)
    easiest = max(row["ease_overall"] for row in rows)
    assert narrow.explain(target)[0]["ease_overall"] >= easiest - 0.1


def test_min_score_applies_before_top_k(tiny_nlp, leaning):
    nlp = tiny_nlp(level="harder")
    lexsub, target = nlp.get_pipe("lexsub"), nlp.make_doc(TEXT)[3]
    found = lexsub.suggest(target)
    surest = max(found, key=lambda each: each.score)
    assert surest != found[0]
    assert lexsub.suggest(target, top_k=1, min_score=surest.score)[0].score >= surest.score


def test_a_word_with_few_simpler_ones_is_drawn_for_once(tiny_nlp, monkeypatch):
    draws, propose = [], PoolProposer.propose
    monkeypatch.setattr(PoolProposer, "propose", lambda *a: draws.append(a) or propose(*a))
    nlp = tiny_nlp()
    found = nlp.get_pipe("lexsub").suggest(nlp.make_doc("a good day")[1], level="simpler")
    assert (found, len(draws)) == ([], 1)


def test_the_setting_the_flag_and_the_option_agree(tiny_nlp, tiny_model, cli, tmp_path):
    plain = tiny_nlp()
    expected = plain.get_pipe("lexsub").suggest(plain.make_doc(TEXT)[3], level="harder")
    tiny_nlp(level="harder").to_disk(tmp_path)
    assert expected
    assert_same(spacy.load(tmp_path)(TEXT)[3]._.substitutes, expected)
    flags = ("--model", tiny_model(), "--word", "big", "--level", "harder", "--json")
    (printed,) = json.loads(cli("suggest", TEXT, *flags).stdout)["targets"]
    assert [each["text"] for each in printed["substitutes"]] == [each.text for each in expected]


@pytest.mark.parametrize(
    ("language", "preset", "level", "message"),
    [
        ("de", "default", "simpler", "not known for this pipeline's language"),
        ("en", "paper", "harder", "needs a fitted preset"),
        ("en", "default", "easy", '"simpler" or "harder"'),
    ],
)
def test_a_level_that_cannot_be_honoured_is_an_error(tiny_model, language, preset, level, message):
    nlp, config = spacy.blank(language), {"model": tiny_model(), "preset": preset}
    with pytest.raises(ValueError, match=message):
        nlp.add_pipe("lexsub", config={**config, "level": level})
    with pytest.raises(ValueError, match=message):
        nlp.add_pipe("lexsub", config=config).suggest(nlp.make_doc(TEXT)[3], level=level)
