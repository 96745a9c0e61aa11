"""A ranker is a fitted scorer for each stage. This is its file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...types import MOST_SUBSTITUTES
from ..features import Feature
from ..proposers.pool import PoolSizes
from .fitted import ODDS, POOL, FittedScorer, Network

# Format 2 lists its features and pool, may have any of the stages, and may discount its scores.
FORMAT = 2
_FORMAT_1_STAGES = ("proposal", "word", "sentence")
_SHIPPED = Path(__file__).parent.parent / "rankers"
_LARGEST_FILE = 10_000_000


@dataclass(frozen=True)
class Ranker:
    stages: Mapping[str, FittedScorer]
    # What it was fitted with, for its readers.
    about: Mapping[str, Any]
    # The version of each feature that it needs. Format 1 knew only first versions.
    features: Mapping[str, int] = field(default_factory=dict)
    # Its scores hold only for the pool that it was fitted on.
    pool: PoolSizes = PoolSizes()
    format: int = FORMAT

    def reads(self, signal: str) -> bool:
        return any(signal in stage.network.signals for stage in self.stages.values())

    def needed(self, stages: Mapping[str, Sequence[Feature]]) -> dict[str, list[Feature]]:
        """Of each stage's features, those that the scorers read: no others cost time."""
        wanted, needed = set(), dict[str, list[Feature]]()
        for name, features in reversed(list(stages.items())):
            if name not in self.stages:
                raise ValueError(
                    f"The ranker has no {name!r} stage: it was fitted for another preset, or "
                    "without verify. Fit one with these settings by `lexsub fit`."
                )
            scorer, needed[name] = self.stages[name], []
            wanted |= {*scorer.network.signals, *scorer.calibration, scorer.discount}
            for feature in reversed(features):
                if not wanted.isdisjoint(feature.signals):
                    needed[name].insert(0, feature)
                    wanted.update(feature.needs)
        known = {POOL, ODDS}
        for name, features in stages.items():
            usable = (f for f in features if self.features.get(f.name, 1) == f.version)
            known.update(signal for feature in usable for signal in feature.signals)
            if missing := sorted(set(self.stages[name].network.signals) - known):
                raise ValueError(
                    f"The ranker uses the signal {missing[0]!r}, which this pipeline does not "
                    "have: it was fitted for another model, language or preset, or by a newer "
                    "release. Fit one with `lexsub fit`."
                )
        return needed

    def write(self, path: Path) -> None:
        path.write_text(self.to_json(), "utf-8")

    def to_json(self) -> str:
        stages = {
            name: {
                "signals": dict(zip(stage.network.signals, stage.network.weights.tolist())),
                "biases": stage.network.biases.tolist(),
                "outputs": stage.network.outputs.tolist(),
                "calibration": stage.calibration,
            }
            | ({"discount": stage.discount} if stage.discount else {})
            for name, stage in self.stages.items()
        }
        needs = {"features": self.features, "pool": self.pool._asdict()} if self.format > 1 else {}
        data = {"format": self.format, "about": self.about, **needs, "stages": stages}
        return _one_list_a_line(data) + "\n"

    @classmethod
    def read(cls, path: Path) -> "Ranker":
        if not path.is_file():
            raise FileNotFoundError(f"There is no ranker at {path}. Write one with `lexsub fit`.")
        try:
            with path.open("rb") as file:
                data = json.loads(file.read(_LARGEST_FILE))
            version = data["format"]
            if version <= FORMAT:
                names = data["stages"] if version > 1 else _FORMAT_1_STAGES
                stages = {name: _read_stage(data["stages"][name]) for name in names}
                features = dict(data["features"]) if version > 1 else {}
                return cls(stages, data["about"], features, _read_pool(data), version)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise ValueError(
                f"{path} is cut short or is not a ranker ({error!r}). Copy it again, or write one "
                "with `lexsub fit`."
            ) from error
        raise ValueError(f"{path} has the newer format {version}. Upgrade spacy_lexsub to read it.")

    @classmethod
    def shipped(cls, name: str) -> "Ranker":
        return cls.read(_SHIPPED / f"{name}.json")


def _read_pool(data: Mapping[str, Any]) -> PoolSizes:
    pool = PoolSizes(**data.get("pool", {}))
    if not (pool.model and all(type(n) is int and 0 <= n <= MOST_SUBSTITUTES for n in pool)):
        raise ValueError("its pool has impossible sizes")
    return pool


def _read_stage(data: Mapping[str, Any]) -> FittedScorer:
    weights = np.array(list(data["signals"].values()), dtype=float)
    biases, outputs = (np.array(data[name], dtype=float) for name in ("biases", "outputs"))
    calibration = {name: float(weight) for name, weight in data["calibration"].items()}
    if not (weights.shape[1:] == biases.shape == (len(outputs) + 1,) and calibration["merit"] > 0):
        raise ValueError("its weights do not fit together")
    if not np.isfinite([*weights.flat, *biases, *outputs, *calibration.values()]).all():
        raise ValueError("a weight is not a number")
    network = Network(list(data["signals"]), weights, biases, outputs)
    return FittedScorer(network, calibration, data.get("discount"))


def _one_list_a_line(data: Any, indent: str = "") -> str:
    if not isinstance(data, Mapping) or not data:
        return json.dumps(data)
    inner = indent + "  "
    lines = (f"{inner}{json.dumps(k)}: {_one_list_a_line(v, inner)}" for k, v in data.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
