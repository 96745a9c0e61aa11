import itertools

import numpy as np
import pytest
import spacy
from spacy.tokens import Span
from spacy.training import Example

from spacy_lexsub import Substitute, augment
from spacy_lexsub.augmentation.drawing import Drawing, Swap
from spacy_lexsub.augmentation.rereading import still_fine
from tests.scripted import script

TEXTS = ["the big old house", "a small dog", "the old cat ran"]


@pytest.fixture
def scripted(monkeypatch):
    return script(monkeypatch)


def test_strings_give_strings_and_docs_give_docs(scripted):
    doc = scripted.make_doc("Ana has a big car")
    doc.ents, doc.cats = [Span(doc, 0, 1, "PER")], {"A": 1.0}
    strings, none, (variant,) = augment([np.str_("a big car"), "", doc], pipeline=scripted)
    assert (strings, none) == (["an enormous car"], [])
    assert variant.text == "Ana has an enormous car" and not doc.user_data
    assert variant.ents[0].text == "Ana" and variant.cats == doc.cats


def test_a_bare_string_is_one_item(scripted):
    assert list(augment("a big car", pipeline=scripted)) == [["an enormous car"]]
    assert list(augment("a big car", labels="A", pipeline=scripted)) == [["an enormous car"]]


def test_it_streams(scripted):
    endless = augment(itertools.repeat("a big car"), pipeline=scripted)
    assert list(itertools.islice(endless, 40)) == [["an enormous car"]] * 40


def test_the_function_the_command_and_the_augmenter_agree(tiny_nlp, cli, tmp_path):
    nlp, options = tiny_nlp(preset="fast"), {"n": 2, "min_score": 0, "seed": 3}
    nlp.to_disk(saved := tmp_path / "saved")
    found = list(augment(TEXTS, pipeline=nlp, **options))
    assert list(map(len, found)) == [2, 2, 2]
    assert list(augment(TEXTS[::-1], pipeline=saved, **options)) == found[::-1]
    assert list(augment(TEXTS, pipeline=nlp, **options | {"seed": 4})) != found
    expected = [each for text, variants in zip(TEXTS, found) for each in (text, *variants)]

    flags = ("--n", 2, "--min-score", 0, "--seed", 3, "--pipeline", saved, "--format", "text")
    assert cli("augment", "-", "-", *flags, stdin="\n".join(TEXTS)).stdout.splitlines() == expected

    registered = spacy.registry.augmenters.get("spacy-lexsub.Augmenter.v1")(str(saved), **options)
    examples = [Example(nlp.make_doc(text), nlp.make_doc(text)) for text in TEXTS]
    first, second = ([v.text for e in examples for v in registered(nlp, e)] for _ in range(2))
    assert first == expected != second


@pytest.mark.parametrize(
    ("others", "labels", "comes"),
    [
        (["an enormous fee"], ["B"], False),
        (["an enormous fee"], ["A"], True),
        (["an enormous fee"], [None], True),
        (["an enormous fee"], [float("nan")], True),
        (["Enormous!", "enormous fees", "an enormous sum"], ["B", "C", "A"], False),
        (["Enormous!", "enormous fees", "an enormous sum"], ["B", "A", "A"], True),
        (["an enormous fee"], [{"A": 0.0, "B": 1.0}], False),
    ],
)
def test_no_word_comes_from_other_labels(scripted, others, labels, comes):
    variants, *_ = augment(["the big car", *others], labels=["A", *labels], pipeline=scripted)
    assert variants == ["the enormous car"] * comes


def test_a_word_of_another_label_is_known_in_any_inflection(scripted):
    assert next(augment(["my house", "two homes"], labels=np.arange(2), pipeline=scripted)) == []
    spread = augment(
        ["my house", "two homes", "the homes"], labels="A B C".split(), pipeline=scripted
    )
    assert next(spread) == ["my home"]


def test_the_summary_says_how_many_and_why(scripted, caplog):
    texts = ["a big car", "42", "my house", "two kids", "a home"]
    list(zip(texts, augment(texts, labels=list("AAAAB"), pipeline=scripted)))
    assert caplog.messages[0].splitlines() == [
        "Made 1 of the 5 variants asked for; 4 of 5 texts got none.",
        "  2 fewer: no word has a substitute.",
        "  1 fewer: the substitutes are found mostly under other labels.",
        "  1 fewer: the words that have substitutes must stay.",
    ]


