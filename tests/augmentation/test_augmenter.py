import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Corpus, Example

from spacy_lexsub import Substitute
from spacy_lexsub.augmentation.augmenter import Augmenter
from tests.helpers import ROOT, python

NLP = spacy.blank("en")


def augmenter(pipeline, **settings):
    return Augmenter(
        pipeline, **{"n": 5, "rate": 1.0, "min_score": 0.2, "protect": [], "seed": 0} | settings
    )


def variants(augment, doc):
    original, *others = augment(NLP, Example(NLP.make_doc(doc.text), doc))
    assert original.reference is doc
    return others


def stored(text, **lists):
    doc = NLP(text)
    for token in doc:
        if token.text in lists:
            token._.substitutes = [
                Substitute(word, score, word) for word, score in lists[token.text].items()
            ]
    return doc


def test_missing_labels_stay_missing(nlp):
    example = Example.from_dict(
        NLP("Ana likes big cities"), {"entities": ["U-PER", "O", None, None]}
    )
    found = variants(augmenter(nlp, min_score=0.45), example.reference)
    assert len(found) == 5
    for each in found:
        assert each.reference[0].text == "Ana"
        assert [t.ent_iob_ for t in each.reference] == ["B", "O"] + [""] * (len(each.reference) - 2)


def test_no_name_slips_in_and_no_negation_changes(nlp):
    found = variants(augmenter(nlp, n=30, min_score=0), NLP("They left the city."))
    assert len(found) > 1 and all(each.text[1:].islower() for each in found)
    doc = stored(
        "never often",
        never={"always": 1},
        often={"never": 1, "not much": 1, "London": 1, "much": 0.5},
    )
    assert [each.text for each in variants(augmenter(None), doc)] == ["never much"]


def test_entities_spans_and_protected_words_are_left_alone():
    words = ["red", "green", "blue", "dogs", "ice", "cream", "old", "free"]
    doc = stored(
        "red green blue dogs ice cream an old free", **{word: {"new": 1} for word in words}
    )
    doc.ents = [Span(doc, 0, 1, "X"), Span(doc, 6, 7, "X")]
    doc.spans["sc"] = [Span(doc, 1, 3, "Y")]
    (variant,) = variants(augmenter(None, protect=["Dog", "ice cream"]), doc)
    assert variant.text == "red green blue dogs ice cream an old new"


def test_draws_follow_the_scores_above_the_floor():
    doc = stored("big", big={"large": 0.25, "huge": 0.21, "fat": 0.19})
    augment = augmenter(None, n=1)
    drawn = [variants(augment, doc)[0].text for _ in range(200)]
    assert set(drawn) == {"large", "huge"} and 130 < drawn.count("large") < 170


def test_the_rate_and_no_duplicates():
    doc = stored("big " * 20, big={"large": 1})
    found = variants(augmenter(None, rate=0.25), doc)
    assert len({each.text for each in found}) == 5
    assert all(each.text.count("large") == 5 for each in found)


def test_gold_tokens_are_kept_and_the_encoder_runs_once(tiny_nlp, count_rows):
    pipeline = tiny_nlp()
    doc = Doc(NLP.vocab, ["New York's", "big", "old", "house"], tags=list("ABBC"))
    augment, rows = augmenter(pipeline, min_score=0, n=2, rate=0.01), count_rows(pipeline)
    first, cost = variants(augment, doc), rows[0]
    second = variants(augment, doc.copy())
    assert rows[0] == cost > 0 and doc.user_data == {}
    assert {each.text for each in first} != {each.text for each in second}
    for each in first + second:
        assert each.reference[0].text == "New York's" and [t.tag_ for t in each.reference] == list(
            "ABBC"
        )


def test_bad_settings():
    with pytest.raises(ValueError, match="rate is 15"):
        augmenter(None, rate=15)
    with pytest.raises(ValueError, match="no stored substitutes"):
        variants(augmenter(None), NLP("a big house"))


@pytest.fixture
def corpus(tmp_path):
    docs = [NLP(f"{name} bought a big house") for name in ("Ana", "Ben", "Eve")]
    for doc in docs:
        doc.ents = [Span(doc, 0, 1, "PER")]
    DocBin(docs=docs).to_disk(tmp_path / "train.spacy")
    return tmp_path / "train.spacy"


def test_the_command(cli, corpus, tiny_model):
    def run(name, seed):
        cli(
            "augment",
            corpus,
            corpus.parent / name,
            "--n",
            2,
            "--seed",
            seed,
            "--model",
            tiny_model(),
            "--min-score",
            0,
        )
        return list(DocBin().from_disk(corpus.parent / name).get_docs(NLP.vocab))

    docs = run("a.spacy", 0)
    assert len({doc.text for doc in docs}) == 9
    assert [doc.ents[0].text for doc in docs] == ["Ana"] * 3 + ["Ben"] * 3 + ["Eve"] * 3
    assert (
        [d.text for d in run("b.spacy", 0)]
        == [d.text for d in docs]
        != [d.text for d in run("c.spacy", 1)]
    )
    assert "the input" in cli("augment", corpus, corpus, code=1).output


