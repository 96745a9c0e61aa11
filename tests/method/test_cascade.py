import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_lexsub import lexicon
from spacy_lexsub.lexicon.base import Lexicon, Reading
from spacy_lexsub.method.batch import Batch, Candidate
from spacy_lexsub.method.cascade import Cascade
from spacy_lexsub.method.features.form import Form
from spacy_lexsub.method.scorers.ranker import Ranker
from spacy_lexsub.pipeline import suggester
from spacy_lexsub.pipelines import lexsub_of, suggester_of
from tests import tiny
from tests.helpers import assert_same

TEXT = "the old man took a very big box"


@given(
    st.lists(st.lists(st.tuples(st.integers(0, 5), st.booleans()), max_size=30), min_size=1),
    st.integers(1, 12),
)
def test_lazy_filtering_equals_filtering_everything(rows, n):
    lists = [[Candidate(str(i), "ok" * ok, ()) for i, (_, ok) in enumerate(row)] for row in rows]
    batch = Batch([], list, []).holding(lists, [0] * len(rows), None)
    batch = batch.with_scores(np.array([score for row in rows for score, _ in row]))
    cascade = Cascade(None, None, [lambda b: np.array([bool(w.lemma) for w in b.words])], [], None)
    best = batch.best(n, cascade.allowed(batch, n))
    for row, found, present in zip(rows, best.candidates, best.mask, strict=True):
        plain = sorted((i for i, (_, ok) in enumerate(row) if ok), key=lambda i: -row[i][0])
        assert [int(word.text) for word in found[present]] == plain[:n]


@pytest.mark.parametrize("preset", ["paper", "fast", "default"])
def test_a_filter_changes_no_score_and_more_words_are_drawn(tiny_nlp, preset):
    nlp = tiny_nlp(preset=preset, method={"neighbours": 0})
    lexsub, target = lexsub_of(nlp), nlp.make_doc(TEXT)[6]
    plain = lexsub.suggest(target)
    others = lexsub.suggest(target, exclude=[plain[0].text])
    assert len(others) == 10
    assert_same(others, lexsub.rank(target, [each.text for each in others]))
    assert plain[1].text in [each.text for each in others]


def test_excluding_the_whole_pool_draws_from_the_rest_of_the_vocabulary(nlp):
    lexsub, target = lexsub_of(nlp), nlp.make_doc("It is a large room.")[3]
    cascade = suggester_of(nlp).load()
    ((_, batch),) = cascade.batches(list(suggester_of(nlp).targets([target.doc[3:4]])))
    pool = [word.lemma for word in cascade.proposer.propose(batch, 1).words]
    found = lexsub.suggest(target, exclude=pool)
    assert len(pool) > 30 and len(found) == 10 and not {each.lemma for each in found} & set(pool)
    assert_same(found, lexsub.rank(target, [each.text for each in found]))


def test_a_wider_draw_for_one_target_leaves_the_others_alone(tiny_nlp):
    nlp = tiny_nlp(preset="fast")
    doc, suggest = nlp.make_doc(TEXT), suggester_of(nlp).suggest
    spans, cascade = [doc[2:3], doc[6:7]], suggester_of(nlp).load()
    ((_, batch),) = cascade.batches(list(suggester_of(nlp).targets(spans[1:])))
    pool = [word.lemma for word in cascade.proposer.propose(batch, 1).words]
    for span, together in zip(spans, suggest(spans, exclude=pool), strict=True):
        assert_same(together, next(suggest([span], exclude=pool)))


def test_each_option_overrides_its_setting_for_one_call(tiny_nlp):
    free = tiny_nlp()
    target = free.make_doc(TEXT)[6]
    plain = lexsub_of(free).suggest(target)
    lexsub = lexsub_of(tiny_nlp(top_k=4, min_score=2, exclude=[plain[0].text]))
    assert_same(lexsub.suggest(target, min_score=0), plain[1:5])
    assert_same(lexsub.suggest(target, min_score=0, exclude=[], top_k=7), plain[:7])
    floor = (plain[2].score + plain[3].score) / 2
    assert_same(lexsub.suggest(target, min_score=floor), plain[1:3])
    assert lexsub.suggest(target) == []
    with pytest.raises(ValueError, match="exclude is 'big'. Use a list of words"):
        lexsub.suggest(target, exclude="big")


