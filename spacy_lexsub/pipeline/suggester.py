"""Spans in, Substitutes out. The component, evaluation and fitting all go through this."""

import hashlib
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from spacy.tokens import Span

from ..encoder.identity import digest
from ..encoder.model import EncoderShim
from ..lexicon import lexicon_for
from ..method.cascade import Cascade, Shortlist
from ..method.scorers.ranker import Ranker
from ..text.windows import Aligner
from ..types import LONGEST_TARGET, MOST_GIVEN_CANDIDATES, MOST_SUBSTITUTES, Substitute, Target
from . import presets
from .config import Request, Settings
from .methods import Method

# Bounds the memory that one very long Doc takes.
_TARGETS_AT_ONCE = 1024


class Suggester:
    """A method, ranker or choice to verify that is given is a saved pipeline's, and stands."""

    def __init__(
        self,
        shim: EncoderShim,
        language: str,
        settings: Settings,
        method: Method | None = None,
        ranker: Ranker | None = None,
        verifies: bool | None = None,
    ) -> None:
        self.shim, self.language, self.settings = shim, language, settings
        self.lexicon, preset = lexicon_for(language), presets.PRESETS[settings.preset]
        self.method = method or preset.method.override(settings.method)
        presets.check(settings, self.method, shim.name, language, self.lexicon)
        self._ranker, self._verifies = ranker, verifies
        self._process, self._lock = os.getpid(), threading.RLock()

    @cached_property
    def ranker(self) -> Ranker | None:
        """None for the paper's method."""
        if not self.method.fitted:
            return None
        if self._ranker is None and self.settings.ranker:
            return Ranker.read(Path(self.settings.ranker))
        return self._ranker or presets.shipped_ranker(self.shim.encoder, self.lexicon)

    @property
    def would_verify(self) -> bool:
        """Whether it verifies, given a ranker that was fitted to."""
        choices = (
            self.settings.verify,
            self._verifies,
            presets.PRESETS[self.settings.preset].verify,
        )
        return bool(self.lexicon.entailment_model and next(c for c in choices if c is not None))

    @property
    def verifies(self) -> bool:
        able = self.ranker is not None and presets.VERIFIED in self.ranker.stages
        return self.would_verify and (able or bool(self.settings.verify))

    @cached_property
    def assembly(self) -> presets.Assembly:
        shim, name = self.shim, self.lexicon.entailment_model or ""
        presets.check_model(shim.encoder, self.method, shim.name, self.language)
        return presets.Assembly(
            shim.encoder, self.lexicon, self.method, self.settings, lambda: shim.verifier(name)
        )

    def load(self, request: Request | None = None) -> Cascade:
        """The cascade for a request. The first loads the models and the ranker, or raises."""
        with self.alone():
            ranker = self.ranker
            return self.assembly.cascade(request or self.settings, ranker, verify=self.verifies)

    def varied(self, *, method: Method | None = None, **changes: Any) -> "Suggester":
        """Another suggester on the same loaded model, with these changes to the settings."""
        kept = (method or self.method, self._ranker, self._verifies)
        return Suggester(self.shim, self.language, self.settings.changed(**changes), *kept)

    def digest(self) -> str:
        """A hash of the models, method and ranker, by content. It loads them."""
        backend, ranker = self.load().backend, self.ranker
        parts = (self.method, self.shim.dtype, self.verifies, ranker and ranker.to_json())
        found = hashlib.sha256(repr(parts).encode() + backend.pieces.digest())
        found.update(digest(backend.model))
        if self.verifies:
            found.update(digest(self.shim.verifier(self.lexicon.entailment_model or "").model))
        return found.hexdigest()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Threads take turns: torch already spreads one call over the cores."""
        if self._process != os.getpid():
            # A forked worker inherits torch's thread pool without its threads, and would hang.
            torch.set_num_threads(1)
            self._process, self._lock = os.getpid(), threading.RLock()
        with self._lock:
            yield

    def targets(self, spans: Sequence[Span]) -> Iterator[Target | None]:
        aligners: dict[int, Aligner] = {}
        last = {id(span.doc): i for i, span in enumerate(spans)}
        for i, span in enumerate(spans):
            aligner = aligners.pop(id(span.doc), None) or Aligner(
                span.doc,
                self.shim.encoder.pieces,
                self.lexicon,
                spelling=self.settings.spelling,
                # A student's teacher saw no articles, so it has learned to pay them no heed.
                hide_articles=self.method.fitted and not self.method.distilled,
            )
            if i < last[id(span.doc)]:
                aligners[id(span.doc)] = aligner
            yield aligner.target(span)

    def shortlists(self, spans: Sequence[Span], request: Request) -> Iterator[Shortlist]:
        """Each span's fully scored candidates, best first."""
        targets = self.targets(spans)
        for start in range(0, len(spans), _TARGETS_AT_ONCE):
            with self.alone():
                cascade = self.load(request)
                part = zip(spans[start : start + _TARGETS_AT_ONCE], targets)
                usable = [target if target and target.replaceable else None for _, target in part]
                found = iter(cascade.suggest([target for target in usable if target]))
            yield from (next(found) if target else Shortlist([]) for target in usable)

    def suggest(
        self, spans: Sequence[Span], top_k: int | None = None, **overrides: Any
    ) -> Iterator[list[Substitute]]:
        request = self.settings.request(top_k=top_k, **overrides)
        floor = -float("inf") if request.min_score is None else request.min_score
        for shortlist in self.shortlists(spans, request):
            yield [each for each in shortlist.substitutes if each.score >= floor][: request.top_k]

    def rank(
        self, spans: Sequence[Span], given: Sequence[Sequence[str]], *, inflect: bool
    ) -> list[Shortlist]:
        """Each span's given candidates with their scores, in the order given."""
        if any(len(words) > MOST_GIVEN_CANDIDATES for words in given):
            raise ValueError(
                f"There are more than {MOST_GIVEN_CANDIDATES:,} candidates. "
                "Rank them in parts: a word's score does not depend on the others."
            )
        if any(len(word) > LONGEST_TARGET for words in given for word in words):
            raise ValueError(
                f"A candidate is over {LONGEST_TARGET} characters long. "
                "Give words or short phrases."
            )
        with self.alone():
            # With room for every word, no stage is there only to screen.
            cascade, targets = self.load(Request(top_k=MOST_SUBSTITUTES)), []
            for span, target in zip(spans, self.targets(spans)):
                if target is None:
                    raise ValueError(
                        f"The target {span.text[:40]!r} is blank, or has more than "
                        f"{cascade.backend.pieces.longest_word} pieces. "
                        "Choose a word or a short phrase."
                    )
                targets.append(target)
            return cascade.rank(targets, given, inflect=inflect)
