"""Kinds of input that break tools like this one, on the real bert-base-uncased."""

import dataclasses

import pytest
import spacy

from spacy_lexsub import replace
from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.pipelines import lexsub_of, suggester_of
from spacy_lexsub.types import UNSURE_BELOW
from tests.helpers import WINE, assert_same, assert_same_docs, offered, token


@pytest.fixture(scope="module", params=["paper", "fast", "default"])
def any_preset(real_nlp, request):
    cheap = {"n_candidates": 20, "neighbours": 1} if request.param == "paper" else {}
    return real_nlp(preset=request.param, method=cheap)


def ask(nlp, text, word, top_k=None):
    return [
        each.text for each in lexsub_of(nlp).suggest(token(nlp.make_doc(text), word), top_k=top_k)
    ]


def test_the_papers_example(nlp):
    assert {"potent", "powerful"} <= set(offered(nlp(WINE), "strong")[:3])


def test_only_whole_words(any_preset):
    doc = any_preset("The anaesthetist recalibrated it.")
    words = offered(doc, "anaesthetist") + offered(doc, "recalibrated")
    assert len(words) == 20
    assert all(
        word.isascii() and word.replace(" ", "").replace("-", "").isalpha() for word in words
    )
    assert all(
        lexicon_for("en").readings(word) or lexicon_for("en").is_word(word) for word in words
    )


def test_nothing_fits(real_nlp):
    assert [each._.substitutes for each in real_nlp(min_score=2)("A big house")] == [[], [], []]


def test_case(any_preset):
    doc = any_preset("Huge gains, HUGE risks.")
    assert "Big" in offered(doc, "Huge") and "BIG" in offered(doc, "HUGE")


def test_unknown_characters(any_preset):
    doc = any_preset("The old sign reads 𓀀 𓀁.")
    assert offered(doc, "old") and offered(doc, "sign")
    assert not doc[4]._.substitutes and not doc[5]._.substitutes


def test_special_tokens_are_text(any_preset):
    text = "Type [MASK] or [SEP] in the large box."
    assert "big" in ask(any_preset, text, "large")[:3]
    pieces = lexsub_of(any_preset)._suggester.shim.encoder.pieces
    assert not {pieces.mask_id, *pieces.suffix} & set(pieces.split(text)[0])


@pytest.mark.parametrize("targets", ["content", "all"])
def test_contractions(real_nlp, targets):
    doc = real_nlp(targets=targets)("I can’t buy it, won't sell it and cannot keep it.")
    assert not any(offered(doc, word) for word in ("ca", "wo", "n’t", "n't", "not"))
    assert "purchase" in offered(doc, "buy") and "trade" in offered(doc, "sell")
    assert "retain" in offered(doc, "keep")


def test_invisible_characters_shift_nothing(any_preset):
    doc = any_preset("👩‍💻 \u200b wrote a fi\u00adne re\u0301sume\u0301 report")
    assert {"document", "account", "review"} & set(offered(doc, "report"))
    assert "fine" not in offered(doc, "fi\u00adne") and "resume" not in offered(
        doc, "re\u0301sume\u0301"
    )


@pytest.mark.parametrize(
    "start", ["word " * 700, "https://example.com/" + "a1/b-" * 600 + " "], ids=["words", "url"]
)
def test_long_input(any_preset, start):
    assert {"large", "huge"} & set(ask(any_preset, start + "a big house", "big"))


@pytest.mark.parametrize("text", ["", " \n\t", "...", "42"])
def test_nothing_to_do(any_preset, text):
    doc = any_preset(text)
    assert doc.text == text and not any(each._.substitutes for each in doc)


def test_the_batch_does_not_matter(any_preset):
    text, long = "She bought a large house.", "It is of the, " * 99 + "a very old dog"
    alone = any_preset(text)
    assert_same_docs(alone, next(any_preset.pipe([text, long])))
    assert_same_docs(alone, list(any_preset.pipe([long, text]))[1])