def test_threads_keep_their_own_options(tiny_nlp):
    nlp = tiny_nlp()
    lexsub, target = lexsub_of(nlp), nlp.make_doc(TEXT)[6]
    words = [each.text for each in lexsub.suggest(target)]

    def ask(i):
        return [each.text for each in lexsub.suggest(target, top_k=1 + i, exclude=words[:i])]

    serial = list(map(ask, range(4)))
    assert [len(each) for each in serial] == [1, 2, 3, 4]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, [*range(4)] * 5)) == serial * 5


def test_work_on_a_doc_is_done_once(tiny_nlp, monkeypatch):
    nlp, aligner, seen = tiny_nlp(preset="fast"), suggester.Aligner, []
    monkeypatch.setattr(suggester, "Aligner", lambda *a, **k: seen.append(a[0]) or aligner(*a, **k))
    docs = [nlp.make_doc(TEXT), nlp.make_doc("a small house")]
    found = list(suggester_of(nlp).suggest([doc[i : i + 1] for i in (1, 2) for doc in docs]))
    assert seen == docs and all(found)


def test_only_the_features_that_a_ranker_reads_are_measured(tiny_nlp, tmp_path):
    stage = {
        "signals": {"length": [1, 2]},
        "biases": [-3, -4],
        "outputs": [5],
        "calibration": {"bias": 2, "merit": 2},
        "discount": "target_bound",
    }
    file = {"format": 2, "about": {}, "features": {"form": 1}, "stages": {"proposal": stage}}
    (tmp_path / "ranker.json").write_text(json.dumps(file))
    nlp = tiny_nlp(preset="fast", ranker=str(tmp_path / "ranker.json"))
    cascade = suggester_of(nlp).load()
    assert [feature.name for feature in cascade.stages[0].features] == ["form", "expression"]
    # The length signal of "huge" is 2: its merit is 2 - 3 + 5 tanh(2 * 2 - 4), and its odds even.
    target = replace(next(suggester_of(nlp).targets([nlp.make_doc(TEXT)[6:7]])), bound=0.4)
    (found,) = cascade.rank([target], [["huge"]], inflect=False)
    assert found.substitutes[0].score == pytest.approx(0.5 * 0.6)
    with pytest.raises(ValueError, match="no 'sentence' stage"):
        tiny_nlp(ranker=str(tmp_path / "ranker.json"))(TEXT)
    newer = replace(Ranker.read(tmp_path / "ranker.json"), features={"form": 2})
    with pytest.raises(ValueError, match="'length', which this pipeline does not have"):
        newer.needed({"proposal": [Form()]})


class Toy(Lexicon):
    """A language whose plurals end in -s, and in which cats are rude."""

    def is_word(self, word):
        return word in tiny.WORDS and len(word) > 2

    def read(self, word, known, before, alternatives):
        return Reading(word.removesuffix("s"), "NOUN", "many" if word.endswith("s") else "one")

    def lemma_as(self, word, reading):
        return word.removesuffix("s")

    def inflect(self, lemma, tag, *, force=False):
        return lemma + "s" * (tag == "many")

    def offends(self, word, lemma, slot):
        return lemma == "cat"


def test_another_language_needs_only_a_lexicon(tiny_model, monkeypatch, request):
    monkeypatch.setitem(lexicon._LEXICONS, "nl", Toy)
    lexicon.lexicon_for.cache_clear()
    request.addfinalizer(lexicon.lexicon_for.cache_clear)
    nlp = spacy.blank("nl")
    nlp.add_pipe("lexsub", config={"model": tiny_model(), "top_k": 200})
    words = [each.text for each in nlp("old dogs")[1]._.substitutes]
    assert "houses" in words and all(word.endswith("s") for word in words)
    assert not {"cats", "dogs"} & set(words)
    assert lexicon.lexicon_for.cache_info().currsize == 1  # English was never asked
