"""The presets, and the one place that assembles a Cascade."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, cast

from ..encoder.backend import Backend, ProbingBackend, Verifier
from ..encoder.identity import known_model
from ..encoder.judge import Judge
from ..encoder.student import Student
from ..encoder.student_files import SHIPPED
from ..lexicon import language_of_model
from ..lexicon.base import Lexicon
from ..method import filters
from ..method.cascade import Cascade, Filter, Proposer, Scorer, Stage
from ..method.features import Feature
from ..method.features.embeddings import Embeddings
from ..method.features.entailment import Entailment
from ..method.features.fluency import Fluency, Frame
from ..method.features.form import Form
from ..method.features.lexical import (
    Collocation,
    Expression,
    Frequency,
    PairLabels,
    Senses,
    SwapRates,
)
from ..method.features.precedent import Precedent
from ..method.features.proposal import PaperProposal, ProposalRows
from ..method.features.student import StudentScores
from ..method.features.validation import JUDGEMENT, Validation
from ..method.level import Level
from ..method.proposers.paper import PaperProposer
from ..method.proposers.pool import PoolProposer, PoolSizes
from ..method.proposers.rows import Row
from ..method.proposers.student import StudentProposer
from ..method.scorers.equations import WeightedSum
from ..method.scorers.ranker import Ranker
from ..method.scorers.tapered import Tapered
from ..method.vocabulary import Vocabulary
from ..method.wording import Wording
from .config import Request, Settings
from .methods import Method

FINALISTS = 10
VERIFIED = "verified"  # the name of verify's stage


@dataclass(frozen=True)
class Preset:
    model: str
    method: Method
    verify: bool = False
    # What `fit` gives a new ranker. Time outside the model grows with the pool.
    pool: PoolSizes = PoolSizes(32, 14, 16)
    # The features that it leaves out: beside the rest, they add too little for their time.
    skips: tuple[str, ...] = (Collocation.name, Embeddings.name)


_BASE, _LARGE = "google-bert/bert-base-uncased", "google-bert/bert-large-uncased"
PRESETS = {
    "paper": Preset(_LARGE, Method()),
    "instant": Preset(
        SHIPPED, Method("student", rank_by="fitted", n_candidates=10, neighbours=0, depth=0)
    ),
    "fast": Preset(_BASE, Method(rank_by="fitted", n_candidates=10, neighbours=0, depth=0)),
    "default": Preset(_BASE, Method(rank_by="fitted", n_candidates=12, neighbours=1, depth=0.5)),
    "accurate": Preset(
        "FacebookAI/roberta-large",
        Method(rank_by="fitted", n_candidates=30, neighbours=2, depth=2 / 3),
        verify=True,
        pool=PoolSizes(70, 50, 20),
        skips=(),
    ),
}


def check(settings: Settings, method: Method, model: str, language: str, lexicon: Lexicon) -> None:
    """Refuse what cannot be honoured with this method, model and language."""
    known = language_of_model(Path(model).name)
    if known and language not in (known, "xx"):
        raise ValueError(
            f"The pipeline's language is {language!r}, but {model!r} knows only {known!r}. Set "
            "model.name to a model of that language, or to 'FacebookAI/xlm-roberta-base'."
        )
    if settings.spelling not in ("auto", *lexicon.spellings):
        choices = ", ".join(["auto", *lexicon.spellings])
        raise ValueError(f"spelling is {settings.spelling!r}. For {language!r}, use {choices}.")
    if settings.verify and not lexicon.entailment_model:
        raise ValueError(f"There is no entailment model for {language!r}. Leave verify out.")
    if method.proposer == "wordnet" and not lexicon.has_relations:
        raise ValueError(f"There is no wordnet for {language!r}. Set method.proposer to 'dropout'.")
    for name in () if method.fitted else ("ranker", "spelling", "verify"):
        if getattr(settings, name) not in (None, False, "auto"):
            raise ValueError(
                f"{name} needs a fitted preset, or method.rank_by 'fitted'. Use one, or remove it."
            )
    check_level(settings, method, lexicon)


def check_level(request: Request, method: Method, lexicon: Lexicon) -> None:
    if request.level and not lexicon.has_ease:
        raise ValueError(
            "level needs to know how easy words are, which is not known for this pipeline's "
            "language. Leave level out."
        )
    if request.level and not method.fitted:
        raise ValueError(
            "level needs a fitted preset, or method.rank_by 'fitted'. Use one, or leave level out."
        )


def check_model(backend: Backend, method: Method, name: str, language: str) -> None:
    """Refuse what shows only once the model is loaded."""
    if not isinstance(backend, Student):
        if method.distilled:
            raise ValueError(
                f"The model {name!r} is not a student, which the instant preset needs. Set "
                "model.name to a folder that `lexsub distil` wrote, or use another preset."
            )
    elif not method.distilled:
        raise ValueError(f"The model {name!r} is a student. Set preset to 'instant'.")
    elif backend.language != language:
        raise ValueError(
            f"The pipeline's language is {language!r}, but {name!r} knows only "
            f"{backend.language!r}. Set model.name to a student of that language, or use another "
            "preset."
        )


def shipped_ranker(backend: Backend, lexicon: Lexicon) -> Ranker:
    """The ranker fitted for a model's weights, or else the general one."""
    if not lexicon.has_relations:
        return Ranker.shipped("no-lexicon")
    own = "instant" if isinstance(backend, Student) else known_model(backend)
    ranker = Ranker.shipped(own or "general")
    # Verifying reads only the calibrated odds of the stage before, so one fit serves them all.
    lender = Ranker.shipped("roberta-large")
    return replace(
        ranker,
        stages={**ranker.stages, VERIFIED: lender.stages[VERIFIED]},
        features={**lender.features, **ranker.features},
        format=lender.format,  # format 1 would lose the stage when saved
    )


