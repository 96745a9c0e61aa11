import pickle
import socket

import pytest
import spacy

from spacy_lexsub.encoder.student_files import SHIPPED, folder_of
from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.pipelines import suggester_of
from tests.students import tiny_student


def make(language="en", **config):
    nlp = spacy.blank(language)
    nlp.add_pipe("lexsub", config={"preset": "instant", **config})
    return nlp


@pytest.fixture(scope="module")
def instant():
    def refuse(*arguments):
        raise AssertionError("instant must not need the network")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket.socket, "connect", refuse)
        nlp = make()
        nlp("A big house.")
    return nlp


@pytest.fixture
def own(tiny_model, tmp_path_factory):
    return str(tiny_student(tiny_model(), tmp_path_factory))


def token(nlp, marked):
    """The word between asterisks."""
    before, word, after = marked.split("*")
    return nlp(before + word + after).char_span(len(before), len(before + word))[0]


def words(nlp, marked, n=5):
    return [each.text for each in token(nlp, marked)._.substitutes[:n]]


def test_the_shipped_student_is_small():
    assert sum(path.stat().st_size for path in folder_of(SHIPPED).iterdir()) <= 40_000_000


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("She is a *bright* student.", "intelligent"),
        ("The *bright* light hurt my eyes.", "shining"),
        ("He *runs* a small company.", "manages"),
        ("They *book* a table every week.", "reserve"),
        ("I read a *book* about whales.", "novel"),
        ("She *started* the lesson.", "began"),
        ("The lesson has *started* already.", "begun"),
    ],
)
def test_without_a_tagger_the_sentence_decides_sense_and_form(instant, marked, expected):
    assert expected in words(instant, marked, 10)


def test_a_taggers_reading_stands(instant):
    doc = instant.make_doc("I read a book about whales.")
    doc[3].pos_, doc[3].tag_, doc[3].lemma_ = "VERB", "VB", "book"
    assert "reserve" in [each.text for each in instant.get_pipe("lexsub").suggest(doc[3])]


def test_a_sentence_takes_one_pass(instant):
    passes, body = [], suggester_of(instant).load().backend.model.body
    hook = body.register_forward_pre_hook(lambda module, inputs: passes.extend(inputs[0]))
    doc = instant("An enormous dog chased a small boy.")
    hook.remove()
    assert len(passes) == 1
    assert sum(bool(each._.substitutes) for each in doc) == 5


def test_results_do_not_depend_on_the_batch(instant):
    text = "They bought a large house."
    alone = instant(text)
    _, together, _ = instant.pipe(
        ["A quick test of many words. " * 30, text, "We sold a small car."]
    )
    first, second = ([s for t in doc for s in t._.substitutes] for doc in (alone, together))
    assert [s.text for s in first] == [s.text for s in second] != []
    assert [s.score for s in first] == pytest.approx([s.score for s in second], abs=1e-4)


def test_rank_scores_any_word_and_agrees_with_suggest(instant):
    lexsub, target = instant.get_pipe("lexsub"), token(instant, "I *tolerate* noise.")
    best = target._.substitutes[0]
    ranked = lexsub.rank(target, ["flurble", "put down", "come up with", best.text])
    scores = {each.text: each.score for each in ranked}
    assert scores[best.text] == pytest.approx(best.score, abs=1e-4)
    assert len(set(scores.values())) == 4
    knows = {each["text"]: each["student_knows"] for each in lexsub.explain(target)}
    assert knows["accept"] == 1


def test_words_outside_the_pool_change_no_score(instant):
    suggester, span = suggester_of(instant), instant.make_doc("It is a big house.")[3:4]
    (found,) = suggester.shortlists([span], suggester.settings.request(top_k=60))
    words = [each.text for each in found.substitutes]
    assert len(words) == 60
    for word in words[:5]:
        (alone,) = suggester.rank([span], [[word]], inflect=False)
        assert alone.features[0] == pytest.approx(found.features[words.index(word)], abs=1e-4)


def test_only_a_word_that_was_seldom_taught_gets_the_lexicons_neighbours(own, monkeypatch):
    monkeypatch.setattr(type(lexicon_for("en")), "swap_rates", lambda *_: {})
    monkeypatch.setattr(type(lexicon_for("en")), "ever_fine", lambda *_: [])
    nlp = make(model=own)
    assert set(words(nlp, "the old *house*", 10)) == {"home", "dwelling"}
    assert "automobile" in words(nlp, "the old *car*", 10)


def test_a_word_that_is_often_fine_is_offered_though_it_was_never_taught(own, monkeypatch):
    rates = {"residence": 3 / 9, "building": 2 / 9, "home": 1}
    monkeypatch.setattr(type(lexicon_for("en")), "swap_rates", lambda *_: rates)
    monkeypatch.setattr(type(lexicon_for("en")), "ever_fine", lambda *_: ["abode"])
    found = words(make(model=own), "the old *house*", 10)
    assert sorted(found) == ["abode", "dwelling", "home", "residence"]


def test_nonsense_ranks_below_a_word_that_was_not_proposed(instant):
    target = token(instant, "He *died* last year.")
    ranked = instant.get_pipe("lexsub").rank(target, ["flurble", "kicked the bucket"])
    assert ranked[0].text == "kicked the bucket"


def test_a_function_word_gets_nothing_but_can_be_ranked(instant):
    lexsub, target = instant.get_pipe("lexsub"), token(instant, "I saw *the* dog.")
    assert lexsub.suggest(target) == []
    assert len(lexsub.rank(target, ["a", "that"])) == 2


def test_a_longer_list_begins_with_the_same_scores(instant):
    lexsub, target = instant.get_pipe("lexsub"), token(instant, "It is a *big* house.")
    many = {each.text: each.score for each in lexsub.suggest(target, top_k=60)}
    assert len(many) == 60
    best = target._.substitutes[0]
    assert many[best.text] == pytest.approx(best.score, abs=1e-4)


def test_a_users_student_is_used_saved_and_pickled(own, tmp_path):
    nlp = make(model=own)
    expected = token(nlp, "they *bought* a house")._.substitutes
    assert {each.text for each in expected} >= {"purchased", "acquired", "picked up"}
    assert len(expected) < 10  # the shipped student would fill the list
    nlp.to_disk(tmp_path)
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert token(copy, "they *bought* a house")._.substitutes == expected


def test_the_shipped_student_is_saved_whole(instant, tmp_path):
    instant.to_disk(tmp_path)
    assert str(folder_of(SHIPPED)) not in (tmp_path / "lexsub" / "lexsub.json").read_text()
    marked = "They *bought* a house."
    assert token(spacy.load(tmp_path), marked)._.substitutes == token(instant, marked)._.substitutes


@pytest.mark.parametrize(
    "method", [{"depth": 2}, {"neighbours": 1}, {"proposer": "mask"}, {"rank_by": "proposal"}]
)
def test_settings_for_a_masked_lm_are_refused(method):
    with pytest.raises(ValueError, match="instant"):
        make(method=method)


def test_a_model_must_suit_its_preset_and_language(own, tiny_model):
    with pytest.raises(ValueError, match="not a student"):
        make(model=tiny_model())("A big house.")
    with pytest.raises(ValueError, match="is a student"):
        make(model=own, preset="default")("A big house.")
    with pytest.raises(ValueError, match="knows only 'en'"):
        make("de", model=own)("Ein großes Haus.")
    with pytest.raises(ValueError, match=r"model\.revision"):
        make(model={"@architectures": "spacy-lexsub.MaskedLM.v1", "revision": "main"})("A house.")
