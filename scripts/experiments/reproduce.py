"""The paper's experiments: python -m scripts.experiments.reproduce OUTPUT --config CONFIG.

Each item's candidates are scored once and stored; every row, alpha and seed is read off those.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.language import Language

from spacy_lexsub.cli.options import Data, PipelineOptions, command
from spacy_lexsub.evaluation.datasets import load_dataset, load_sample
from spacy_lexsub.evaluation.evaluate import summarise_seeds
from spacy_lexsub.evaluation.items import Dataset, Item, prepared_spans
from spacy_lexsub.evaluation.journal import run_resumably
from spacy_lexsub.method.cascade import Shortlist
from spacy_lexsub.pipeline.suggester import Suggester
from spacy_lexsub.pipelines import suggester_of
from spacy_lexsub.scoring.metrics import Counts, gap_counts, semeval_counts

from .plots import plot_sweeps

ALPHAS = (0, 0.001, 0.005, 0.01, 0.05, 0.1)
RATES = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8)
EXAMPLE = ("The wine he sent to me as my birthday gift is too strong to drink.", 12)

Stored = dict[str, Any]


class Scorer:
    """Finds all the scores that the experiments need of an item."""

    def __init__(self, nlp: Language, seeds: int) -> None:
        self._nlp, self._suggester = nlp, suggester_of(nlp)
        rate = self._suggester.method.dropout
        self._proposers = {
            name: self._proposer(name, rate, 0) for name in ("keep", "mask", "wordnet")
        }
        for each in {*RATES, rate}:
            for seed in range(seeds):
                self._proposers[f"dropout {each} {seed}"] = self._proposer("dropout", each, seed)
        self._validated = [
            "keep",
            "mask",
            "wordnet",
            *(f"dropout {rate} {s}" for s in range(seeds)),
        ]

    def _proposer(self, name: str, rate: float, seed: int) -> Suggester:
        method = replace(self._suggester.method, proposer=name, dropout=rate, rank_by="proposal")
        return self._suggester.varied(method=method, seed=seed)

    def __call__(self, items: Sequence[Item]) -> list[Stored]:
        spans, n = prepared_spans(self._nlp, items, raw=False), self._suggester.method.n_candidates
        given = [item.candidates for item in items]
        stored: list[Stored] = [{"proposed": {}, "given": {}} for _ in items]
        with self._suggester.load().backend.remembering():
            for name, proposer in self._proposers.items():
                for each, found in zip(stored, proposer.suggest(spans, n)):
                    each["proposed"][name] = [(s.text, s.lemma, s.score) for s in found]
                if name.startswith("dropout") and name in self._validated:
                    for each, ranked in zip(stored, proposer.rank(spans, given, inflect=True)):
                        each["given"][name] = [s.score for s in ranked.substitutes]
                        each["forms"] = [s.text for s in ranked.substitutes]
            # Validation does not depend on the proposer or the seed, so each word needs it once.
            words = [
                sorted(
                    {
                        *each["forms"],
                        *(row[0] for name in self._validated for row in each["proposed"][name]),
                    }
                )
                for each in stored
            ]
            for each, own, ranked in zip(
                stored, words, self._suggester.rank(spans, words, inflect=False)
            ):
                each |= {
                    name: _by_word(own, ranked, name) for name in ("validation", "word_similarity")
                }
        return stored


def _by_word(words: Sequence[str], shortlist: Shortlist, signal: str) -> dict[str, float]:
    return dict(zip(words, shortlist.signal(signal).tolist()))


def results(
    dataset: Dataset, stored: dict[str, Stored], seeds: int, rate: float, alpha: float
) -> dict[str, Any]:
    """Each experiment's metrics. An equation takes a word's stored scores and its s_p."""
    Equation = Callable[[Stored, str, float], float]

    def combined(weight: float) -> Equation:
        return lambda each, word, proposal: each["validation"][word] + weight * proposal

    def proposal_alone(each: Stored, word: str, proposal: float) -> float:
        return proposal

    def generate(item: Item, name: str, equation: Equation) -> Counts:
        each = stored[item.id]
        rows = sorted(each["proposed"][name], key=lambda row: -equation(each, row[0], row[2]))
        return semeval_counts(item.gold, [row[1] for row in rows])

    def rank(item: Item, name: str, equation: Equation) -> Counts:
        each = stored[item.id]
        rows = sorted(
            zip(item.candidates, each["forms"], each["given"][name]),
            key=lambda row: -equation(each, *row[1:]),
        )
        return gap_counts(item.ranking_gold, [row[0] for row in rows], single_words=True)

    def row(
        task: Callable[..., Counts], proposer: str, equation: Equation, at: float = rate
    ) -> dict[str, float]:
        names = (
            [f"dropout {at} {seed}" for seed in range(seeds)]
            if proposer == "dropout"
            else [proposer]
        )
        return summarise_seeds(
            [[task(item, name, equation) for item in dataset.items] for name in names]
        )

    return {
        "generation": {
            "dropout, (3)": row(generate, "dropout", combined(alpha)),
            **{
                f"{p}, (2)": row(generate, p, combined(0))
                for p in ("dropout", "keep", "mask", "wordnet")
            },
            **{f"{p}, (1)": row(generate, p, proposal_alone) for p in ("dropout", "keep", "mask")},
        },
        "ranking": {
            "(3)": row(rank, "dropout", combined(alpha)),
            "(1)": row(rank, "dropout", proposal_alone),
            "(2)": row(rank, "dropout", combined(0)),
            "word similarity": row(
                rank, "dropout", lambda each, word, _: each["word_similarity"][word]
            ),
        },
        "alpha": {str(each): row(rank, "dropout", combined(each)) for each in ALPHAS},
        "alpha_generation": {
            str(each): row(generate, "dropout", combined(each)) for each in ALPHAS
        },
        "rate": {str(each): row(generate, "dropout", proposal_alone, each) for each in RATES},
    }


def example(nlp: Language) -> dict[str, Any]:
    suggester, (text, index) = suggester_of(nlp), EXAMPLE
    spans = [nlp.make_doc(text)[index : index + 1]]
    shown: dict[str, Any] = {}
    for name in ("keep", "mask", "dropout"):
        proposer = suggester.varied(
            method=replace(suggester.method, proposer=name, rank_by="proposal")
        )
        shown[name] = [each.text for each in next(proposer.suggest(spans, 6))]
    words = ["hot", "tough", "powerful"]
    return shown | {
        "validation": _by_word(
            words, suggester.rank(spans, [words], inflect=False)[0], "validation"
        )
    }


def reproduce(
    output: Annotated[
        Path, typer.Argument(file_okay=False, help="Folder for scores, results and plots")
    ],
    options: PipelineOptions,
    data: Data = Path("assets"),
    ls07: Annotated[str, typer.Option(help="ls07-trial or ls07-test")] = "ls07-trial",
    coinco_items: Annotated[int, typer.Option(min=1)] = 300,
    seeds: Annotated[int, typer.Option(min=1)] = 5,
) -> None:
    """Run the proposer, ranker, alpha and dropout-rate experiments."""
    nlp = options.load()
    method = suggester_of(nlp).method
    if method.rank_by != "combined":
        raise ValueError(
            "The experiments need the paper's method. Use --preset paper, or a config with it."
        )
    scorer, found = Scorer(nlp, seeds), {}
    for dataset in (
        load_dataset(ls07, data),
        load_sample("coinco-test", data, coinco_items),
    ):
        path = output / f"{Path(dataset.name).stem}.scores.jsonl"
        stored = run_resumably(nlp, dataset.items, scorer, path, [seeds, RATES], 8)
        found[dataset.name] = results(dataset, stored, seeds, method.dropout, method.alpha)
    (output / "results.json").write_text(
        json.dumps({**found, "example": example(nlp)}, indent=2) + "\n", "utf-8"
    )
    plot_sweeps(found, output / "sweeps.png")


if __name__ == "__main__":
    typer.run(command(reproduce))