class Plan(NamedTuple):
    """A fitted stage before it has a scorer."""

    features: Sequence[Feature]
    keep: int


class Assembly:
    """The parts that are slow to make, and the cascades that are quickly made of them."""

    def __init__(
        self,
        backend: Backend,
        lexicon: Lexicon,
        method: Method,
        settings: Settings,
        verifier: Callable[[], Verifier],
    ) -> None:
        self.backend, self._lexicon, self._method = backend, lexicon, method
        self._settings, self._verifier = settings, verifier
        self._wording = Wording(backend.pieces, lexicon)
        self._model = cast(ProbingBackend, backend)
        self._depth = 0 if method.distilled else method.layers(self._model.n_layers)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._model, self._lexicon)

    @cached_property
    def _judge(self) -> Judge | None:
        """A judge knows one model's states, and the English examples."""
        name = known_model(self.backend) if self._lexicon.has_relations else None
        return Judge.shipped(name).to(self.backend.device) if name else None

    @property
    def features_to_skip(self) -> tuple[str, ...]:
        """With no lexicon, there is no feature to spare."""
        return PRESETS[self._settings.preset].skips if self._lexicon.has_relations else ()

    @property
    def pool_to_fit(self) -> PoolSizes:
        """With no lexicon, the model's words are all that there is."""
        return PRESETS[self._settings.preset].pool if self._lexicon.has_relations else PoolSizes()

    def cascade(self, request: Request, ranker: Ranker | None, *, verify: bool) -> Cascade:
        """With no ranker, the paper's."""
        method = self._method
        n = max(method.n_candidates, request.top_k if method.elastic else 0)
        if ranker is None:
            return self.of_stages(self._paper_stages(n), request, PoolSizes())
        finalists = max(FINALISTS, request.top_k)
        # One-row probes only choose the finalists: every score that a user sees is a full one.
        screen, judge = method.screens(n, finalists), ranker.reads(JUDGEMENT)
        plans = self.plans(n, finalists, screen=screen, verify=verify, judge=judge)
        needed = ranker.needed({name: plan.features for name, plan in plans.items()})
        scorers: dict[str, Scorer] = dict(ranker.stages)
        if method.distilled:
            scorers["proposal"] = Tapered(scorers["proposal"])
        stages = [Stage(name, needed[name], scorers[name], plans[name].keep) for name in plans]
        return self.of_stages(stages, request, ranker.pool)

    def of_stages(self, stages: Sequence[Stage], request: Request, pool: PoolSizes) -> Cascade:
        check_level(request, self._method, self._lexicon)
        wishes = self._wishes(request)
        # A word may have no simpler one, and a wider draw would only find poor ones, slowly.
        at_least = min(request.top_k, stages[0].keep) if wishes and not request.level else 0
        if request.level:
            stages = Level.shipped(request.level).leading(stages, self._lexicon)
        return Cascade(
            self.backend,
            self._proposer(pool),
            [*wishes, *self._filters],
            stages,
            self._wording.spell if self._method.fitted else lambda word, target: word,
            at_least=at_least,
        )

    def plans(
        self, n: int, finalists: int, *, screen: bool, verify: bool, judge: bool
    ) -> Mapping[str, Plan]:
        """The fitted stages, with every feature that a ranker may use."""
        model, lexicon, neighbours = self._model, self._lexicon, self._method.neighbours
        plans = {"proposal": Plan(self._first_features(), n)}
        head = self._judge if judge and self._depth else None
        validation = partial(Validation, model, depth=self._depth, standardise=True, judge=head)
        if self._depth and (screen or neighbours == 0):
            plans["word"] = Plan([validation(0)], finalists if screen else n)
        if self._depth and neighbours != 0:
            plans["sentence"] = Plan([validation(neighbours), Frame(model)], n)
        if verify:
            last = list(plans)[-1]
            plans[last] = plans[last]._replace(keep=min(n, finalists))
            plans[VERIFIED] = Plan([Entailment(self._verifier(), lexicon)], n)
        return plans

    def _first_features(self) -> list[Feature]:
        lexicon = self._lexicon
        if isinstance(self.backend, Student):
            # The others would cost more than the student does, and add little to what it knows.
            first = [StudentScores(self.backend), Expression(), PairLabels(lexicon)]
            return first + [
                f(lexicon) for f in (Senses, SwapRates, Precedent) * lexicon.has_relations
            ]
        embeddings = Embeddings(self._vocabulary, self._model.pieces)
        first = [ProposalRows(), Fluency(), embeddings, Form(), Expression()]
        if not lexicon.has_relations:
            return first
        lexical = (Frequency, Senses, PairLabels, Collocation, SwapRates, Precedent)
        return first + [feature(lexicon) for feature in lexical]

    def _paper_stages(self, n: int) -> list[Stage]:
        method = self._method
        stages = [Stage("proposal", [PaperProposal()], WeightedSum({"proposal": 1}), n)]
        if method.rank_by == "proposal":
            return stages
        equation_3 = {"validation": 1, "proposal": method.alpha}
        scorer = WeightedSum(equation_3 if method.rank_by == "combined" else {method.rank_by: 1})
        validation = Validation(self._model, method.neighbours, self._depth, standardise=False)
        return [*stages, Stage("validation", [validation], scorer, n)]

    def _proposer(self, pool: PoolSizes) -> Proposer:
        if isinstance(self.backend, Student):
            return StudentProposer(self.backend, self._wording)
        method = self._method
        dropout = {"mask": None, "keep": 0}.get(method.proposer, method.dropout)
        parts = (Row(self._model, dropout, self._settings.seed), self._vocabulary, self._wording)
        if method.fitted:
            return PoolProposer(*parts, method.proposer == "wordnet", pool)
        return PaperProposer(*parts, method.neighbours, method.proposer == "wordnet")

    @cached_property
    def _filters(self) -> list[Filter]:
        careful, fitted = not self._settings.allow_offensive, self._method.fitted
        chosen = {
            filters.inoffensive: careful,
            filters.same_group: careful or fitted,
            filters.fitting: fitted,
            filters.in_dialect: fitted,
            filters.same_thing: fitted,
        }
        return [partial(passes, self._lexicon) for passes, on in chosen.items() if on]

    def _wishes(self, request: Request) -> list[Filter]:
        """The user's own filters."""
        excluded = filters.forms_of(self._lexicon, request.exclude)
        wishes: list[Filter] = [Level.shipped(request.level).passes] if request.level else []
        return [*wishes, partial(filters.not_excluded, excluded)] if excluded else wishes