def test_a_word_scores_the_same_however_it_is_asked_about(any_preset):
    lexsub = lexsub_of(any_preset)
    for text, word in [
        ("The colourful Children were happier.", "happier"),
        ("Buys an old car", "Buys"),
    ]:
        target = token(any_preset(text), word)
        stored = target._.substitutes
        assert_same(stored[:3], lexsub.suggest(target, top_k=3))
        assert_same(stored, lexsub.rank(target, [each.text for each in reversed(stored)]))
        assert_same(
            stored[4:5],
            [s for s in lexsub.rank(target, ["zebra", stored[4].text]) if s.lemma != "zebra"],
        )
        longer = {each.text: each for each in lexsub.suggest(target, top_k=60)}
        assert_same(stored[:5], [longer[each.text] for each in stored[:5]])
        assert [row["text"] for row in lexsub.explain(target)][:10] == [
            each.text for each in stored
        ]


def test_phrases_are_scored_whole(any_preset):
    target = any_preset.make_doc("I tolerate noise.")[1]
    ranked = lexsub_of(any_preset).rank(target, ["put down", "put up with", "endure", "put"])
    assert ranked[0].text in ("endure", "put up with")
    assert len({round(each.score, 4) for each in ranked}) == 4


def test_a_long_word_costs_only_its_pieces(any_preset, count_rows):
    any_preset("A house")
    rows = count_rows(any_preset)
    ask(any_preset, "Flu is rare.", "Flu")
    short = rows[0]
    assert ask(any_preset, "Pseudohypoparathyroidism is rare.", "Pseudohypoparathyroidism")
    assert rows[0] - short < 2 * short


def test_the_wrong_language():
    with pytest.raises(ValueError, match="Set model.name"):
        spacy.blank("de").add_pipe("lexsub")


@pytest.mark.parametrize(
    ("text", "word", "opposites"),
    [
        ("The service was excellent and prices rose.", "excellent", "terrible poor bad awful"),
        ("The service was excellent and prices rose.", "rose", "fell dropped declined"),
        ("I hate cold weather.", "hate", "love like"),
        ("She walked slowly home.", "slowly", "quickly rapidly fast"),
        ("It was a huge success.", "success", "failure"),
        ("It took just under three hours.", "under", "over above"),
    ],
)
def test_no_antonyms(nlp, text, word, opposites):
    words = ask(nlp, text, word, 5)
    assert len(words) == 5 and not set(words) & set(opposites.split())


@pytest.mark.parametrize(
    ("text", "word", "wanted", "unwanted"),
    [
        ("She buys gifts; he has taken two.", "buys", "purchases", "buy bought purchase"),
        ("She buys gifts; he has taken two.", "gifts", "presents", "gift present"),
        ("She buys gifts; he has taken two.", "taken", "stolen", "took stole take"),
        ("They have selected a leader.", "selected", "chosen", "chose"),
        ("They selected a leader.", "selected", "chose", "chosen"),
        ("The kids are playing.", "kids", "children", "child childs"),
        ("We need a larger room.", "larger", "bigger", "big large largest"),
        ("They were happier then.", "happier", "more cheerful", "cheerful"),
        ("It is a large room.", "large", "big", "bigger biggest"),
        ("The war is starting again.", "starting", "beginning", "begin"),
    ],
)
def test_inflection(nlp, text, word, wanted, unwanted):
    words = ask(nlp, text, word)
    assert wanted in words and not set(words) & set(unwanted.split())


def test_rank_inflects_lemmas(nlp):
    ranked = lexsub_of(nlp).rank(
        nlp.make_doc("He endured it.")[1], ["put up with", "bear", "blorf"], inflect=True
    )
    assert {s.lemma: s.text for s in ranked} == {
        "put up with": "put up with",
        "bear": "bore",
        "blorf": "blorfed",
    }


def test_the_article_does_not_bias_the_list(nlp):
    doc = nlp("It was an enormous mistake.")
    assert "huge" in offered(doc, "enormous")[:3]
    # The chance that the target is part of a term is judged on the text as it is written.
    targets = suggester_of(nlp).targets([doc[3:4], nlp.make_doc("It was a enormous mistake.")[3:4]])
    found = suggester_of(nlp).load().suggest([dataclasses.replace(t, bound=0) for t in targets])
    assert_same(found[0].substitutes, found[1].substitutes)
    assert replace(doc, {doc[3]: "huge"}).text == "It was a huge mistake."


def test_particle_verbs(nlp):
    doc = nlp("She gave up after an hour.")
    found = [each.text for each in lexsub_of(nlp).suggest(doc[1:3])]
    assert "quit" in found and "gave" not in found
    assert "donated" not in offered(doc, "gave") + ask(nlp, "She gave it up.", "gave")
    assert "donated" in ask(nlp, "She gave money to charity.", "gave")


def test_offensive_words_need_opting_in(nlp, real_nlp):
    text, rude = "They love cats and screw up often.", {"fuck", "fuck up", "pussies", "pussy"}
    found = {}
    for name, pipeline in {"default": nlp, "allowed": real_nlp(allow_offensive=True)}.items():
        doc = pipeline.make_doc(text)
        lists = (
            lexsub_of(pipeline).suggest(target, top_k=60) for target in (doc[2], doc[4], doc[4:6])
        )
        found[name] = {each.text for substitutes in lists for each in substitutes} & rude
    assert found["allowed"] and not found["default"]


def test_spelling(nlp, real_nlp):
    plain, british = "They painted it a darker hue.", "My neighbour painted it a darker hue."
    assert {"color", "colour"} & set(ask(nlp, plain, "hue")) == {"color"}
    assert {"color", "colour"} & set(ask(nlp, british, "hue")) == {"colour"}
    assert "colour" in ask(real_nlp(spelling="british"), plain, "hue")
    assert "color" in ask(real_nlp(spelling="american"), british, "hue")
    others = ask(real_nlp(spelling="american"), "The sky was grey.", "grey", 30)
    assert others and not {"gray", "grey"} & set(others)


def test_exclude_covers_every_inflection(nlp, real_nlp):
    before = ask(nlp, "She buys gifts.", "buys")
    after = ask(real_nlp(exclude=["Purchased"]), "She buys gifts.", "buys")
    assert "purchases" in before and "purchases" not in after and len(after) == 10


def test_words_with_no_synonym_score_under_those_with_one(nlp):
    doc = nlp("They quickly measured the oxygen. An enormous mistake hurt her elbow at tennis.")
    easy, hard = (
        [token(doc, word)._.substitutes[0].score for word in words.split()]
        for words in ("quickly enormous mistake", "oxygen elbow tennis")
    )
    assert 1 > min(easy) > UNSURE_BELOW > max(hard) > 0


def test_a_plural_without_an_ending_agrees_too(nlp):
    plural, singular = nlp("The happiest people are kind."), nlp("That person is kind.")
    assert {"folks", "folk", "person"}.intersection(offered(plural, "people")) == {"folks"}
    assert "people" not in offered(singular, "person")


def test_a_plural_that_is_a_lemma_too_stays_plural(nlp):
    found = offered(nlp("His fingertips bore things that might have been claws."), "things")
    assert "objects" in found and "stuff" not in found


def test_a_taggers_tags_are_used(real_nlp, tagger):
    doc = real_nlp(tagger)("Maria saw the old saw in London.")
    assert not offered(doc, "Maria") and not offered(doc, "London")
    verbs = doc[1]._.substitutes[:3]
    assert verbs and all(each.text != each.lemma or each.text in ("read", "put") for each in verbs)
    assert doc[4]._.substitutes and all(each.text == each.lemma for each in doc[4]._.substitutes)
