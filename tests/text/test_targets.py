import gc
import weakref

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy_transformers.span_getters import get_strided_spans

from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.lexicon.case import recase
from spacy_lexsub.text import markup
from spacy_lexsub.text.sentences import Sentences
from spacy_lexsub.text.targets import is_content, is_word, select_targets, target_at
from spacy_lexsub.text.words import hyphenated

NLP, ENGLISH = spacy.blank("en"), lexicon_for("en")


def served(doc):
    return [each.text for each in select_targets(doc, "content", ENGLISH)]


@pytest.mark.parametrize("word", ["e-mail", "well-known", "part-time", "mother-in-law"])
def test_a_hyphenated_word_is_one_target(reader, target_of, word):
    doc = reader(f"They liked the {word} jokes.")
    assert served(doc) == ["liked", word, "jokes"]
    assert target_of(doc, word).replaceable
    assert not target_of(doc, word[word.rindex("-") + 1 :] + " ").replaceable
    assert target_at(doc, 15 + len(word) - 1, ENGLISH).text == word


@pytest.mark.parametrize(
    ("word", "pos", "entity", "is_served"),
    [
        ("fog", "PROPN", "O", True),
        ("became", "AUX", "O", True),
        ("Fog", "PROPN", "O", False),
        ("fog", "PROPN", "B-ORG", False),
        ("bob", "PROPN", "O", False),
        ("walzem", "PROPN", "O", False),
        ("was", "AUX", "O", False),
        ("might", "AUX", "O", False),
    ],
)
def test_an_everyday_word_is_served_despite_its_tag(target_of, word, pos, entity, is_served):
    doc = Doc(NLP.vocab, ["the", word], pos=["DET", pos], ents=["O", entity])
    assert served(doc) == [word] * is_served
    assert target_of(doc, word).pos == (None if is_served else pos)


def test_dashes_and_numbers_make_no_hyphenated_word():
    assert served(NLP("cheap - small--dark, twenty-five 10-year")) == ["cheap", "small", "dark"]


def test_a_hyphenated_word_is_stored_as_a_span(tiny_nlp):
    doc = tiny_nlp()("a well-known dog")
    assert doc[1:4]._.substitutes and not any(each._.substitutes for each in doc[1:4])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Council Approves Huge Budget", "Council Approves Huge Budget"),
        ("Mayor Quits", "Mayor Quits"),
        ("## Storm Damages Homes in London\nIt is over.", "Storm Damages Homes"),
        ("<h1>Maria Wins a Huge Prize</h1>", "Wins Huge Prize"),
    ],
)
def test_headlines_are_served(reader, target_of, text, words):
    doc = reader(text)
    assert [markup.prose_text(t) for t in select_targets(doc, "content", ENGLISH)][
        : len(words.split())
    ] == words.split()
    targets = [target_of(doc, word) for word in words.split()]
    assert {(t.case, t.pos, t.replaceable) for t in targets} == {("headline", None, True)}


@pytest.mark.parametrize("text", ["She joined General Motors", "Meet General Motors."])
def test_a_name_makes_no_headline(reader, text):
    assert not {"General", "Motors"} & set(served(reader(text)))


def test_headline_case():
    found = [recase(t, "headline") for t in ("steps down", "point of view", "well-known iPhone")]
    assert found == ["Steps Down", "Point of View", "Well-Known iPhone"]


@pytest.mark.parametrize(
    "text",
    ["Maria bought it.", "Bill never pays.", "Rose's car broke.", "Mark Twain wrote.", "Ana ran."],
)
def test_a_name_that_opens_a_sentence_gets_nothing(reader, target_of, text):
    doc = reader(text)
    assert doc[0].text not in served(doc) and not target_of(doc, doc[0].text).replaceable


@pytest.mark.parametrize("text", ["Mark the date.", "Hope you like it.", "Storms came."])
def test_a_word_that_opens_a_sentence_is_served(text):
    assert served(NLP(text))[0] == text.split()[0]


