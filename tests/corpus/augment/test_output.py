import pytest
import spacy
from spacy.tokens import DocBin, Span

from spacy_lexsub import Substitute, replace

NLP = spacy.blank("en")


def write(path, docs):
    DocBin(docs=docs, store_user_data=True).to_disk(path)


def read(path):
    return list(DocBin().from_disk(path).get_docs(NLP.vocab))


def gold(name="Ana"):
    doc = NLP(f"{name} has a big house")
    doc.ents = [Span(doc, 0, 1, "PER")]
    doc[3]._.substitutes = [Substitute(word, 0.9, word) for word in ("large", "enormous")]
    return doc


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.spacy"


@pytest.fixture
def augment(cli, tmp_path, out):
    def run(*flags, name="Ana", code=0):
        write(tmp_path / "in.spacy", [gold(name)])
        return cli("augment", tmp_path / "in.spacy", out, "--n", 2, *flags, code=code)

    return run


@pytest.fixture
def assert_kept(augment, out):
    def check():
        before = out.read_bytes()
        assert "--overwrite" in augment(code=1).stderr
        assert out.read_bytes() == before
        augment("--overwrite")
        assert len(read(out)) == 3

    return check


def test_its_own_output_and_an_empty_file_are_replaced(augment, out):
    out.touch()
    augment()
    augment(name="Ben")
    assert [doc[0].text for doc in read(out)] == ["Ben"] * 3


def test_another_file_is_kept(assert_kept, out):
    out.write_text("notes")
    assert_kept()
    for docs in ([NLP("other work")], [gold()], []):
        write(out, docs)
        assert_kept()


def test_an_output_that_was_weeded_is_kept(augment, assert_kept, out):
    augment()
    write(out, read(out)[:2])
    assert_kept()


def test_another_commands_output_is_kept(cli, assert_kept, out, options):
    cli("annotate", "-", out, *options, stdin="a big house\n")
    assert_kept()


def test_a_variant_names_its_doc_and_stored_substitutes_need_no_model(augment, out):
    augment("--model", "no/such-model")
    assert [doc.user_data.get("source_row") for doc in read(out)] == [None, 1, 1]
    assert read(out)[0][3]._.substitutes == gold()[3]._.substitutes


def test_an_output_of_the_first_release_is_known_by_its_docs(augment, assert_kept, out):
    doc = gold()
    variant = replace(doc, {doc[3]: "enormous"})
    write(out, [doc, variant])
    augment()
    assert len(read(out)) == 3
    variant.ents = []
    write(out, [doc, variant])
    assert_kept()
