"""python -m scripts.judge ANNOTATED WORK --preset PRESET --pipeline en_core_web_sm"""

import lzma
from pathlib import Path
from typing import Annotated

import srsly
import typer
from safetensors.torch import load_file, save_file
from tqdm import trange

from scripts.lexicon.examples import LABELS
from spacy_lexsub.cli.options import PipelineOptions, command, unquoted_path
from spacy_lexsub.encoder.identity import known_model
from spacy_lexsub.encoder.judge import SHIPPED
from spacy_lexsub.pipelines import suggester_of

from .cases import cases_of
from .states import Lessons, joined, lessons_of
from .training import train

_SENTENCES_A_PART, _EPOCHS = 500, 4


@command
def teach_judge(
    annotated: Annotated[
        Path, typer.Argument(parser=unquoted_path, help="The JSONL that the examples came from")
    ],
    work: Annotated[Path, typer.Argument(help="Keeps the states, so that a run resumes")],
    options: PipelineOptions,
    sentences: Annotated[int | None, typer.Option(min=1, help="Use only so many")] = None,
) -> None:
    """Train the judge of a preset's model. Fit its ranker again afterwards."""
    nlp = options.load()
    suggester = suggester_of(nlp)
    backend = suggester.shim.encoder
    if (name := known_model(backend)) is None:
        raise ValueError("Only the models of default and accurate have a judge. Use either preset.")
    config = backend.model.config
    depth = suggester.method.layers(config.num_hidden_layers)
    config.num_hidden_layers = depth  # so that sentences stop there too
    layers = (depth // 2, depth)
    with lzma.open(LABELS, "rt", encoding="utf-8") as lines:
        cases = cases_of(srsly.read_jsonl(annotated), map(srsly.json_loads, lines))[:sentences]
    if not cases:
        raise ValueError(f"{annotated} has none of the labelled examples. See docs/method.md.")
    parts = []
    work.mkdir(parents=True, exist_ok=True)
    for start in trange(0, len(cases), _SENTENCES_A_PART, desc="Encoding"):
        if not (path := work / f"{name}-{start}.safetensors").exists():
            part = lessons_of(nlp, cases[start : start + _SENTENCES_A_PART], layers)
            save_file(part._asdict(), path.with_suffix(".part"))
            path.with_suffix(".part").replace(path)
        parts.append(Lessons(**load_file(path)))
    lessons = joined(parts)
    typer.echo(f"{len(lessons.fine):,} words in {len(lessons.owners.unique()):,} places")
    train(lessons, layers, _EPOCHS).write(SHIPPED / f"{name}.safetensors")


if __name__ == "__main__":
    typer.run(teach_judge)
