"""A method is the numbers that shape a cascade. Presets have one, and users may override it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from .config import MethodSettings

_WORDS_IN_A_SENTENCE = 25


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

    @property
    def distilled(self) -> bool:
        return self.proposer == "student"

    def screens(self, n: int, finalists: int) -> bool:
        """Whether picking finalists by one-row probes takes fewer rows than probing all n fully."""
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
        MethodSettings.of(values, "method.")
        if self.distilled and (others := sorted(values.keys() - {"n_candidates"})):
            raise ValueError(
                f"method.{others[0]} needs a masked LM, and the instant preset runs a student. "
                "Remove it, or use another preset."
            )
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
