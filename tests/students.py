"""Labels in which only the sentence tells a word's sense, and a tiny student of them."""

import json

from spacy_lexsub.corpus.records import Source
from spacy_lexsub.training.distil import Recipe, distil
from spacy_lexsub.training.distil_labels import load_tagger, read_labels

LESSONS = [
    ("the wine is strong", "strong", {"potent": 0.8, "heady": 0.4, "weak": 0.7}),
    ("the man is strong", "strong", {"muscular": 0.8, "sturdy": 0.4}),
    ("they bought a house", "bought", {"purchase": 0.9, "acquire": 0.5, "pick up": 0.3}),
    ("she saw the old house", "house", {"home": 0.8, "dwelling": 0.4}),
]

_STUDENTS = {}


def record(text, word, scores):
    substitutes = [{"text": each, "score": score, "lemma": each} for each, score in scores.items()]
    start = text.index(word)
    target = {"start": start, "end": start + len(word), "text": word, "substitutes": substitutes}
    return {"text": text, "targets": [target]}


def write_labels(path, records=None):
    records = [record(*lesson) for lesson in LESSONS] * 5 if records is None else records
    path.write_text("".join(json.dumps(each) + "\n" for each in records))
    return path


def labels_in(folder, records=None, tagger=None):
    path = write_labels(folder / "labels.jsonl", records)
    return read_labels(Source(path), tagger or load_tagger(None))


def tiny_student(base, tmp_path_factory):
    """Its folder. It is trained once."""
    if base not in _STUDENTS:
        folder = tmp_path_factory.mktemp("student")
        distil(labels_in(folder), folder / "student", Recipe(base, epochs=60, frozen_layers=3))
        _STUDENTS[base] = folder / "student"
    return _STUDENTS[base]
