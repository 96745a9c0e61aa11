import pytest
import spacy

from spacy_lexsub.lexicon.en.binding import SIGNALS, read_weights
from spacy_lexsub.lexicon.en.phrasebook import read_sections


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("We trained two neural networks.", "neural networks"),
        ("The drug has few side effects.", "side effects"),
        ("He ate a hot dog after high school.", "hot dog high school"),
        ("The exchange rate is no small talk.", "exchange rate small talk"),
        ("She has a bass guitar and a guinea pig.", "bass guitar guinea pig"),
        ("Of course it is by far the best.", "course far"),
        ("It has rained ever since.", "ever"),
        ("She will step down in May.", "step"),
        ("They put the meeting off.", "put"),
        ("He turned it down.", "turned"),
        ("They gave in.", "gave"),
        ("She changed her mind.", "changed mind"),
        ("It broke Ana's heart.", "broke heart"),
        ("They took our help for granted.", "took granted"),
        ("We left in order to sleep.", "order"),
        ("Markets Fear Rising Interest Rates", "Interest Rates"),
        ("It has <b>side</b> effects.", "side effects"),
    ],
)
def test_the_parts_of_an_expression_are_bound(reader, target_of, text, parts):
    doc = reader(text)
    assert min(target_of(doc, part).bound for part in parts.split()) >= 0.65


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The young man bought a large house.", "young man bought large house"),
        ("They put the meeting off.", "meeting"),
        ("It was an enormous mistake.", "enormous mistake"),
        ("He carried the box up the stairs.", "carried box"),
        ("The soup was hot. Dogs barked.", "hot Dogs"),
        ("The water is hot\n\ndogs are loud", "hot dogs"),
        ("I like this kind of music.", "kind"),
        ("She is proud of her speech.", "proud"),
    ],
)
def test_free_words_are_not(reader, target_of, text, words):
    doc = reader(text)
    assert max(target_of(doc, word).bound for word in words.split()) < 0.2


@pytest.mark.parametrize(
    ("text", "phrase", "lemma", "pos"),
    [
        ("She gave up after an hour.", "gave up", "give up", "VERB"),
        ("It has side effects.", "side effects", "side effect", "NOUN"),
        ("It is of course true.", "of course", "of course", "ADV"),
    ],
)
def test_an_expression_selected_whole_is_free(reader, target_of, text, phrase, lemma, pos):
    target = target_of(reader(text), phrase)
    assert target.bound < 0.1
    assert (target.lemma, target.pos, target.replaceable) == (lemma, pos, True)


def test_a_part_of_a_longer_expression_is_still_bound(reader, target_of):
    assert target_of(reader("I put up with it."), "put up").bound >= 0.65


@pytest.mark.parametrize("phrase", ["in order to", "as well as", "in breach of", "ever since"])
def test_nothing_replaces_an_expression_that_the_dictionary_lacks(reader, target_of, phrase):
    assert not target_of(reader(f"We left {phrase} that."), phrase).replaceable


def test_any_other_phrase_may_be_asked_about(reader, target_of):
    assert target_of(reader("It is a very large house."), "very large").replaceable


def test_other_languages_know_no_expressions(target_of):
    assert target_of(spacy.blank("de")("ein hot dog"), "hot").bound == 0


def test_the_shipped_files_are_well_formed():
    for kind in ("tagged", "untagged"):
        assert list(read_weights()[kind]) == ["bias", *SIGNALS]
    sections = read_sections()
    del sections["given names"]
    phrases = [phrase for entries in sections.values() for phrase in entries]
    assert len(phrases) > 2000
    assert all(" " in p and p == " ".join(p.lower().split()) and "," not in p for p in phrases)
