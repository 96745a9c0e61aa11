"""Our variants. The pipeline reads each text once, and every run draws from what it stored."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from tqdm import tqdm

from spacy_lexsub import augment
from spacy_lexsub.pipelines import describe

from .cache import cached
from .data import Sentence

_CHUNK = 50


class Ours:
    def __init__(
        self, pool: Sequence[Sentence], folder: Path, nlp: Language, *, labels: bool, **options: Any
    ) -> None:
        self._nlp, self._labels, self._options = nlp, labels, options
        pipeline = describe(nlp)
        self._docs: dict[Sentence, Doc] = {}
        for start in tqdm(range(0, len(pool), _CHUNK), "lexsub"):
            chunk = pool[start : start + _CHUNK]
            stored = cached(folder, [pipeline, chunk], partial(self._annotated, chunk))
            self._docs.update(zip(chunk, DocBin().from_bytes(stored).get_docs(nlp.vocab)))

    def _annotated(self, sentences: Sequence[Sentence]) -> bytes:
        docs = self._nlp.pipe(each.doc(self._nlp.vocab) for each in sentences)
        return DocBin(docs=docs, store_user_data=True).to_bytes()

    def __call__(self, train: Sequence[Sentence], n: int, seed: int) -> list[list[Sentence]]:
        # Only this run's labels, so that five examples a class learn nothing from the other five.
        labels = [each.label for each in train] if self._labels and train[0].label else None
        docs = [self._docs[each] for each in train]
        found = augment(docs, n=n, labels=labels, seed=seed, pipeline=self._nlp, **self._options)
        return [[Sentence.of(doc, each.label) for doc in made] for each, made in zip(train, found)]
