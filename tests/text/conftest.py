import pytest
import spacy

from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.pipelines import suggester_of
from spacy_lexsub.text.windows import Aligner


@pytest.fixture(scope="package")
def pieces(tiny_nlp):
    return suggester_of(tiny_nlp()).shim.encoder.pieces


@pytest.fixture(scope="package", params=["blank", "tagger"])
def reader(request, needs):
    """A pipeline without lexsub: one that only tokenizes, and one that tags and parses."""
    if request.param == "blank":
        return spacy.blank("en")
    needs(spacy.util.is_package("en_core_web_sm"), "en_core_web_sm")
    return spacy.load("en_core_web_sm")


@pytest.fixture(scope="package")
def target_of(pieces):
    """The Target for the tokens that hold some words."""

    def find(doc, words):
        start = doc.text.index(words)
        span = doc.char_span(start, start + len(words), alignment_mode="expand")
        lexicon = lexicon_for(doc.lang_)
        return Aligner(doc, pieces, lexicon, spelling="auto", hide_articles=True).target(span)

    return find
