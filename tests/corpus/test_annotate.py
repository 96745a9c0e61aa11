import json
import os
import subprocess
import sys
import time

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_lexsub.corpus import annotate
from spacy_lexsub.corpus.records import Source
from spacy_lexsub.corpus.resuming import Progress
from tests import tiny
from tests.helpers import assert_same_records, python

RECORDS = [
    {"id": i, "text": f"the {word} house", "meta": {"n": [i]}}
    for i, word in enumerate(tiny.WORDS * 2)
]


def load(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.fixture(scope="module")
def options(tiny_model):
    return ["--model", tiny_model(), "--preset", "fast", "--top-k", "2"]


@pytest.fixture(scope="module")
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


def test_fields_and_order_are_kept_through_a_docbin(cli, options, source, expected, tmp_path):
    cli("annotate", source, tmp_path / "out.spacy", *options)
    docs = list(DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("en").vocab))
    assert [doc.user_data["id"] for doc in docs] == list(range(len(RECORDS))) and docs[0][
        2
    ]._.substitutes
    cli("annotate", tmp_path / "out.spacy", tmp_path / "out.jsonl", *options)
    assert_same_records(load(tmp_path / "out.jsonl"), expected)


def test_a_folder_and_the_standard_streams(cli, options, tmp_path):
    (tmp_path / "in/deep").mkdir(parents=True)
    for name, content in {
        "a.txt": "big\nold",
        "deep/b.csv": "text\nnew",
        "c.pdf": "",
        ".hidden.txt": "no",
    }.items():
        (tmp_path / "in" / name).write_text(content)
    assert "c.pdf" in cli("annotate", tmp_path / "in", tmp_path / "out.jsonl", *options).stderr
    assert [record["text"] for record in load(tmp_path / "out.jsonl")] == ["big", "old", "new"]
    assert (
        json.loads(cli("annotate", "-", "-", *options, stdin='{"text": "big", "id": 4}').stdout)[
            "id"
        ]
        == 4
    )


def test_bad_records_are_reported_and_the_rest_goes_on(cli, options, tmp_path):
    spacy.registry.misc("tests.fussy.v1")(lambda: lambda doc: [doc[1]])
    (tmp_path / "in.jsonl").write_text(
        '{"text": "a dog"}\noops\n{"text": "short"}\n{"text": "a cat"}\n'
    )
    arguments = [
        "annotate",
        tmp_path / "in.jsonl",
        tmp_path / "out.jsonl",
        *options,
        "--set",
        'targets={"@misc": "tests.fussy.v1"}',
    ]
    errors = cli(*arguments, code=1).stderr
    assert (
        "in.jsonl, line 2" in errors and "in.jsonl, line 3" in errors and "2 bad records" in errors
    )
    assert "2 bad records" in cli(*arguments, code=1).stderr
    assert [record["text"] for record in load(tmp_path / "out.jsonl")] == ["a dog", "a cat"]


def test_nothing_is_overwritten(cli, options, source, tmp_path):
    before, output = source.read_bytes(), tmp_path / "out.jsonl"
    os.link(source, tmp_path / "link.jsonl")
    for given, target in ((source, source), (source, tmp_path / "link.jsonl"), (tmp_path, output)):
        assert "the input" in cli("annotate", given, target, "--overwrite", *options, code=1).stderr
    output.write_text("mine")
    assert "--overwrite" in cli("annotate", source, output, *options, code=1).stderr
    assert (source.read_bytes(), output.read_text()) == (before, "mine")
    cli("annotate", source, output, "--overwrite", *options)
    assert (
        "other settings"
        in cli("annotate", source, output, *options, "--set", "seed=1", code=1).stderr
    )
    source.write_bytes(before.replace(b"house", b"mouse", 1))
    assert "another input" in cli("annotate", source, output, *options, code=1).stderr


@pytest.mark.parametrize("name", ["out.jsonl", "out.spacy"])
def test_resuming_repeats_no_work_and_drops_a_torn_record(
    cli, options, source, tmp_path, monkeypatch, name
):
    annotated, seen = annotate.annotated, []

    def interrupted(*arguments):
        for pair in annotated(*arguments):
            seen.append(pair[0].fields["id"])
            if len(seen) == 50:
                raise KeyboardInterrupt
            yield pair

    monkeypatch.setattr(annotate, "annotated", interrupted)
    monkeypatch.setattr(annotate, "_SECONDS_BETWEEN_CHECKPOINTS", -1)
    cli("annotate", source, tmp_path / name, *options, code=130)
    with next(tmp_path.glob("out.*")).open("ab") as file:
        file.write(b'{"id": 49, "te')
    cli("annotate", source, tmp_path / name, *options)
    assert seen == [*range(50), *range(49, len(RECORDS))]
    if name == "out.jsonl":
        ids = [record["id"] for record in load(tmp_path / name)]
    else:
        ids = [
            doc.user_data["id"]
            for doc in DocBin().from_disk(tmp_path / name).get_docs(spacy.Vocab())
        ]
    assert ids == list(range(len(RECORDS)))


def test_killed_with_workers_and_run_again(options, source, expected, tmp_path):
    output = tmp_path / "out.jsonl"
    command = ["-m", "spacy", "lexsub", "annotate", "-", str(output), *options, "--n-process", "2"]
    # Standard input stays open, so the run cannot end before it is killed.
    with subprocess.Popen([sys.executable, *command], stdin=subprocess.PIPE) as process:
        process.stdin.write(source.read_bytes())
        process.stdin.flush()
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline and not (output.exists() and output.stat().st_size):
            time.sleep(0.05)
        process.kill()
    assert 0 < output.read_bytes().count(b"\n") < len(RECORDS)
    python(*command, input=source.read_text())
    assert_same_records(load(output), expected)


def test_ray_gives_the_serial_results_and_resumes(needs, options, source, expected, tmp_path):
    needs(spacy.util.is_package("ray"), "the ray extra")
    output = tmp_path / "shards"
    command = ["-m", "spacy", "lexsub", "annotate", source, output, *options, "--ray"]
    command += ["--shard-size", 50, "--n-process", 2]
    local = {"env": os.environ | {"RAY_ADDRESS": "local"}}
    python(*command, **local)
    paths = sorted(output.glob("part-*"))
    assert len(paths) == 4
    written = paths[0].stat().st_mtime_ns
    paths[2].unlink()
    python(*command, **local)
    assert paths[0].stat().st_mtime_ns == written
    assert_same_records([record for path in paths for record in load(path)], expected)


def test_parquet_shards_share_their_columns(needs, tmp_path):
    """The example in docs/annotate.md writes Parquet through Ray itself."""
    needs(spacy.util.is_package("ray"), "the ray extra")
    from spacy_lexsub.corpus import cluster

    rows = [{"text": "a", "id": 1, "mixed": 1}, {"text": "b", "id": 2, "mixed": "x", "meta": [1]}]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    _, columns = cluster._stage(Source(tmp_path / "in.jsonl"), tmp_path / "staged", 1, Progress(""))
    first, second = (cluster._as_table([row | {"targets": []}], columns) for row in rows)
    assert first.schema == second.schema
    assert first.to_pylist() + second.to_pylist() == [
        {"text": "a", "id": 1, "mixed": "1", "meta": None, "targets": []},
        {"text": "b", "id": 2, "mixed": '"x"', "meta": "[1]", "targets": []},
    ]
