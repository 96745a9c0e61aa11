"""The fitted ranker and its file: per stage, a small network over signals, and a calibration."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .shortlist import Shortlist

FORMAT = 1
STAGES = ("proposal", "word", "sentence")
_SHIPPED = Path(__file__).parent / "rankers"
_LARGEST_FILE = 10_000_000


@dataclass(frozen=True)
class Network:
    """A weighted sum of the signals, plus one layer of tanh units over them."""

    signals: Sequence[str]
    # [signals, 1 + units]: the first column is the sum's. The signals' scales are folded in.
    weights: np.ndarray
    biases: np.ndarray  # [1 + units]
    outputs: np.ndarray  # [units]

    def inputs(self, shortlist: Shortlist) -> np.ndarray:
        return signal_matrix(shortlist, self.signals)

    def __call__(self, shortlist: Shortlist) -> np.ndarray:
        sums = self.inputs(shortlist) @ self.weights + self.biases
        return sums[:, 0] + np.tanh(sums[:, 1:]) @ self.outputs


def signal_matrix(shortlist: Shortlist, names: Sequence[str]) -> np.ndarray:
    """[candidates, names], where a signal of the target is the same in every row."""
    known: dict[str, Any] = shortlist.context | shortlist.signals
    matrix = np.empty((len(names), len(shortlist.candidates)))
    for row, name in zip(matrix, names):
        if name not in known:
            raise ValueError(
                f"The ranker uses the signal {name!r}, which this pipeline does not have: it was "
                "fitted for another language or by a newer release. Fit one with `lexsub fit`."
            )
        row[:] = known[name]
    return matrix.T


@dataclass(frozen=True)
class Stage:
    network: Network
    # The log-odds of acceptance: weights of "bias", of the network's "merit" and of the context.
    calibration: Mapping[str, float]


def stage_of(shortlist: Shortlist) -> str:
    """The last stage that a list's signals can feed."""
    if "neighbour_change" in shortlist.signals:
        return "sentence"
    return "word" if "validation" in shortlist.signals else "proposal"


@dataclass(frozen=True)
class Ranker:
    stages: Mapping[str, Stage]
    # What it was fitted with, for its readers.
    about: Mapping[str, Any]

    def score_pool(self, shortlist: Shortlist) -> None:
        """Order the candidates before validation, and note how good the pool is."""
        if "proposal" not in self.stages:  # while it is being fitted
            shortlist.scores = np.zeros(len(shortlist.candidates))
            return
        shortlist.scores = self.stages["proposal"].network(shortlist)
        pool = shortlist.scores[: shortlist.pooled]
        shortlist.context["pool"] = float(np.logaddexp.reduce(pool, initial=0))

    def acceptance(self, shortlist: Shortlist) -> np.ndarray:
        """The estimated share of people who would accept each candidate."""
        stage = self.stages[stage_of(shortlist)]
        known: dict[str, Any] = {**shortlist.context, "bias": 1, "merit": stage.network(shortlist)}
        odds = sum(weight * known.get(name, 0) for name, weight in stage.calibration.items())
        return np.exp(-np.logaddexp(0, -np.asarray(odds)))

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
            for name, stage in self.stages.items()
        }
        data = {"format": FORMAT, "about": self.about, "stages": stages}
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
                return cls(
                    {name: _read_stage(data["stages"][name]) for name in STAGES}, data["about"]
                )
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise ValueError(
                f"{path} is cut short or is not a ranker ({error!r}). Copy it again, or write one "
                "with `lexsub fit`."
            ) from error
        raise ValueError(f"{path} has the newer format {version}. Upgrade spacy_lexsub to read it.")

    @classmethod
    def shipped(cls, model: str, *, has_relations: bool) -> "Ranker":
        """The ranker fitted for a model, or else the general one."""
        if not has_relations:
            return cls.read(_SHIPPED / "no-lexicon.json")
        fitted = {path.stem: path for path in _SHIPPED.glob("*.json")}
        return cls.read(fitted.get(Path(model).name, fitted["general"]))


def _read_stage(data: Mapping[str, Any]) -> Stage:
    weights = np.array(list(data["signals"].values()), dtype=float)
    biases, outputs = (np.array(data[name], dtype=float) for name in ("biases", "outputs"))
    calibration = {name: float(weight) for name, weight in data["calibration"].items()}
    if not (weights.shape[1:] == biases.shape == (len(outputs) + 1,) and calibration["merit"] > 0):
        raise ValueError("its weights do not fit together")
    if not np.isfinite([*weights.flat, *biases, *outputs, *calibration.values()]).all():
        raise ValueError("a weight is not a number")
    return Stage(Network(list(data["signals"]), weights, biases, outputs), calibration)


def _one_list_a_line(data: Any, indent: str = "") -> str:
    if not isinstance(data, Mapping) or not data:
        return json.dumps(data)
    inner = indent + "  "
    lines = (f"{inner}{json.dumps(k)}: {_one_list_a_line(v, inner)}" for k, v in data.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
