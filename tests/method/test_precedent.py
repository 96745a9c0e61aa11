"""The labelled examples: their file, and their signals against a plain reference."""

import json
import lzma
import math

import numpy as np
import pytest

from scripts.lexicon.examples import LABELS, pack
from spacy_lexsub.lexicon.base import Lexicon, Reading
from spacy_lexsub.lexicon.en import English
from spacy_lexsub.lexicon.en.examples import EXAMPLES, Examples
from spacy_lexsub.method.batch import Batch, Candidate
from spacy_lexsub.method.features.precedent import Precedent
from tests.lexicon.slots import slot_of

RECORDS = [
    {
        "lemma": "observe",
        "pos": "VERB",
        "shown": ["detect", "note", "see"],
        "examples": [
            [["see", "watch"], ["see", "watch", "notice"]],
            [["note"], ["note", "say"]],
            [["watch"], ["watch", "see"]],
            [[], ["keep"]],
        ],
    },
    {"lemma": "color", "pos": "NOUN", "shown": ["grey"], "examples": [[["hue"], []]]},
]
BELIEFS = {
    "We [observed/VBD] it.": {"say": 0.5, "note": 0.3, "watch": 0.1, "detect": 0.1, "eat": 0},
    "A [flurble/NN].": {"watch": 1},
    "A [colour/NN].": {"gray": 0.6, "hue": 0.4, "note": 0},
    "They [observe/VB] it.": {"watch": 0.7, "see": 0.3},
}


@pytest.fixture
def english(tmp_path):
    pack(RECORDS, tmp_path / "examples.npz")
    lexicon = English()
    lexicon._examples = Examples(tmp_path / "examples.npz")
    return lexicon


def measured(lexicon):
    lists = [[Candidate("", lemma, ()) for lemma in each] for each in BELIEFS.values()]
    batch = Batch(list(BELIEFS), list, [], list(map(slot_of, BELIEFS)))
    batch = batch.holding(lists, list(map(len, lists)), None)
    beliefs = [belief for each in BELIEFS.values() for belief in each.values()]
    return Precedent(lexicon)(batch.with_signals(["belief"], np.array(beliefs)))


def reference(examples, never, beliefs, word):
    likeness = [
        sum(beliefs.get(cue, 0) ** 0.5 for cue in cues) / max(1, len(cues)) ** 0.5
        for _, cues in examples
    ]
    nearest, signals = max(likeness, default=0), []
    for weights in ([1] * len(examples), [3 * math.exp(25 * (x - nearest)) for x in likeness]):
        votes, total = list(zip(weights, (fine for fine, _ in examples))), sum(weights) + 1
        rate = (sum(weight for weight, fine in votes if word in fine) + 0.15) / total
        best = sum(weight for weight, fine in votes if fine[:1] == [word]) / total
        answered = (sum(weight for weight, fine in votes if fine) + 0.6) / total
        signals += [rate, math.log(rate / (1 - rate)), best, answered]
    ever = any(word in fine for fine, _ in examples)
    return [*signals, ever, word == never, math.log1p(len(examples)), nearest]


def test_the_signals_of_a_batch_are_those_of_each_word_alone(english):
    verb, noun = (record["examples"] for record in RECORDS)
    known = [(verb, "detect"), ([], None), (noun, "gray"), (verb, "detect")]
    expected = [
        reference(*each, beliefs, word)
        for each, beliefs in zip(known, BELIEFS.values())
        for word in beliefs
    ]
    assert measured(english) == pytest.approx(np.array(expected), abs=1e-5)


def test_the_nearest_examples_outvote_the_commonest(english):
    signals = dict(zip(Precedent.signals, measured(english).T))
    note, watch = 1, 2
    assert signals["fine_rate"][watch] > signals["fine_rate"][note]
    assert signals["near_fine_rate"][watch] < 0.1 < 0.7 < signals["near_fine_rate"][note]


def test_a_lexicon_without_examples_gives_every_word_the_priors():
    expected = np.tile(reference([], None, {}, "any"), (11, 1))
    assert measured(Lexicon()) == pytest.approx(expected)


def test_the_words_that_were_most_often_fine_come_first(english):
    assert english.ever_fine(Reading("observe", "VERB")) == ["watch", "see", "note"]
    assert english.ever_fine(Reading("colour", "NOUN")) == ["hue"]
    assert english.ever_fine(Reading("observe", "NOUN")) == []


def test_the_shipped_table_is_that_of_the_labels(tmp_path):
    with lzma.open(LABELS, "rt", encoding="utf-8") as lines:
        pack(map(json.loads, lines), tmp_path / "examples.npz")
    packed, shipped = np.load(tmp_path / "examples.npz"), np.load(EXAMPLES)
    assert packed.files == shipped.files and len(Examples().targets) > 5000
    assert [name for name in packed if not np.array_equal(packed[name], shipped[name])] == []
