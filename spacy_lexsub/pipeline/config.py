"""The component's settings, checked when it is made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..lexicon.base import Lexicon
from ..text.targets import TARGET_KINDS, TargetGetter
from .presets import MOST_SUBSTITUTES, PRESETS, Method, is_integer, is_number, one_of

_ENGLISH_MODELS = {
    *(f"bert-{size}-{case}" for size in ("base", "large") for case in ("cased", "uncased")),
    *(f"{family}-{size}" for family in ("roberta", "ModernBERT") for size in ("base", "large")),
    *("distilbert-base-cased", "distilbert-base-uncased", "distilroberta-base"),
}


@dataclass(frozen=True)
class Settings:
    preset: str = "default"
    targets: str | TargetGetter = "content"
    top_k: int = 10
    min_score: float | None = None
    exclude: Sequence[str] = ()
    allow_offensive: bool = False
    spelling: str = "auto"
    seed: int = 0
    method: Mapping[str, Any] = field(default_factory=dict)
    ranker: str | None = None

    def __post_init__(self) -> None:
        is_kind, kinds = one_of(TARGET_KINDS)
        checks = {
            "preset": one_of(PRESETS),
            "targets": (lambda v: callable(v) or is_kind(v), f"{kinds}, or a registered function"),
            "min_score": (lambda v: v is None or is_number(v), "a number, or null"),
            "exclude": (is_word_list, 'a list of words, such as ["big"]'),
            "allow_offensive": (lambda v: isinstance(v, bool), "true or false"),
            "spelling": one_of(("auto", "american", "british")),
            "seed": (lambda v: is_integer(v, -float("inf")), "a whole number"),
            "method": (lambda v: isinstance(v, Mapping), 'a dict, such as {"n_candidates": 20}'),
            "ranker": (lambda v: v is None or isinstance(v, str), "the path of a file, or null"),
        }
        for name, (accepts, expected) in checks.items():
            if not accepts(value := getattr(self, name)):
                raise ValueError(f"The lexsub setting {name} is {value!r}. Use {expected}.")
        check_top_k(self.top_k)

    def check_against(self, method: Method, model: str, language: str, lexicon: Lexicon) -> None:
        """Refuse what cannot be honoured with this method, model and language."""
        if language not in ("en", "xx") and Path(model).name in _ENGLISH_MODELS:
            raise ValueError(
                f"The pipeline's language is {language!r}, but {model!r} knows only English. Set "
                "model.name to a model of that language, or to "
                "'FacebookAI/xlm-roberta-base'."
            )
        if self.ranker and not method.fitted:
            raise ValueError(
                "A ranker needs method.rank_by 'fitted'. Set that, or remove the ranker."
            )
        if self.spelling != "auto" and not (method.fitted and language == "en"):
            raise ValueError("spelling needs English and a fitted preset. Set it to 'auto'.")
        if method.proposer == "wordnet" and not lexicon.has_relations:
            raise ValueError(
                f"There is no wordnet for {language!r}. Set method.proposer to 'dropout'."
            )


def is_word_list(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(word, str) for word in value)


def check_top_k(top_k: Any) -> None:
    if not is_integer(top_k, 1, MOST_SUBSTITUTES):
        raise ValueError(f"top_k is {top_k!r}. Use a whole number from 1 to {MOST_SUBSTITUTES:,}.")
