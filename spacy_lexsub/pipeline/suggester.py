"""Finds substitutes for spans. The component, evaluation and fitting all go through this."""

import hashlib
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from spacy.tokens import Span

from ..encoder.model import EncoderShim
from ..lexicon import lexicon_for
from ..method.engine import Engine, Scoring
from ..method.fitted import FittedScoring
from ..method.paper import PaperScoring
from ..method.ranker import Ranker
from ..method.shortlist import Shortlist
from ..method.words import Offers, Words
from ..text.windows import Aligner
from ..types import Substitute, Target
from .config import Settings
from .presets import LONGEST_TARGET, MOST_GIVEN_CANDIDATES, Method

# Bounds the memory that one very long Doc takes.
_TARGETS_AT_ONCE = 1024


class Suggester:
    def __init__(
        self,
        shim: EncoderShim,
        language: str,
        settings: Settings,
        method: Method,
        ranker: Ranker | None = None,
    ) -> None:
        self.shim, self.language, self.settings, self.method = shim, language, settings, method
        self.lexicon = lexicon_for(language)
        settings.check_against(method, shim.name, language, self.lexicon)
        self._ranker = ranker
        self._process, self._lock = os.getpid(), threading.RLock()

    @property
    def ranker(self) -> Ranker:
        if self._ranker is None and self.settings.ranker:
            self._ranker = Ranker.read(Path(self.settings.ranker))
        elif self._ranker is None:
            self._ranker = Ranker.shipped(self.shim.name, has_relations=self.lexicon.has_relations)
        return self._ranker

    @cached_property
    def engine(self) -> Engine:
        settings, method = self.settings, self.method
        ranker = self.ranker if method.fitted else None
        encoder = self.shim.encoder
        parts = (encoder, Words(encoder, self.lexicon), method, settings.seed)
        scoring: Scoring = FittedScoring(*parts, ranker) if ranker else PaperScoring(*parts)
        offers = Offers(
            self.lexicon,
            settings.exclude,
            allow_offensive=settings.allow_offensive,
            drop_in=method.fitted,
        )
        return Engine(encoder, scoring, offers, method)

    def load(self) -> Engine:
        """Load the model and ranker now, and raise if that fails."""
        with self.alone():
            return self.engine

    def varied(
        self, *, method: Method | None = None, ranker: Ranker | None = None, **changes: Any
    ) -> "Suggester":
        """Another suggester on the same loaded model, with these changes to the settings."""
        settings = replace(self.settings, **changes)
        return Suggester(
            self.shim, self.language, settings, method or self.method, ranker or self._ranker
        )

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
        doc, aligner = None, None
        for span in spans:
            if aligner is None or span.doc is not doc:
                doc = span.doc
                aligner = Aligner(
                    doc,
                    self.engine.encoder.pieces,
                    self.lexicon,
                    spelling=self.settings.spelling,
                    hide_articles=self.method.fitted,
                )
            yield aligner.target(span)

    def shortlists(self, spans: Sequence[Span], top_k: int) -> Iterator[Shortlist | None]:
        """Each span's candidates, best first; None for what nothing can stand in for."""
        targets = self.targets(spans)
        for start in range(0, len(spans), _TARGETS_AT_ONCE):
            with self.alone():
                pairs = zip(spans[start : start + _TARGETS_AT_ONCE], targets)
                usable = [
                    target if target and target.replaceable else None for span, target in pairs
                ]
                found = iter(self.engine.suggest([target for target in usable if target], top_k))
            yield from (next(found) if target else None for target in usable)

    def digest(self) -> str:
        """A hash of what decides the results, but for the settings. It loads the model."""
        digest = hashlib.sha256(repr(self.method).encode())
        digest.update(self.ranker.to_json().encode() if self.method.fitted else b"")
        for weights in self.load().encoder.model.state_dict().values():
            digest.update(weights.cpu().flatten().view(torch.uint8).numpy())
        return digest.hexdigest()

    def suggest(self, spans: Sequence[Span], top_k: int) -> Iterator[list[Substitute]]:
        floor = self.settings.min_score
        for shortlist in self.shortlists(spans, top_k):
            found = substitutes_of(shortlist)[:top_k] if shortlist else []
            yield [each for each in found if floor is None or each.score >= floor]

    def rank(
        self, spans: Sequence[Span], given: Sequence[Sequence[str]], *, inflect: bool
    ) -> list[Shortlist]:
        """Each span's given candidates with their scores, in the order given."""
        for words in given:
            if len(words) > MOST_GIVEN_CANDIDATES:
                raise ValueError(
                    f"There are more than {MOST_GIVEN_CANDIDATES:,} candidates. "
                    "Rank them in parts: a word's score does not depend on the others."
                )
            if any(len(word) > LONGEST_TARGET for word in words):
                raise ValueError(
                    f"A candidate is over {LONGEST_TARGET} characters long. "
                    "Give words or short phrases."
                )
        with self.alone():
            targets = []
            for span, target in zip(spans, self.targets(spans)):
                if target is None:
                    raise ValueError(
                        f"The target {span.text[:40]!r} is blank, or has more than "
                        f"{self.engine.encoder.pieces.longest_word} pieces. "
                        "Choose a word or a short phrase."
                    )
                targets.append(target)
            return self.engine.rank(targets, given, inflect=inflect)


def substitutes_of(shortlist: Shortlist) -> list[Substitute]:
    pairs = zip(shortlist.candidates, shortlist.scores.tolist())
    return [Substitute(candidate.text, score, candidate.lemma) for candidate, score in pairs]