@pytest.mark.parametrize(
    ("text", "at", "expected"),
    [
        ("They called off the match.", "lled", "called off"),
        ("They called off the match.", "ff", "called off"),
        ("They called the match off.", "called", "called"),
        ("I put up with it.", "put", "put up with"),
        ("We walked up the hill.", "walked", "walked"),
        ("It was given in the evening.", "given", "given"),
        ("They waited for us.", "waited", "waited"),
        ("A well-known fact", "-", "well-known"),
        ("A big house.", " house", None),
        ("A big house.", ".", None),
        ("It costs 42", "42", None),
    ],
)
def test_target_at(reader, text, at, expected):
    span = target_at(reader(text), text.index(at), ENGLISH)
    assert (span and span.text) == expected


def test_offsets_at_and_past_the_ends():
    doc = NLP("big")
    assert target_at(doc, 3, ENGLISH) is None and target_at(NLP(""), 0, ENGLISH) is None
    for offset in (-1, 4):
        with pytest.raises(ValueError, match="from 0 to 3"):
            target_at(doc, offset, ENGLISH)
    for offset in (1.0, "1", True, None):
        with pytest.raises(TypeError, match="whole number"):
            target_at(doc, offset, ENGLISH)


def test_a_doc_is_read_once_and_is_neither_changed_nor_kept(monkeypatch, target_of):
    calls = []
    monkeypatch.setattr(markup, "marked", lambda text: calls.append(text) or text)
    doc = NLP("The dog ran. The big house is old.")
    stored = doc.to_bytes()
    assert "dog" in target_of(doc, "big").before
    assert doc.to_bytes() == stored
    doc[4].is_sent_start, doc[5].pos_ = True, "ADJ"
    target = target_of(doc, "big")
    assert (target.before, target.pos, len(calls)) == (("the",), "ADJ", 1)
    alive = weakref.ref(doc)
    del doc
    gc.collect()
    assert alive() is None


def test_a_doc_that_is_filled_from_bytes_is_read_again():
    doc = NLP("")
    assert served(doc) == []
    assert served(doc.from_bytes(NLP("A big house.").to_bytes())) == ["big", "house"]


@pytest.mark.parametrize("length", [97, 128, 160, 161, 300])
def test_windows_are_those_of_the_strided_span_getter(length):
    doc = NLP("a " * length)
    strides = get_strided_spans([doc], 96, 64)[0]
    for i in range(length):
        window = strides[min(max(i - 16, 0) // 64, len(strides) - 1)]
        assert Sentences(doc).context(doc[i : i + 1]) == (window.start, window.end)


def test_sentences_that_a_long_doc_gains_between_questions_are_used():
    doc = NLP("It is big. " * 1500)
    word = doc[3002:3003]
    assert Sentences(doc).context(word) == Sentences(doc).context(word) == (2944, 3040)
    spacy.pipeline.Sentencizer()(doc)
    assert Sentences(doc).context(word) == (3000, 3004)


@given(st.lists(st.sampled_from("big |the |Old |-|<b>|two |.|(|'s|e|_| ".split("|")), max_size=12))
def test_the_shortcut_for_plain_words_picks_what_the_full_checks_do(parts):
    doc = NLP("".join(parts))
    words = dict.fromkeys(hyphenated(token) or token for token in doc)
    expected = [word for word in words if is_word(word) and is_content(word, ENGLISH)]
    assert select_targets(doc, "content", ENGLISH) == expected


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("The agency expects to invest about $500 million.", "about", True),
        ("He added that around 1,100 cartoons were sent.", "around", True),
        ("Nearly half of them left.", "Nearly", True),
        ("She could hardly speak.", "hardly", True),
        ("It was his first novel.", "first", True),
        ("We talked about the plan.", "about", False),
        ("It is a story about two men.", "about", False),
        ("It was his third novel.", "third", False),
        ("She could never speak.", "never", False),
        ("Call me at 4 PM today.", "PM", False),
    ],
)
def test_with_a_tagger_small_words_are_served_where_they_have_synonyms(
    tagger, target_of, text, word, expected
):
    doc = tagger(text)
    assert (word in served(doc)) == expected
    assert not expected or target_of(doc, word).pos in ("ADJ", "ADV")
