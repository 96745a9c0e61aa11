import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span, Token

from spacy_lexsub import Edit, Substitute, replace
from tests.helpers import token

NLP = spacy.blank("en")


@pytest.mark.parametrize(
    ("text", "word", "new", "expected"),
    [
        ("It was an enormous mistake.", "enormous", "huge", "It was a huge mistake."),
        ("It was a real mistake.", "real", "honest", "It was an honest mistake."),
        ("It was an odd mistake.", "odd", "unique", "It was a unique mistake."),
        ("It was a small thing.", "small", "unimportant", "It was an unimportant thing."),
        ("a police agent", "police", "FBI", "an FBI agent"),
        ("a long wait", "long", "11-hour", "an 11-hour wait"),
        ("A big mistake.", "big", "awful", "An awful mistake."),
        ("A BIG MISTAKE", "BIG", "awful", "AN AWFUL MISTAKE"),
        ('It is a "big" deal.', "big", "awful", 'It is an "awful" deal.'),
        ("Take vitamin A daily.", "daily", "often", "Take vitamin A often."),
        ("Big dogs bark.", "Big", "very large", "Very large dogs bark."),
        ("Phones ring.", "Phones", "iPhones", "iPhones ring."),
        ("Then I left.", "I", "we", "Then we left."),
        ("A  big\t(cheap)\u00a0car!\r\n", "cheap", "low cost", "A  big\t(low cost)\u00a0car!\r\n"),
        ("A  big\t(cheap)\u00a0car!\r\n", "big", "old", "An  old\t(cheap)\u00a0car!\r\n"),
    ],
)
def test_text(text, word, new, expected):
    doc = NLP(text)
    assert replace(doc, {token(doc, word): new}).text == expected
    assert doc.text == text


def test_edits_list_every_change_and_substitutes_are_dropped():
    doc = NLP("It was an enormous mistake.")
    doc[4]._.substitutes = [Substitute("error", 0.5, "error")]
    new = replace(doc, {doc[3]: Substitute("huge", 0.5, "huge"), doc[0]: "It"})
    assert new._.lexsub_edits == [Edit(7, 9, "an", "a"), Edit(10, 18, "enormous", "huge")]
    assert Doc(NLP.vocab).from_bytes(new.to_bytes())._.lexsub_edits == new._.lexsub_edits
    assert not any(each._.substitutes for each in new) and doc._.lexsub_edits == []


def parsed():
    return Doc(
        NLP.vocab,
        "A big firm hired General Motors . They gave up".split(),
        heads=[2, 2, 3, 3, 5, 3, 3, 8, 8, 8],
        deps="det amod nsubj ROOT compound dobj punct nsubj ROOT prt".split(),
        tags="DT JJ NN VBD NNP NNP . PRP VBD RP".split(),
        lemmas="a big firm hire General Motors . they give up".split(),
        ents="O O O O B-ORG I-ORG O O O O".split(),
    )


def test_annotations_are_carried_over():
    doc = parsed()
    doc.cats, doc.user_data["id"] = {"business": 1.0}, 7
    doc.spans["sc"] = [Span(doc, 0, 3, "BUYER", kb_id="Q1", span_id="x")]
    doc.spans["sc"].attrs["source"] = "test"
    new = replace(doc, {doc[1]: "very large", doc[8:10]: "stopped"})
    assert [(e.text, e.label_) for e in new.ents] == [("General Motors", "ORG")]
    assert [(s.text, s.label_, s.kb_id_, s.id_) for s in new.spans["sc"]] == [
        ("A very large firm", "BUYER", "Q1", "x")
    ]
    assert (new.cats, new.user_data["id"], new.spans["sc"].attrs) == (
        {"business": 1.0},
        7,
        {"source": "test"},
    )
    assert [
        t.head.text for t in new
    ] == "firm large firm hired hired Motors hired hired stopped stopped".split()
    assert [t.tag_ for t in new] == ["DT", "", "JJ", "NN", "VBD", "NNP", "NNP", ".", "PRP", "VBD"]
    assert (new[2].dep_, new[2].lemma_, new[2].norm_, new[-1].lemma_) == (
        "amod",
        "large",
        "large",
        "stop",
    )
    assert [len(sentence) for sentence in new.sents] == [8, 2]


