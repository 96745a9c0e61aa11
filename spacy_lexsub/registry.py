"""All that the entry points register. Every spaCy user imports this, so it imports little."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

from .augmentation.defaults import MIN_SCORE, RATE
from .pipeline.extensions import install_extensions

install_extensions()


@registry.architectures("spacy-lexsub.MaskedLM.v1")
def make_masked_lm(
    name: str | None = None,
    revision: str | None = None,
    device: str | None = None,
    dtype: str | None = None,
) -> Model:
    from .encoder.model import build_model
    from .pipeline.config import ModelSettings

    given = {"name": name, "revision": revision, "device": device, "dtype": dtype}
    return build_model(**dict(ModelSettings.of(given, "model.")))


@registry.scorers("spacy-lexsub.Scorer.v1")
def make_scorer() -> Callable:
    from .scoring.scorer import score_examples

    return score_examples


@registry.augmenters("spacy-lexsub.Augmenter.v1")
def make_augmenter(
    pipeline: str | None = "default",
    n: int = 1,
    rate: float = RATE,
    min_score: float = MIN_SCORE,
    protect: list[str] | None = None,
    seed: int = 0,
) -> Callable:
    from .augmentation.augmenter import Augmenter

    return Augmenter(
        pipeline, n=n, rate=rate, min_score=min_score, protect=protect or [], seed=seed
    )


class _Unchosen(str):
    """A default that can be told from the same value in a user's config."""


# The settings are typed loosely so that Settings checks them: its errors name the fix.
@Language.factory(
    "lexsub",
    assigns=["token._.substitutes", "span._.substitutes"],
    default_config={
        "preset": _Unchosen("default"),
        "model": {
            "@architectures": "spacy-lexsub.MaskedLM.v1",
            "name": None,
            "revision": None,
            "device": None,
            "dtype": None,
        },
        "targets": "content",
        "top_k": 10,
        "min_score": None,
        "exclude": [],
        "allow_offensive": False,
        "spelling": "auto",
        "seed": 0,
        "method": {},
        "ranker": None,
        "verify": None,
        "level": None,
        "scorer": {"@scorers": "spacy-lexsub.Scorer.v1"},
    },
)
def make_lexsub(
    nlp: Language,
    name: str,
    preset: Any,
    model: Any,
    targets: Any,
    top_k: Any,
    min_score: Any,
    exclude: Any,
    allow_offensive: Any,
    spelling: Any,
    seed: Any,
    method: Any,
    ranker: Any,
    verify: Any,
    level: Any,
    scorer: Callable | None,
) -> Callable:
    given = locals()
    from .component import LexSub
    from .pipeline.config import Settings

    settings = Settings.of({setting: given[setting] for setting in Settings.model_fields})
    model = make_masked_lm(model) if isinstance(model, str) else model
    any_preset = isinstance(preset, _Unchosen)
    return LexSub(nlp.lang or "xx", model, name, settings, scorer, any_preset=any_preset)
