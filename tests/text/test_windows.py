import pytest
import spacy
from hypothesis import example, given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_lexsub.pipelines import lexsub_of, suggester_of
from spacy_lexsub.text.markup import prose_text
from spacy_lexsub.text.targets import as_span
from tests import tiny
from tests.helpers import assert_same

FRAGMENTS = [
    "big",
    "House",
    " ",
    " ",
    "\n",
    "\u200b",
    "\u00ad",
    "e\u0301",
    "cannot",
    "[MASK]",
    "<s>",
    "’",
    "İ",
    "好",
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=5), max_size=15).map("".join)


def seen_by_encoder(nlp, target):
    found = next(suggester_of(nlp).targets([as_span(target)]))
    return suggester_of(nlp).shim.encoder.pieces._backend.decode(found.window.ids)


@pytest.fixture(scope="module", params=["bert", "roberta", "xlm-roberta"])
def any_tokenizer(tiny_nlp, request):
    return tiny_nlp(request.param, targets="all")


@given(text=TEXTS)
@example(text="big House")
@example(text="big  House   dog")
def test_any_text_is_unchanged_and_each_target_has_its_own_pieces(any_tokenizer, text):
    doc, suggester = any_tokenizer(text), suggester_of(any_tokenizer)
    assert doc.text == text
    assert [t.text for t in doc] == [t.text for t in any_tokenizer.make_doc(text)]
    assert not text.startswith("big ") or doc[0]._.substitutes
    for token in doc:
        if token._.substitutes:
            target, pieces = (
                next(suggester.targets([as_span(token)])),
                suggester.shim.encoder.pieces,
            )
            found, own = (
                "".join(map(pieces._backend.id_to_token, ids)).replace("##", "").lstrip("Ġ▁")
                for ids in (
                    target.window.ids[target.start : target.end],
                    pieces.of_word(prose_text(token)),
                )
            )
            assert found == own


def test_the_context_is_the_sentence_when_that_is_known(tiny_nlp):
    nlp = tiny_nlp()
    text = "The dog ran. The big house is old. They left."
    assert "dog" in seen_by_encoder(nlp, nlp.make_doc(text)[5])
    nlp.add_pipe("sentencizer", first=True)
    doc = nlp(text)
    assert seen_by_encoder(nlp, doc[5]) == "the big house is old ."
    assert seen_by_encoder(nlp, doc[2:6]) == "the dog ran . the big house is old ."
    assert_same(doc[5]._.substitutes, nlp("The big house is old.")[1]._.substitutes)


@pytest.mark.parametrize("sentences", [True, False])
@pytest.mark.parametrize("filler", ["word ", "qwertyuiop "])
def test_every_token_of_a_long_doc_has_context_on_both_sides(tiny_nlp, sentences, filler):
    nlp = tiny_nlp(targets="none")
    if sentences:
        nlp.add_pipe("sentencizer", first=True)
    doc, suggester = nlp(filler * 400), suggester_of(nlp)
    targets = list(suggester.targets([as_span(token) for token in doc]))
    assert len(targets) == 400
    own = suggester.shim.encoder.pieces.of_word(filler.strip())
    assert all(t.window.ids[t.start : t.end] == own and len(t.window.ids) <= 120 for t in targets)
    assert all(t.start > 15 and len(t.window.ids) - t.end > 15 for t in targets[16:-16])


def test_a_piece_shared_with_a_neighbour_is_split_for_ranking(tiny_nlp):
    nlp = tiny_nlp()
    doc = nlp.make_doc("they cannot run")
    assert seen_by_encoder(nlp, doc[1]) == "they can not run"
    assert lexsub_of(nlp).suggest(doc[1]) == []


def test_the_targets_that_each_setting_picks(tiny_nlp):
    def picked(nlp, doc):
        return [token.text for token in nlp(doc) if token._.substitutes]

    text = "Big Ana can't keep two 3rd dogs. Old ones left!"
    assert picked(tiny_nlp(), text) == ["Big", "keep", "dogs", "Old", "ones", "left"]
    assert picked(tiny_nlp(targets="all"), "the big, big 42") == ["the", "big", "big"]
    assert picked(tiny_nlp(targets="none"), text) == []
    nlp = tiny_nlp()
    assert picked(
        nlp, Doc(nlp.vocab, ["rose", "can", "like", "not"], pos=["PROPN", "NOUN", "ADP", "ADV"])
    ) == ["can"]


def test_span_targets(tiny_nlp):
    nlp = tiny_nlp(targets="spans")
    doc = nlp.make_doc("they put up with the noise")
    doc.spans["lexsub"] = [doc[1:4], doc[5:6], doc[2:2]]
    nlp(doc)
    assert len(doc[1:4]._.substitutes) == 10
    assert_same(doc[1:4]._.substitutes, lexsub_of(nlp).suggest(doc[1:4]))
    assert doc[5:6]._.substitutes == doc[5]._.substitutes != []
    assert doc[1]._.substitutes == doc[0:2]._.substitutes == []


def test_a_registered_function_picks_targets(tiny_nlp):
    spacy.registry.misc("tests.ends.v1")(lambda: lambda doc: [doc[0], doc[-2:]])
    doc = tiny_nlp(targets={"@misc": "tests.ends.v1"})("the big old house")
    assert doc[0]._.substitutes and doc[2:]._.substitutes and not doc[1]._.substitutes


def other_language(language, model, text, **config):
    nlp = spacy.blank(language)
    nlp.add_pipe("lexsub", config={"model": model, "top_k": 200, **config})
    return nlp(text)


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_german_and_spanish_keep_accents_and_capitals(tmp_path, preset):
    words = ["Das", "Haus", "Gebäude", "schön", "groß", "Él", "rápido", "pequeño", "дом"]
    model = tiny.build(tmp_path, tokenizer=tiny.wordpiece(cased=True, extra=words))
    german = other_language("de", model, "Das Haus ist klein", preset=preset)
    noun, adjective = ({each.text for each in german[i]._.substitutes} for i in (1, 3))
    assert "Gebäude" in noun and {"schön", "groß"} <= adjective
    assert not {"gebäude", "Gebäude", "дом"} & adjective
    # No English rule applies: these would be one lemma, and a form of the target.
    spanish = other_language("es", model, "un run rápido", preset=preset)
    assert {"pequeño", "ran", "runs"} <= {each.text for each in spanish[1]._.substitutes}


@pytest.mark.parametrize("family", ["bert", "xlm-roberta"])
def test_chinese_gains_no_spaces(tmp_path, family):
    from spacy_lexsub import replace

    words = [*"房子很大小好", "房子", "很大"]
    tokenizer = tiny.wordpiece(extra=words[:6]) if family == "bert" else tiny.sentencepiece(words)
    doc = other_language("zh", tiny.build(tmp_path, family, tokenizer), "房子很大", targets="all")
    found = {each.text for each in doc[3]._.substitutes}
    assert "小" in found and found <= set(words)
    assert replace(doc, {doc[3]: "小"}).text == "房子很小"
