"""The `lexsub` pipeline component."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span, Token
from thinc.api import Model

from .encoder.model import EncoderShim, build_model, folder_from_bytes, folder_to_bytes
from .pipeline import serialization
from .pipeline.config import Settings, check_top_k, is_word_list
from .pipeline.extensions import holds_substitutes, install_extensions, set_substitutes
from .pipeline.presets import MOST_GIVEN_CANDIDATES, PRESETS
from .pipeline.suggester import Suggester, substitutes_of
from .text.targets import as_span, select_targets
from .types import Substitute

# A batch ends here even if batch_size allows more, so that a stream's Docs keep coming.
_BATCH_TOKENS = 4096

Predictions = list[list[tuple[Token | Span, list[Substitute]]]]


class LexSub(Pipe):
    """Offers the words that could stand in a word's place. Made by nlp.add_pipe("lexsub")."""

    def __init__(
        self, language: str, model: Model, name: str, settings: Settings, scorer: Callable | None
    ) -> None:
        if not (getattr(model, "shims", None) and isinstance(model.shims[0], EncoderShim)):
            raise ValueError("model must be a model's name, or a spacy-lexsub.MaskedLM.v1 block.")
        install_extensions()
        self.name, self.model, self.scorer = name, model, scorer
        preset = PRESETS[settings.preset]
        model.shims[0].default_name = preset.model
        self._suggester = Suggester(
            model.shims[0], language, settings, preset.method.override(settings.method)
        )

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
        found = suggester.suggest(spans, suggester.settings.top_k)
        return [[(target, next(found)) for target in each] for each in targets]

    def set_annotations(self, docs: Iterable[Doc], predictions: Predictions) -> None:
        for doc, found in zip(docs, predictions):
            for stale in list(filter(holds_substitutes, doc.user_data)):
                del doc.user_data[stale]
            for target, substitutes in found:
                set_substitutes(target, substitutes)

    def suggest(self, target: Token | Span, *, top_k: int | None = None) -> list[Substitute]:
        """The substitutes of any token or span, best first. Stores nothing."""
        top_k = self._suggester.settings.top_k if top_k is None else top_k
        check_top_k(top_k)
        return next(self._suggester.suggest([as_span(target)], top_k))

    def rank(
        self, target: Token | Span, candidates: Iterable[str], *, inflect: bool = False
    ) -> list[Substitute]:
        """All the candidates, each scored whole, best first. With `inflect`, they are lemmas."""
        words = (
            None
            if isinstance(candidates, str)
            else list(islice(candidates, MOST_GIVEN_CANDIDATES + 1))
        )
        if words is None or not is_word_list(words):
            raise TypeError('candidates must be a list of strings, such as ["big", "very large"].')
        (shortlist,) = self._suggester.rank([as_span(target)], [words], inflect=inflect)
        return sorted(substitutes_of(shortlist), key=lambda each: -each.score)

    def explain(self, target: Token | Span) -> list[dict[str, Any]]:
        """Each candidate that was scored in full, best first, with its signals by name."""
        shortlist = next(
            self._suggester.shortlists([as_span(target)], self._suggester.settings.top_k)
        )
        if shortlist is None:
            return []
        return [
            {"text": each.text, "score": each.score, "lemma": each.lemma}
            | {name: float(values[i]) for name, values in shortlist.signals.items()}
            for i, each in enumerate(substitutes_of(shortlist))
        ]

    def score(self, examples: Iterable[Any], **kwargs: Any) -> dict[str, Any]:
        # The gold targets are often not ours, so the scorer asks about them.
        return super().score(examples, **{"suggest": self._suggester.suggest, **kwargs})

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        serialization.save(self._suggester, Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "LexSub":
        self._suggester = serialization.load(self._suggester, Path(path))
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
            vars(suggester.settings),
            self.scorer,
        )
        return _unpickle, (*parts, self.to_bytes()), {"error_handler": self.get_error_handler()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)


def _unpickle(
    language: str, model: dict, name: str, settings: dict, scorer: Callable | None, data: bytes
) -> LexSub:
    return LexSub(language, build_model(**model), name, Settings(**settings), scorer).from_bytes(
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