@pytest.mark.parametrize(
    ("text", "word", "new"),
    [
        ("it took three tries", "three", "several"),
        ("a dozen eggs", "dozen", "few"),
        ("ten miles away", "miles", "leagues"),
        ("come on monday", "monday", "time"),
        ("it costs over 200", "over", "about"),
        ("it costs over $200", "over", "about"),
        ("it came last week", "last", "previous"),
        ("it came last  week", "last", "previous"),
        ("take 2\xa0tablets", "tablets", "pills"),
        ("take <b>2</b> tablets", "tablets", "pills"),
        ("it comes soon", "soon", "tomorrow"),
        ("it rarely works", "rarely", "never"),
        ("ask Maria now", "maria", "her"),
        ("make a RAPID payment to me", "rapid", "QUICK"),
        ("we met at the Blue store", "blue", "Azure"),
        ("we are traveling", "traveling", "journeying"),
        ("run `build` now", "build", "make"),
        ("big deal", "big", "=big"),
        ("big deal", "big", "-big"),
    ],
)
def test_facts_and_markup_stay_and_no_formula_comes(monkeypatch, text, word, new):
    nlp = script(monkeypatch, {word: new, "good": "fine"})
    assert list(augment([text, "a good one"], pipeline=nlp)) == [[], ["a fine one"]]


@pytest.mark.parametrize("text", ["Big cars are here", "MY CAR IS BIG", "Council Sells Big Cars"])
def test_a_capital_that_marks_no_name_protects_nothing(monkeypatch, text):
    ((variant,),) = augment(text, pipeline=script(monkeypatch, {"big": "Large"}))
    assert variant.lower() == text.lower().replace("big", "large")


@pytest.mark.parametrize("gap", [" ", "  ", "\xa0", "\n"])
def test_two_new_words_do_not_meet_or_become_one(monkeypatch, gap):
    nlp = script(monkeypatch, {"big": "large", "house": "home", "huge": "large"})
    monkeypatch.setattr("spacy_lexsub.augmentation.augmenter.still_fine", lambda *given: given[1])
    texts = [f"big{gap}house", "big cats and huge dogs"]
    meeting, merging = augment(texts, n=9, rate=1, pipeline=nlp)
    assert set(meeting) == {f"large{gap}house", f"big{gap}home"}
    assert set(merging) == {"large cats and huge dogs", "big cats and large dogs"}


def test_a_word_is_scored_again_beside_the_other_new_words(nlp):
    doc = nlp.make_doc("We need to make a big decision. It is a big house.")
    drawing = Drawing(doc, 1, None)

    def kept(first, floor):
        words = {6: first, 3: "reach", 11: "large"}
        swaps = [Swap(i, i + 1, Substitute(word, 1, word)) for i, word in words.items()]
        return [swap.new.text for swap in still_fine(nlp, swaps, drawing, floor)]

    def score(noun):
        changed = nlp.make_doc(f"We need to make a big {noun}.")
        return nlp.get_pipe("lexsub").rank(changed[3], ["reach"])[0].score

    assert score("conclusion") > score("choice")
    floor = (score("conclusion") + score("choice")) / 2
    assert kept("conclusion", floor) == ["conclusion", "reach", "large"]
    assert kept("choice", floor) == ["choice", "large"]


@pytest.mark.parametrize(
    ("items", "options", "message"),
    [
        (["a", None], {}, "Item 1 is of type NoneType"),
        (b"bytes", {}, "strings or Docs"),
        (["a", "b"], {"labels": ["A"]}, "2 items and 1 labels"),
        (["a", "b"], {"labels": "AB"}, "one label an item"),
        (["a"], {"n": 0}, "n is 0"),
        (["a"], {"protect": "card"}, "protect is 'card'"),
        (["a"], {"pipeline": spacy.blank("en")}, "no lexsub"),
        (["a", "\ud800"], {}, "Item 1: .* surrogate"),
    ],
)
def test_bad_input(scripted, items, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        list(augment(items, **{"pipeline": scripted} | options))