def test_users_extensions_follow_their_tokens():
    Token.set_extension("note", default=None, force=True)
    doc = NLP("a big old house")
    doc[1]._.note, doc[2]._.note, doc[3]._.note = "first", "second", "third"
    assert [t._.note for t in replace(doc, {doc[1:3]: "vast"})] == [None, "first", "third"]


def test_bad_edits():
    doc = parsed()
    for edits, error, message in [
        ({doc[1]: "old", doc[1:3]: "shop"}, ValueError, "overlap"),
        ({doc[3:5]: "bought"}, ValueError, "edge of the entity or span 'General Motors'"),
        ({doc[6:8]: "and"}, ValueError, "sentence boundary"),
        ({doc[1]: ""}, ValueError, "Give words"),
        ({doc[1]: 3}, TypeError, "str or a Substitute"),
        ({parsed()[1]: "old"}, ValueError, "another Doc"),
        ({"big": "old"}, TypeError, "Token or a Span"),
    ]:
        with pytest.raises(error, match=message):
            replace(doc, edits)


def test_no_edits():
    assert replace(NLP(""), {}).text == ""
    assert replace(parsed(), {}).to_json() == parsed().to_json()


@st.composite
def annotated_docs(draw):
    n = draw(st.integers(1, 8))

    def column(*values):
        return draw(st.lists(st.sampled_from(values), min_size=n, max_size=n))

    ents = column("O", None, "B-X", "I-X")
    ents = [
        "B-X" if e == "I-X" and (i == 0 or ents[i - 1] in ("O", None)) else e
        for i, e in enumerate(ents)
    ]
    if draw(st.booleans()):
        known = column(True, True, False)
        syntax = {
            "heads": [draw(st.integers(0, i)) if known[i] else None for i in range(n)],
            "deps": ["rel" if each else None for each in known],
        }
    else:
        syntax = {"sent_starts": column(True, False, None)}
    doc = Doc(
        NLP.vocab,
        [f"w{i}" for i in range(n)],
        column(True, False),
        tags=column("A", "B", ""),
        ents=ents,
        **syntax,
    )
    start = draw(st.integers(0, n - 1))
    doc.spans["sc"] = [Span(doc, start, draw(st.integers(start + 1, n)), "S")]
    return doc, column(0, 1, 3)


@given(annotated_docs())
def test_annotations_cover_the_same_words(case):
    doc, lengths = case
    # Each new word names the old one, and the last of them is the head.
    new = replace(
        doc, {t: " ".join([f"{t}x"] * (n - 1) + [f"{t}h"]) for t, n in zip(doc, lengths) if n}
    )

    def origins(tokens):
        return list(dict.fromkeys(t.text[:2] for t in tokens))

    def described(t):
        return t.tag_, t.dep_, t.head.text[:2], t.ent_type_, t.ent_iob_ == "", t.whitespace_

    assert [described(t) for t in new if t.text[-1] != "x"] == [described(t) for t in doc]
    assert [origins(e) for e in new.ents] == [origins(e) for e in doc.ents]
    assert origins(new.spans["sc"][0]) == origins(doc.spans["sc"][0])
    if not doc.has_annotation("DEP"):
        firsts = [t for t in new if t.i == 0 or t.text[:2] != t.nbor(-1).text[:2]]
        assert [t.is_sent_start for t in firsts] == [t.is_sent_start for t in doc]
        assert sum(t.is_sent_start is True for t in new) == sum(
            t.is_sent_start is True for t in doc
        )
    text = doc.text
    for edit in reversed(new._.lexsub_edits):
        assert text[edit.start_char : edit.end_char] == edit.old
        text = text[: edit.start_char] + edit.new + text[edit.end_char :]
    assert text == new.text
