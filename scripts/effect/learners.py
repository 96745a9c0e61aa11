"""The models. With one seed, every arm has the same start, order and number of steps."""

import random
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import spacy
from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from .data import Sentence

Tests = Mapping[str, Sequence[Sentence]]


class Learner(NamedTuple):
    train_and_test: Callable[..., dict[str, float]]
    settings: dict[str, Any]

    def scores(self, train: Sequence[Sentence], tests: Tests, seed: int) -> dict[str, float]:
        return self.train_and_test(train, tests, seed, **self.settings)


def _linear(train: Sequence[Sentence], tests: Tests, seed: int, *, cost: float) -> dict[str, float]:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    model = make_pipeline(
        TfidfVectorizer(analyzer=lambda each: [token.text.lower() for token in each.tokens]),
        LinearSVC(C=cost, random_state=seed),
    )
    model.fit(train, [each.label for each in train])
    return {name: 100 * model.score(test, [s.label for s in test]) for name, test in tests.items()}


def _textcat(
    train: Sequence[Sentence], tests: Tests, seed: int, *, model: dict, **training: Any
) -> dict[str, float]:
    nlp = spacy.blank("en")
    textcat: Any = nlp.add_pipe("textcat", config={"model": model})
    labels = sorted({each.label for each in train})
    examples = [_example(nlp, each) for each in train]
    for example, sentence in zip(examples, train):
        example.reference.cats = {label: float(label == sentence.label) for label in labels}
    _train(nlp, examples, seed, **training)
    scores = {}
    for name, test in tests.items():
        best = textcat.predict([each.doc(nlp.vocab, entities=False) for each in test]).argmax(1)
        right = [textcat.labels[i] == each.label for i, each in zip(best, test)]
        scores[name] = 100 * float(np.mean(right))
    return scores


def _ner(
    train: Sequence[Sentence], tests: Tests, seed: int, *, model: dict, **training: Any
) -> dict[str, float]:
    nlp = spacy.blank("en")
    nlp.add_pipe("ner", config={"model": model})
    _train(nlp, [_example(nlp, each) for each in train], seed, **training)
    scores = {}
    for name, test in tests.items():
        found = nlp.pipe(each.doc(nlp.vocab, entities=False) for each in test)
        examples = [Example(doc, each.doc(nlp.vocab)) for doc, each in zip(found, test)]
        scores[name] = 100 * get_ner_prf(examples)["ents_f"]
    return scores


def _example(nlp: Language, sentence: Sentence) -> Example:
    return Example(sentence.doc(nlp.vocab, entities=False), sentence.doc(nlp.vocab))


def _train(
    nlp: Language,
    examples: list[Example],
    seed: int,
    *,
    steps: int,
    batch_size: int,
    learn_rate: float,
    dropout: float,
) -> None:
    fix_random_seed(seed)
    nlp.initialize(lambda: examples)
    generator, optimizer = random.Random(seed), Adam(learn_rate)
    waiting: list[Example] = []
    for step in range(steps):
        while len(waiting) < batch_size:
            waiting += generator.sample(examples, len(examples))
        batch, waiting = waiting[:batch_size], waiting[batch_size:]
        # Decaying to nothing steadies the last step, so that no dev set has to choose one.
        optimizer.learn_rate = learn_rate * (1 - step / steps)
        nlp.update(batch, drop=dropout, sgd=optimizer)


def _cnn(width: int, depth: int) -> dict[str, Any]:
    return {
        "@architectures": "spacy.HashEmbedCNN.v2",
        "width": width,
        "depth": depth,
        "embed_size": 2000,
        "window_size": 1,
        "maxout_pieces": 2,
        "subword_features": True,
        "pretrained_vectors": None,
    }


LEARNERS = {
    "linear": Learner(_linear, {"cost": 1.0}),
    "textcat": Learner(
        _textcat,
        {
            "model": {
                "@architectures": "spacy.TextCatReduce.v1",
                "tok2vec": _cnn(64, 1),
                "exclusive_classes": True,
                "use_reduce_first": False,
                "use_reduce_last": False,
                "use_reduce_max": True,
                "use_reduce_mean": True,
            },
            "steps": 200,
            "batch_size": 32,
            "learn_rate": 0.01,
            "dropout": 0.2,
        },
    ),
    "ner": Learner(
        _ner,
        {
            "model": {
                "@architectures": "spacy.TransitionBasedParser.v2",
                "tok2vec": _cnn(64, 2),
                "state_type": "ner",
                "extra_state_tokens": False,
                "hidden_width": 32,
                "maxout_pieces": 2,
                "use_upper": True,
            },
            "steps": 250,
            "batch_size": 16,
            "learn_rate": 0.005,
            "dropout": 0.2,
        },
    ),
}
