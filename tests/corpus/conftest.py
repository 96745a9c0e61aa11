import json

import pytest

from spacy_lexsub.corpus.records import Source
from tests.corpus.runs import RECORDS


@pytest.fixture
def read(tmp_path):
    """Writes a file and reads it: each record's fields, or its place and problem."""

    def run(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [
            f"{r.place.removeprefix(str(tmp_path / name))}: {r.problem}" if r.problem else r.fields
            for r in Source(tmp_path / name, **options).records()
        ]

    return run


@pytest.fixture(scope="session")
def options(tiny_model):
    return ["--model", tiny_model(), "--preset", "fast", "--top-k", "2"]


@pytest.fixture(scope="session")
def expected(tiny_nlp):
    docs = tiny_nlp(preset="fast", top_k=2).pipe(record["text"] for record in RECORDS)
    return [
        record
        | {
            "targets": [
                {
                    "start": t.idx,
                    "end": t.idx + len(t),
                    "text": t.text,
                    "substitutes": list(map(vars, t._.substitutes)),
                }
                for t in doc
                if t._.substitutes
            ]
        }
        for record, doc in zip(RECORDS, docs)
    ]


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in RECORDS))
    return tmp_path / "in.jsonl"


@pytest.fixture
def shards_without_ray(needs, monkeypatch):
    """Runs the actors' code in this process, last shard first. Gives the jobs that were run."""
    import spacy
    import torch

    needs(spacy.util.is_package("ray"), "the ray extra")
    from spacy_lexsub.corpus import actors

    seen = []

    def run(actor, arguments, jobs, plan):
        seen.extend(jobs)
        return map(actor(*arguments), reversed(jobs))

    monkeypatch.setattr(actors, "connect", lambda: {"CPU": 1})
    monkeypatch.setattr(actors, "run", run)
    monkeypatch.setattr(torch, "set_num_threads", lambda n: None)
    return seen
