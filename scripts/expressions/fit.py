"""python -m scripts.expressions.fit STREUSLE [--write] [--preset NAME]"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import spacy
import typer

from spacy_lexsub.lexicon.en.binding import FORMAT, WEIGHTS

from .streusle import FOLDS, Item, fit, items

_HIGH = 0.65  # a bound that leaves no word a score of 0.4
_FLOOR = 0.5


def main(
    streusle: Annotated[Path, typer.Argument(exists=True, help="streusle.ud_dev.conllulex")],
    tagger: str = "en_core_web_sm",
    write: Annotated[bool, typer.Option(help="Replace the shipped weights")] = False,
    preset: Annotated[str | None, typer.Option(help="Also report what this preset offers")] = None,
    device: str | None = None,
) -> None:
    """Fit the chance that a word is bound, and report it cross-validated by document."""
    weights = {}
    for name, pipeline in {"tagged": tagger, "untagged": None}.items():
        found = items(streusle, pipeline)
        weights[name] = fit(found)
        found = [item for item in found if not item.is_name]
        print(f"{name}, {FOLDS} folds:", json.dumps(figures(found)))
        if preset:
            print(f"{name}, {preset}:", json.dumps(offered(found, preset, device)))
    if write:
        WEIGHTS.write_text(json.dumps({"format": FORMAT, **weights}, indent=2) + "\n", "utf-8")


def figures(found: Sequence[Item]) -> dict[str, float]:
    """A word that is no target, such as a part of a hyphenated one, counts as wholly bound."""
    fixed, free = (
        np.array([item.bound if item.served else 1.0 for item in found if item.gold == gold])
        for gold in ("fixed", "free")
    )
    served_fixed, served_free = fixed[fixed < 1], free[free < 1]
    return _rounded(
        {
            "fixed words": len(fixed),
            "free words": len(free),
            "fixed, not served": np.mean(fixed == 1),
            "free, not served": np.mean(free == 1),
            "AUC of the served": (np.sign(served_fixed[:, None] - served_free).mean() + 1) / 2,
            f"served fixed, at {_HIGH} or more": np.mean(served_fixed >= _HIGH),
            f"served free, at {_HIGH} or more": np.mean(served_free >= _HIGH),
            "served free, median": np.median(served_free),
            "served free, mean": np.mean(served_free),
        }
    )


def offered(found: Sequence[Item], preset: str, device: str | None = None) -> dict[str, float]:
    """How many words get a substitute at 0.5, with the out-of-fold bound for the shipped one."""
    model = {"model": {"@architectures": "spacy-lexsub.MaskedLM.v1", "device": device}}
    config = {"preset": preset, "top_k": 1, **(model if device else {})}
    lexsub = spacy.blank("en").add_pipe("lexsub", config=config)
    docs = list(dict.fromkeys(item.span.doc for item in found))
    for _ in lexsub.pipe(docs):  # type: ignore[attr-defined]
        pass
    something: dict[str, list[bool]] = {"fixed": [], "weak": [], "free": []}
    for item in found:
        best = max((each.score for each in item.span._.substitutes), default=0)
        score = best / (1 - item.shipped_bound) * (1 - item.bound)
        something[item.gold].append(score >= _FLOOR)
    return _rounded(
        {
            f"fixed words with nothing at {_FLOOR}": 1 - np.mean(something["fixed"]),
            f"free words with something at {_FLOOR}": np.mean(something["free"]),
        }
    )


def _rounded(values: dict) -> dict[str, float]:
    return {name: round(float(value), 3) for name, value in values.items()}


if __name__ == "__main__":
    typer.run(main)
