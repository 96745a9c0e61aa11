"""python -m scripts.effect CACHE --data FOLDER [--reworded FILE] [pipeline options]"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Annotated

import srsly
import typer
from tqdm import tqdm
from typer import Option

from spacy_lexsub.augmentation.defaults import MIN_SCORE, RATE
from spacy_lexsub.cli.options import Data, Metrics, PipelineOptions, command

from . import eda
from .arms import Arm, copies, drawing, mixed
from .cache import cached
from .data import Corpus, Sentence, banking77, per_class, wnut
from .fill_mask import MODEL, FillMask
from .learners import LEARNERS
from .ours import Ours
from .table import markdown

ARMS = ("lexsub", "EDA", "fill-mask")
PER_CLASS = (5, 10)
FORMAT = 1


def samples(corpus: Corpus, seeds: int) -> Iterator[tuple[str, int, list[Sentence]]]:
    """Each training set, with its name and seed."""
    for seed in range(seeds):
        if corpus.pool[0].label:
            for count in PER_CLASS:
                yield f"{count} a class", seed, per_class(corpus.pool, count, seed)
        else:
            yield f"{len(corpus.pool)} tweets", seed, corpus.pool


def measure(
    learner: str,
    corpus: Corpus,
    arms: Mapping[str, Arm],
    folder: Path,
    *,
    seeds: int,
    n: int,
    originals: int,
) -> dict[str, dict[str, list[float]]]:
    model = LEARNERS[learner]
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for size, seed, sample in tqdm(list(samples(corpus, seeds)), learner):
        for name, arm in arms.items():
            train = mixed(sample, arm(sample, n, seed), n, originals)
            key = [learner, model.settings, seed, train, corpus.tests]
            found = cached(folder, key, partial(model.scores, train, corpus.tests, seed))
            for test, score in found.items():
                scores[f"{learner}, {size}, {test}"][name].append(score)
    return scores


def _chosen(given: list[str] | None, known: Sequence[str], flag: str) -> list[str]:
    if unknown := set(given or ()) - set(known):
        raise ValueError(f"{flag} takes {', '.join(known)}, not {min(unknown)!r}.")
    return [name for name in known if name in (given or known)]


def main(
    folder: Annotated[Path, typer.Argument(help="Keeps finished work, so that a run resumes")],
    options: PipelineOptions,
    data: Data = Path("assets"),
    reworded: Annotated[
        str, Option(help="A further test for Banking77: a CSV of `text` and `category`")
    ] = "",
    learner: Annotated[list[str] | None, Option(help="linear, textcat or ner")] = None,
    arm: Annotated[list[str] | None, Option(help="lexsub, EDA or fill-mask")] = None,
    seeds: Annotated[int, Option(min=2)] = 5,
    held_out: Annotated[bool, Option(help="Test on unused training data, to tune")] = False,
    n: Annotated[int, Option(min=1, help="Variants of each text")] = 4,
    originals: Annotated[int, Option(min=0, help="Copies of a text beside its variants")] = 4,
    rate: Annotated[float, Option(help="For augment()")] = RATE,
    min_score: Annotated[float, Option(help="For augment()")] = MIN_SCORE,
    labels: Annotated[bool, Option(help="Tell augment() the labels")] = True,
    fill_mask: Annotated[str, Option(help="The BERT of the fill-mask arm")] = MODEL,
    output: Metrics = None,
) -> None:
    """Train on variants and on plain copies, and print the differences."""
    names, load, scores = _chosen(arm, ARMS, "--arm"), cache(options.load), {}

    @cache
    def make_arm(name: str, pool: tuple[Sentence, ...]) -> Arm:
        if name == "EDA":
            return drawing(eda.variant)
        if name == "fill-mask":
            return drawing(FillMask(pool, folder / name, fill_mask).variant)
        return Ours(pool, folder / name, load(), labels=labels, rate=rate, min_score=min_score)

    for each in _chosen(learner, list(LEARNERS), "--learner"):
        if each == "ner":
            corpus = wnut(data, held_out=held_out)
        else:
            corpus = banking77(
                data, held_out=held_out, reworded=Path(reworded) if reworded else None
            )
        arms: dict[str, Arm] = {"copies": copies}
        arms |= {name: make_arm(name, tuple(corpus.pool)) for name in names}
        scores |= measure(
            each, corpus, arms, folder / "scores", seeds=seeds, n=n, originals=originals
        )
    print(markdown(scores))
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
        srsly.write_json(output, {"format": FORMAT, "scores": scores})


if __name__ == "__main__":
    typer.run(command(main))
