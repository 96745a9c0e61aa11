"""Wrote the folder v1. Only the first release may run it, and its files are never edited.

git archive --prefix=first/ 25c508d | tar -x -C /tmp
PYTHONPATH=/tmp/first python tests/frozen/make_v1.py tests/frozen/v1
"""

import inspect
import json
import os
import pickle
import shutil
import subprocess
import sys
from dataclasses import astuple
from pathlib import Path

import spacy
import srsly
import typer
from spacy.tokens import DocBin
from typer.testing import CliRunner

import spacy_lexsub
from spacy_lexsub import registry
from spacy_lexsub.cli import app
from spacy_lexsub.corpus import annotate
from spacy_lexsub.evaluation.evaluate import System
from tests import tiny

RELEASE = Path(spacy_lexsub.__file__).parent
TEXT = "The old man took a very big box."
CANDIDATES = ["large", "huge", "put up with"]


def run(*arguments, code=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.stdout


def write(name, value):
    Path(name).write_text(json.dumps(value, indent=1) + "\n")


def parameters(function):
    found = inspect.signature(function).parameters.values()
    return [[p.name, p.kind.name, "" if p.default is p.empty else repr(p.default)] for p in found]


def pipelines():
    nlp = spacy.blank("en")
    config = {"model": tiny.build(Path("tiny")), "top_k": 3, "exclude": ["weak"], "seed": 2}
    lexsub = nlp.add_pipe("lexsub", config=config | {"method": {"n_candidates": 12}})
    nlp.to_disk("pipeline")
    Path("component.pickle").write_bytes(pickle.dumps(lexsub))
    shutil.copytree(RELEASE / "method/rankers", "rankers")
    doc = nlp(TEXT)
    doc[5:7]._.substitutes = lexsub.suggest(doc[5:7])
    edited = spacy_lexsub.replace(doc, {doc[5:7]: "enormous"})
    DocBin(docs=[doc, edited], store_user_data=True).to_disk("docs.spacy")
    Path("substitutes.pickle").write_bytes(
        pickle.dumps([doc[6]._.substitutes, edited._.lexsub_edits])
    )
    write("doc.json", doc.to_json(underscore=["substitutes"]))
    Path("suggest.json").write_text(run("suggest", TEXT, "--pipeline", "pipeline", "--json"))
    write(
        "expected.json",
        {
            "tokens": [list(map(astuple, token._.substitutes)) for token in doc],
            "span": list(map(astuple, doc[5:7]._.substitutes)),
            "edits": list(map(astuple, edited._.lexsub_edits)),
            "rank": list(map(astuple, lexsub.rank(doc[6], CANDIDATES))),
        },
    )
    return nlp, lexsub


def surface(nlp, lexsub):
    methods = "suggest rank explain pipe predict set_annotations score to_disk from_disk to_bytes"
    calls = {name: getattr(spacy_lexsub, name) for name in spacy_lexsub.__all__}
    calls |= {f"lexsub.{name}": getattr(lexsub, name) for name in [*methods.split(), "from_bytes"]}
    calls |= {
        "architectures:spacy-lexsub.MaskedLM.v1": registry.make_masked_lm,
        "scorers:spacy-lexsub.Scorer.v1": registry.make_scorer,
        "augmenters:spacy-lexsub.Augmenter.v1": registry.make_augmenter,
    }
    commands = typer.main.get_command(app).commands
    write(
        "surface.json",
        {
            "calls": {name: parameters(call) for name, call in calls.items()},
            "settings": nlp.get_factory_meta("lexsub").default_config,
            "commands": {name: [p.opts for p in c.params] for name, c in commands.items()},
            "workflows": list(srsly.read_yaml(RELEASE.parent / "project.yml")["workflows"]),
        },
    )


def half_finished_runs():
    records = [{"id": i, "text": f"the {word} house"} for i, word in enumerate(tiny.WORDS[18:30])]
    Path("corpus.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    shutil.copy(RELEASE.parent / "tests/data/sample.jsonl", "items.jsonl")
    annotated, answer = annotate.annotated, System._answer

    def interrupted(*arguments):
        for record, doc in annotated(*arguments):
            if record.fields["id"] == 6:
                raise KeyboardInterrupt
            yield record, doc

    def interrupted_answer(self, items):
        if items[0].id == "s7":
            raise KeyboardInterrupt
        return answer(self, items)

    annotate.annotated, annotate._SECONDS_BETWEEN_CHECKPOINTS = interrupted, -1
    System._answer, System.batch_size = interrupted_answer, 2
    saved, preset = ["--pipeline", "pipeline"], ["--model", "pipeline/lexsub/model"]
    for name, options in {
        "saved.jsonl": saved,
        "saved.spacy": saved,
        "preset.jsonl": preset,
    }.items():
        run("annotate", "corpus.jsonl", f"runs/{name}", *options, code=130)
    run("evaluate", "items.jsonl", *saved, "--output", "runs/saved-metrics.json", code=130)
    run("evaluate", "items.jsonl", *preset, "--output", "runs/preset-metrics.json", code=130)
    for kind in ("jsonl", "parquet"):
        command = ["lexsub", "annotate", "corpus.jsonl", f"runs/ray-{kind}", *saved, "--ray"]
        command += ["--shard-size", "4", "--shard-format", kind, "--n-process", "1"]
        subprocess.run([sys.executable, "-m", "spacy", *command], check=True)
        Path(f"runs/ray-{kind}/part-000001.{kind}").unlink()


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    surface(*pipelines())
    half_finished_runs()
    shutil.rmtree("tiny")
