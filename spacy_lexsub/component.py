"""The `lexsub` pipeline component."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span, Token
from thinc.api import Model

from .encoder.model import EncoderShim, build_model, folder_from_bytes, folder_to_bytes
from .pipeline import serialization
from .pipeline.config import Settings
from .pipeline.extensions import (
    holds_substitutes,
    install_extensions,
    note_chances,
    set_substitutes,
)
from .pipeline.presets import PRESETS
from .pipeline.suggester import Suggester
from .text.targets import as_span, select_targets, target_at
from .types import MOST_GIVEN_CANDIDATES, Substitute

# A batch ends here even if batch_size allows more, so that a stream's Docs keep coming.
_BATCH_TOKENS = 4096

Predictions = list[list[tuple[Token | Span, list[Substitute]]]]


class LexSub(Pipe):
    """Offers the words that could stand in a word's place. Made by nlp.add_pipe("lexsub")."""

    def __init__(
        self,
        language: str,
        model: Model,
        name: str,
        settings: Settings,
        scorer: Callable | None,
        *,
        any_preset: bool = False,
    ) -> None:
        """With `any_preset`, none was asked for, so a saved component of any preset may load."""
        if not (getattr(model, "shims", None) and isinstance(model.shims[0], EncoderShim)):
            raise ValueError("model must be a model's name, or a spacy-lexsub.MaskedLM.v1 block.")
        install_extensions()
        self.name, self.model, self.scorer = name, model, scorer
        model.shims[0].default_name = PRESETS[settings.preset].model
        self._suggester = Suggester(model.shims[0], language, settings)
        self._any_preset = any_preset

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in _batches(stream, batch_size):
            yield from self._annotate(docs)

    def _annotate(self, docs: list[Doc]) -> list[Doc]:
        try:
            self.set_annotations(docs, self.predict(docs))
            return docs
        except Exception as error:
            if len(docs) == 1:
                self.get_error_handler()(self.name, self, docs, error)
                return []
        # One bad Doc must not take its batch with it.
        return [done for doc in docs for done in self._annotate([doc])]

    def predict(self, docs: Iterable[Doc]) -> Predictions:
        """Each Doc's targets with their substitutes. Stores nothing."""
        suggester = self._suggester
        targets = [
            select_targets(doc, suggester.settings.targets, suggester.lexicon) for doc in docs
        ]
        spans = [as_span(target) for each in targets for target in each]
        found = suggester.suggest(spans)
        return [[(target, next(found)) for target in each] for each in targets]

    def set_annotations(self, docs: Iterable[Doc], predictions: Predictions) -> None:
        for doc, found in zip(docs, predictions):
            for stale in list(filter(holds_substitutes, doc.user_data)):
                del doc.user_data[stale]
            for target, substitutes in found:
                set_substitutes(target, substitutes)
            note_chances(doc, self._suggester.method.fitted or not found)

    def suggest(
        self,
        target: Token | Span,
        *,
        top_k: int | None = None,
        min_score: float | None = None,
        exclude: Sequence[str] | None = None,
        level: str | None = None,
    ) -> list[Substitute]:
        """The substitutes of any token or span, best first. Each option overrides its setting."""
        options = {"min_score": min_score, "exclude": exclude, "level": level}
        return next(self._suggester.suggest([as_span(target)], top_k, **options))

    def target_at(self, doc: Doc, offset: int) -> Span | None:
        """The word at a character offset, grown to its phrasal verb or hyphenated whole."""
        return target_at(doc, offset, self._suggester.lexicon)

    def rank(
        self, target: Token | Span, candidates: Iterable[str], *, inflect: bool = False
    ) -> list[Substitute]:
        """All the candidates, each scored whole, best first. With `inflect`, they are lemmas."""
        words = list(islice(candidates, MOST_GIVEN_CANDIDATES + 1))
        if isinstance(candidates, str) or not all(isinstance(word, str) for word in words):
            raise TypeError('candidates must be a list of strings, such as ["big", "very large"].')
        (shortlist,) = self._suggester.rank([as_span(target)], [words], inflect=inflect)
        return sorted(shortlist.substitutes, key=lambda each: -each.score)

    def explain(self, target: Token | Span) -> list[dict[str, Any]]:
        """Each candidate that was scored in full, best first, with its signals by name."""
        suggester = self._suggester
        ((found, names, features),) = suggester.shortlists([as_span(target)], suggester.settings)
        return [asdict(each) | dict(zip(names, row)) for each, row in zip(found, features.tolist())]

    def score(self, examples: Iterable[Any], **kwargs: Any) -> dict[str, Any]:
        # The gold targets are often not ours, so the scorer asks about them.
        return super().score(examples, **{"suggest": self._suggester.suggest, **kwargs})

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        serialization.save(self._suggester, Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "LexSub":
        self._suggester = serialization.load(
            self._suggester, Path(path), any_preset=self._any_preset
        )
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return folder_to_bytes(self.to_disk)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "LexSub":
        folder_from_bytes(data, self.from_disk)
        return self

    def __reduce__(self) -> tuple:
        suggester = self._suggester
        parts = (
            suggester.language,
            suggester.shim.cfg,
            self.name,
            dict(suggester.settings),
            self.scorer,
        )
        return _unpickle, (*parts, self.to_bytes()), {"error_handler": self.get_error_handler()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)


def _unpickle(
    language: str, model: dict, name: str, settings: dict, scorer: Callable | None, data: bytes
) -> LexSub:
    return LexSub(language, build_model(**model), name, Settings.of(settings), scorer).from_bytes(
        data
    )


def _batches(docs: Iterable[Doc], size: int) -> Iterator[list[Doc]]:
    batch: list[Doc] = []
    tokens = 0
    for doc in docs:
        batch.append(doc)
        tokens += len(doc)
        if len(batch) >= size or tokens >= _BATCH_TOKENS:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch
