import dataclasses
import json
import pickle

import pytest
import spacy
from spacy.tokens import Doc

from spacy_lexsub import Edit, Substitute, replace
from spacy_lexsub.editing.edits import edits_for
from spacy_lexsub.pipeline.extensions import stored_targets

NLP = spacy.blank("en")


def span_of(doc, word):
    start = doc.text.index(word)
    return doc.char_span(start, start + len(word), alignment_mode="expand")


@pytest.mark.parametrize(
    ("text", "word", "new", "expected"),
    [
        ("The kids' toys", "kids", "children", "The children's toys"),
        ("The children’s room", "children", "kids", "The kids’ room"),
        ("THE KIDS' TOYS", "KIDS", "children", "THE CHILDREN'S TOYS"),
        ("The kids' toys", "kids", "boys", "The boys' toys"),
        ("The toys are the kids'.", "kids", "young people", "The toys are the young people's."),
        ("The manager's desk", "manager", "boss", "The boss's desk"),
        ("The boss' desk", "boss", "chief", "The chief's desk"),
        ("The boss' desk", "boss", "mistress", "The mistress' desk"),
        ("An owner's manual", "owner", "user", "A user's manual"),
        ("The <b>kids</b>' toys", "kids", "children", "The <b>children</b>'s toys"),
        ("The <b>kids'</b> toys", "kids", "children", "The <b>children's</b> toys"),
        ("The 'big kids' left.", "kids", "children", "The 'big children' left."),
        ("‘Kids’ is a film.", "Kids", "children", "‘Children’ is a film."),
        ("'The kids' toys,' he said.", "kids", "men", "'The men's toys,' he said."),
        ("'Hi,' said the kids' aunt.", "kids", "men", "'Hi,' said the men's aunt."),
        ("Mayor Quits", "Quits", "steps down", "Mayor Steps Down"),
        ("Mayor Quits", "Quits", "Steps down", "Mayor Steps Down"),
        ("Quits are rare.", "Quits", "sudden exits", "Sudden exits are rare."),
        ('a <a href="x">big</a> dog', "big", "old", 'an <a href="x">old</a> dog'),
        ("[A big dog](a.md)", "big", "old", "[An old dog](a.md)"),
        ("a well-known dog", "well-known", "eminent", "an eminent dog"),
        ("Dear {name},", "{name}", "Ana", "Dear Ana,"),
    ],
)
def test_repairs(text, word, new, expected):
    doc = NLP(text)
    changed = replace(doc, {span_of(doc, word): new})
    assert changed.text == expected
    assert edits_for(span_of(doc, word), new) == changed._.lexsub_edits


def test_a_possessive_is_an_edit_of_its_own_unless_the_user_wrote_one():
    doc = NLP("The kids' toys")
    assert edits_for(doc[1], "men") == [Edit(4, 8, "kids", "men"), Edit(8, 9, "'", "'s")]
    assert edits_for(doc[1], "kids") == []
    assert replace(doc, {doc[1]: "men", doc[2]: "’s"}).text == "The men’s toys"


def test_only_english_has_these_rules():
    doc = spacy.blank("de")("Dann I kids'")
    assert replace(doc, {doc[1]: "wir", doc[2]: "men"}).text == "Dann Wir men'"


def test_edits_survive_json_and_are_still_edits():
    doc = NLP("a big dog")
    new = replace(doc, {doc[1]: "old"})
    expected = [Edit(0, 1, "a", "an"), Edit(2, 5, "big", "old")]
    written = json.loads(json.dumps(new.to_json(underscore=["lexsub_edits"])))
    assert written["_"]["lexsub_edits"] == list(map(dataclasses.asdict, expected))
    edits = Doc(NLP.vocab).from_json(written)._.lexsub_edits
    assert edits == expected == pickle.loads(pickle.dumps(edits))
    assert (repr(edits), set(edits)) == (repr(expected), set(expected))
    assert dataclasses.replace(edits[0], new="the") == Edit(0, 1, "a", "the") != edits[0]
    with pytest.raises(dataclasses.FrozenInstanceError):
        edits[0].new = "the"


def test_a_token_and_its_span_share_the_list_that_was_set_last():
    doc, last = NLP("a big dog"), [Substitute("large", 0.5, "large")]
    doc[1:2]._.substitutes = [Substitute("huge", 0.5, "huge")]
    doc[1]._.substitutes = last
    assert doc[1:2]._.substitutes == last == next(stored_targets(doc))[1]
