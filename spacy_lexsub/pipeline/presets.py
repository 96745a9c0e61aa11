"""The presets, and the checks on the `method` values that override them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..types import LONGEST_TARGET, MOST_GIVEN_CANDIDATES, MOST_SUBSTITUTES  # noqa: F401

_WORDS_IN_A_SENTENCE = 25

PROPOSERS = ("dropout", "keep", "mask", "wordnet")
RANKINGS = ("combined", "proposal", "validation", "word_similarity", "fitted")


@dataclass(frozen=True)
class Method:
    proposer: str = "dropout"
    dropout: float = 0.3
    n_candidates: int = 50
    rank_by: str = "combined"
    alpha: float = 0.01
    neighbours: int | None = None
    # Layers; a preset may give a share of them, so that it serves any encoder.
    depth: int | float | None = None
    # Whether a larger top_k raises n_candidates, as it does unless the user set that.
    elastic: bool = True

    @property
    def fitted(self) -> bool:
        return self.rank_by == "fitted"

    def cascades(self, n: int, finalists: int) -> bool:
        """Whether picking finalists by one-row probes takes fewer rows than probing all n fully."""
        if not self.fitted or self.depth == 0:
            return False
        rows = 1 + (_WORDS_IN_A_SENTENCE if self.neighbours is None else self.neighbours)
        return n + finalists * rows < n * rows

    def layers(self, available: int) -> int:
        if isinstance(self.depth, float):
            return max(1, round(self.depth * available))
        if self.depth is not None and self.depth > available:
            raise ValueError(
                f"method.depth is {self.depth}, but the model has {available} layers. "
                "Lower it, or use null for all of them."
            )
        return available if self.depth is None else self.depth

    def override(self, values: Mapping[str, Any]) -> "Method":
        for name, value in values.items():
            if name not in _CHECKS:
                raise ValueError(f"method has no value {name!r}. Use {', '.join(_CHECKS)}.")
            accepts, expected = _CHECKS[name]
            if not accepts(value):
                raise ValueError(f"method.{name} is {value!r}. Use {expected}.")
        method = replace(self, **values, elastic=self.elastic and "n_candidates" not in values)
        unused = {
            "alpha": method.rank_by != "combined" and "rank_by 'combined'",
            "dropout": method.proposer in ("keep", "mask") and "proposer 'dropout'",
            "neighbours": method.depth == 0 and values.get("neighbours") and "a depth above 0",
        }
        for name, needs in unused.items():
            if name in values and needs:
                raise ValueError(
                    f"method.{name} has no effect without {needs}. Set that, or remove it."
                )
        if method.depth == 0 and method.rank_by not in ("fitted", "proposal"):
            raise ValueError(
                f"rank_by {method.rank_by!r} needs validation. Set method.depth above 0."
            )
        return method


@dataclass(frozen=True)
class Preset:
    model: str
    method: Method


_BASE, _LARGE = "google-bert/bert-base-uncased", "google-bert/bert-large-uncased"
PRESETS = {
    "paper": Preset(_LARGE, Method()),
    "fast": Preset(_BASE, Method(rank_by="fitted", n_candidates=10, neighbours=0, depth=0)),
    "default": Preset(_BASE, Method(rank_by="fitted", n_candidates=16, neighbours=1, depth=0.5)),
    "accurate": Preset(
        "FacebookAI/roberta-large",
        Method(rank_by="fitted", n_candidates=30, neighbours=2, depth=2 / 3),
    ),
}


def is_integer(value: Any, lowest: float, highest: float = float("inf")) -> bool:
    return isinstance(value, int) and not isinstance(value, bool) and lowest <= value <= highest


def is_number(value: Any, lowest: float = -1e30, highest: float = 1e30) -> bool:
    return (
        isinstance(value, int | float)
        and not isinstance(value, bool)
        and lowest <= value <= highest
    )


def one_of(options: Collection[str]) -> tuple[Callable[[Any], bool], str]:
    """A check and its description."""
    return lambda value: isinstance(value, str) and value in options, "one of " + ", ".join(options)


_CHECKS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "proposer": one_of(PROPOSERS),
    "dropout": (lambda v: is_number(v, 0, 1), "a share from 0 to 1"),
    "n_candidates": (
        lambda v: is_integer(v, 1, MOST_SUBSTITUTES),
        f"a whole number from 1 to {MOST_SUBSTITUTES:,}",
    ),
    "rank_by": one_of(RANKINGS),
    "alpha": (lambda v: is_number(v, 0), "a number of at least 0"),
    "neighbours": (lambda v: v is None or is_integer(v, 0), "a number of words, or null for exact"),
    "depth": (lambda v: v is None or is_integer(v, 0), "a number of layers, or null for all"),
}
