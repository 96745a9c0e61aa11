"""A teacher's labels, read from the output of `annotate`."""

import math
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span
from tqdm import tqdm

from ..corpus.records import Record, Source
from ..lexicon import lexicon_for
from ..lexicon.base import Lexicon, Pairs, Reading, clean
from ..types import PARTS_OF_SPEECH

_SUBSTITUTES = 16
_PAIRS_AT_ONCE = 20_000
_FIX = "Give the JSONL that `lexsub annotate` wrote with a fitted preset, such as accurate."


@dataclass(frozen=True)
class Labels:
    """Arrays have a row for each target, in the order of the sentences."""

    texts: list[str]
    # What `lemmas` and `substitutes` count in, and what `tags` does.
    words: list[str]
    tag_names: list[str]
    sentences: np.ndarray
    starts: np.ndarray  # characters
    ends: np.ndarray
    lemmas: np.ndarray
    classes: np.ndarray  # in PARTS_OF_SPEECH
    tags: np.ndarray  # -1 where unknown
    substitutes: np.ndarray  # [targets, substitutes]
    scores: np.ndarray  # [targets, substitutes], float32, 0 for padding
    language: str = "en"


class _Label(NamedTuple):
    start: int
    end: int
    scores: dict[str, float]


def load_tagger(name: str | None) -> Language:
    """A pipeline without its lexsub component, or a blank English one; it finds sentences."""
    nlp = spacy.load(name, exclude=["lexsub", "ner"]) if name else spacy.blank("en")
    if "sentencizer" not in nlp.component_names:
        nlp.add_pipe("sentencizer")  # it leaves a parser's sentences as they are
    return nlp


def read_labels(source: Source, nlp: Language) -> Labels:
    """`nlp` finds sentences, and if it has a tagger the targets' lemmas and parts of speech."""
    lexicon = lexicon_for(nlp.lang)
    texts: list[str] = []
    words: dict[str, int] = {}
    tags: dict[str, int] = {}
    fields, substitutes, scores = array("i"), array("i"), array("f")
    records = tqdm(_records(source), "Reading", unit="record")
    for doc, labels in nlp.pipe(records, as_tuples=True):
        last = None
        for label in labels:
            span = doc.char_span(label.start, label.end, alignment_mode="expand")
            if span is None or (reading := _reading(span, label, lexicon)) is None:
                continue
            sentence = _sentence(doc, span)
            if (sentence.start, sentence.end) != last:
                last = (sentence.start, sentence.end)
                texts.append(sentence.text)
            fields.extend(
                (
                    len(texts) - 1,
                    label.start - sentence.start_char,
                    label.end - sentence.start_char,
                    words.setdefault(reading.lemma, len(words)),
                    PARTS_OF_SPEECH.index(reading.pos),
                    tags.setdefault(reading.tag, len(tags)) if reading.tag else -1,
                )
            )
            best = sorted(label.scores.items(), key=lambda each: -each[1])[:_SUBSTITUTES]
            padding = [0] * (_SUBSTITUTES - len(best))
            lemmas = (lexicon.respell(lemma, "american") or lemma for lemma, _ in best)
            substitutes.extend([*(words.setdefault(each, len(words)) for each in lemmas), *padding])
            scores.extend([*(score for _, score in best), *padding])
    if not texts:
        raise ValueError(
            f"{source.path} has no noun, verb, adjective or adverb with substitutes. {_FIX} "
            "For a language other than English, also name a tagger with --tagger."
        )
    columns = np.array(fields, np.int64).reshape(-1, 6).T.copy()
    found = np.array(substitutes, np.int64).reshape(-1, _SUBSTITUTES)
    values = np.array(scores, np.float32).reshape(-1, _SUBSTITUTES)
    labels = Labels(texts, list(words), list(tags), *columns, found, values, nlp.lang)  # type: ignore[call-arg]
    _drop_contradictions(labels, lexicon)
    return labels


def _records(source: Source) -> Iterator[tuple[str, list[_Label]]]:
    for record in source.records():
        if record.problem or "targets" not in record.fields:
            problem = (record.problem or "it has no field 'targets'").rstrip(".")
            raise ValueError(f"{record.place}: {problem}. {_FIX}")
        if labels := _labels(record):
            yield record.fields["text"], labels


def _labels(record: Record) -> list[_Label]:
    labels, length = [], len(record.fields["text"])
    for target in record.fields["targets"]:
        try:
            start, end = target["start"], target["end"]
            scores = {clean(s["lemma"]).lower(): float(s["score"]) for s in target["substitutes"]}
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise ValueError(
                f"{record.place}: a target needs a start, an end, and substitutes that have a "
                f"lemma and a score. {_FIX}"
            ) from error
        if not (isinstance(start, int) and isinstance(end, int) and 0 <= start < end <= length):
            raise ValueError(f"{record.place}: a target lies outside its text. {_FIX}")
        if not all(math.isfinite(score) and 0 <= score <= 1 for score in scores.values()):
            raise ValueError(f"{record.place}: a score is not between 0 and 1. {_FIX}")
        if scores := {lemma: score for lemma, score in scores.items() if lemma and score}:
            labels.append(_Label(start, end, scores))
    return sorted(labels, key=lambda label: label.start)


def _sentence(doc: Doc, span: Span) -> Span:
    return doc[span[0].sent.start : span[-1].sent.end]


def _reading(span: Span, label: _Label, lexicon: Lexicon) -> Reading | None:
    """How the target is read, with its substitutes as evidence where no tagger has spoken."""
    word, root = clean(span.text).lower(), span.root
    known = Reading(root.lemma_.lower(), root.pos_ or None, root.tag_ or None)
    if len(span) > 1:
        known = Reading("", known.pos if span.doc.has_annotation("DEP") else None)
    if known.pos is None:
        known = known._replace(pos=_voted_class(word, label, lexicon))
    before = [token.lower_ for token in span.doc[max(span.start - 3, 0) : span.start]]
    reading = lexicon.read(word, known, before, ())
    # Only a tagger's tags are worth learning: the lexicon's guess can be made again.
    return (
        reading._replace(tag=known.tag and reading.tag) if reading.pos in PARTS_OF_SPEECH else None
    )


def _voted_class(word: str, label: _Label, lexicon: Lexicon) -> str | None:
    votes = dict.fromkeys((reading.pos for reading in lexicon.readings(word)), 0.0)
    votes = votes or dict.fromkeys(PARTS_OF_SPEECH, 0.0)
    for lemma, score in label.scores.items():
        readings = [each for each in lexicon.readings(lemma) if each.lemma == lemma]
        total = sum(reading.weight for reading in readings)
        for reading in readings:
            if reading.pos in votes:
                votes[reading.pos] += score * reading.weight / total
    return max(votes, key=votes.__getitem__)


def _drop_contradictions(labels: Labels, lexicon: Lexicon) -> None:
    """A student should not learn the opposites that its teacher let through."""
    size, classes = len(labels.words), len(PARTS_OF_SPEECH)
    keys = (labels.lemmas * classes + labels.classes)[:, None] * size + labels.substitutes
    pairs, inverse = np.unique(keys, return_inverse=True)
    wrong = []
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        part = pairs[start : start + _PAIRS_AT_ONCE]
        targets, owners = np.unique(part // size, return_inverse=True)
        readings = [
            Reading(labels.words[key // classes], PARTS_OF_SPEECH[key % classes]) for key in targets
        ]
        lemmas = [labels.words[word] for word in part % size]
        wrong.append(lexicon.contradicts(Pairs(readings, owners, lemmas)))
    labels.scores[np.concatenate(wrong)[inverse.reshape(keys.shape)]] = 0