def test_spacy_train_sees_new_variants_in_each_epoch(corpus, tmp_path):
    (tmp_path / "spy.py").write_text("""
from spacy_lexsub.augmentation.augmenter import Augmenter
call = Augmenter.__call__
def spy(self, nlp, example):
    for each in call(self, nlp, example):
        print("SEEN", each.text)
        yield each
Augmenter.__call__ = spy
""")
    output = python(
        *("-m", "spacy", "train", ROOT / "configs/augment-ner.cfg", "--code", tmp_path / "spy.py"),
        *(
            "--paths.train",
            corpus,
            "--paths.dev",
            corpus,
            "--output",
            tmp_path / "out",
            "--training.max_steps",
            4,
            "--training.max_epochs=-1",
            *("--corpora.train.augmenter.rate", 0.3, "--corpora.train.augmenter.min_score", 0.1),
        ),
    )
    assert len({line for line in output.splitlines() if line.startswith("SEEN Ana")}) > 3
    assert spacy.load(tmp_path / "out/model-last").pipe_names == ["ner"]


@pytest.mark.parametrize("asked", [False, True])
def test_targets_that_partly_overlap(asked):
    doc = NLP("we put up with it")
    doc[1:3]._.substitutes = [Substitute("went along", 1, "go along")]
    doc[2:4]._.substitutes = [Substitute("down", 1, "down")]
    if asked:
        doc.spans["lexsub"] = [doc[1:3], doc[2:4]]
    found = {each.text: each.reference for each in variants(augmenter(None), doc)}
    assert set(found) == {"we went along with it", "we put down it"}
    if asked:
        assert [span.text for span in found["we put down it"].spans["lexsub"]] == ["down"]
        assert len(doc.spans["lexsub"]) == 2


@pytest.mark.parametrize("cutting", [{"gold_preproc": True}, {"max_length": 6}])
def test_stored_substitutes_survive_the_cut_into_sentences(tmp_path, cutting):
    doc = stored("A big dog. It ran. An old cat.", big={"large": 1}, cat={"kitten": 1})
    for token in doc:
        token.is_sent_start = token.i in (0, 4, 7)
    path = tmp_path / "train.spacy"
    DocBin(docs=[doc], store_user_data=True).to_disk(path)
    augment = {"@augmenters": "spacy-lexsub.Augmenter.v1", "pipeline": None}
    nlp = spacy.blank("en")
    nlp.config["corpora"]["train"] |= {"path": "${paths.train}", "augmenter": augment, **cutting}
    nlp.config["paths"] |= {"train": str(path), "dev": str(path)}
    (corpus,) = spacy.util.resolve_dot_names(nlp.config.interpolate(), ["corpora.train"])
    assert [each.text.strip() for each in corpus(nlp)] == [
        *("A big dog.", "A large dog.", "It ran.", "An old cat.", "An old kitten.")
    ]
    with pytest.raises(ValueError, match="gold_preproc and max_length"):
        list(Corpus(path, augmenter=augmenter(None), **cutting)(NLP))


def test_training_takes_the_labels_from_the_configs_corpus(tmp_path):
    docs = [stored("a big fee", big={"huge": 1, "large": 0.5}), stored("the huge", huge={"x": 0})]
    docs[0].cats, docs[1].cats = {"A": 1, "B": 0}, {"A": 0, "B": 1}
    DocBin(docs=docs, store_user_data=True).to_disk(path := tmp_path / "train.spacy")
    augment = {"@augmenters": "spacy-lexsub.Augmenter.v1", "pipeline": None, "n": 2}
    nlp = spacy.blank("en")
    nlp.config["corpora"]["train"] |= {"augmenter": augment}
    nlp.config["paths"] |= {"train": str(path), "dev": str(path)}
    (corpus,) = spacy.util.resolve_dot_names(nlp.config.interpolate(), ["corpora.train"])
    assert [each.text for each in corpus(nlp)] == ["a big fee", "a large fee", "the huge"]


@pytest.mark.parametrize("place", ["first", "last"])
def test_a_pipeline_that_merges_tokens(tiny_nlp, place):
    pipeline = tiny_nlp()
    pipeline.add_pipe("merge_entities", **{place: True})
    doc = NLP("General Motors bought it")
    doc.ents = [Span(doc, 0, 2, "ORG")]
    found = variants(augmenter(pipeline, min_score=0), doc)
    assert len(found) > 1
    for each in found:
        assert [t.text for t in each.reference[:2]] == ["General", "Motors"]
        assert "bought it" not in each.text


@pytest.mark.parametrize(
    ("text", "word", "substitute", "changes"),
    [
        ("a black woman", "black", "dark", False),
        ("a black car", "black", "dark", True),
        ("a dark woman", "dark", "black", False),
        ("she is deaf", "deaf", "unhearing", False),
        ("a gay teacher", "gay", "cheerful", False),
        ("the muslims prayed", "muslims", "believers", False),
        ("two women spoke", "women", "ladies", False),
    ],
)
def test_words_for_groups_of_people_neither_go_nor_come(text, word, substitute, changes):
    assert len(variants(augmenter(None), stored(text, **{word: {substitute: 1}}))) == changes
