"""A pipeline whose substitutes are given, so that a test knows which variants must come."""

import spacy

from spacy_lexsub import Substitute
from spacy_lexsub.component import LexSub

SYNONYMS = {"big": "enormous", "huge": "very large", "kids": "children", "house": "home"}


def script(monkeypatch, synonyms=SYNONYMS):
    """Makes every lexsub offer just these, and returns one such pipeline."""

    def predict(self, docs):
        return [
            [(t, [Substitute(new, 0.9, new)]) for t in doc if (new := synonyms.get(t.lower_))]
            for doc in docs
        ]

    monkeypatch.setattr(LexSub, "predict", predict)
    nlp = spacy.blank("en")
    nlp.add_pipe("lexsub")
    return nlp
