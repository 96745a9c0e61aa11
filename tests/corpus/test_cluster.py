import inspect
import json
import os
import runpy

import pytest
import spacy
import torch

from spacy_lexsub.component import LexSub
from tests.corpus.runs import contents, load, stopped_after
from tests.helpers import assert_same_records, python

# One Ray instance serves both jobs, as it takes a while to start.
ON_RAY = """
import os, sys
from spacy_lexsub.cli import app
from spacy_lexsub.corpus import actors

assert not app(sys.argv[1:], standalone_mode=False)

class Fatal:
    def __call__(self, job):
        os._exit(1)

actors._RETRIES = 1
try:
    list(actors.run(Fatal, (), [{"job": 1}], actors.Plan(1, False)))
except ChildProcessError as error:
    print(error)
print(list(actors.ray._private.worker.global_worker.node.all_processes))
"""


@pytest.fixture
def actors(needs):
    needs(spacy.util.is_package("ray"), "the ray extra")
    from spacy_lexsub.corpus import actors

    return actors


def shard_records(folder):
    return [record for path in sorted(folder.glob("part-*")) for record in load(path)]


def test_the_api_server_is_left_out(actors, monkeypatch):
    """Pins the one private name of Ray's that is used. That server would probe the network."""
    from ray._private.node import Node

    real, during = Node.start_api_server, []
    assert "self.start_api_server(" in inspect.getsource(Node.start_head_processes)
    assert inspect.getsource(Node).count("services.start_api_server(") == 1
    assert "services.start_api_server(" in inspect.getsource(real)
    monkeypatch.setattr(actors.ray, "init", lambda **_: during.append(Node.start_api_server))
    actors._start_local()
    assert during[0] is not real and Node.start_api_server is real


@pytest.mark.parametrize(("address", "local"), [("", True), ("local", True), ("auto", False)])
def test_only_an_address_leaves_the_local_instance(actors, monkeypatch, address, local):
    calls = []
    monkeypatch.setattr(os, "environ", {"RAY_ADDRESS": address})
    monkeypatch.setattr(actors.ray, "init", lambda **options: calls.append(options))
    monkeypatch.setattr(actors.ray, "cluster_resources", dict)
    runpy.run_path(actors.__file__)["connect"]()
    assert calls == [{"address": "local", "include_dashboard": False} if local else {}]
    assert os.environ.get("RAY_USAGE_STATS_ENABLED") == ("0" if local else None)


def test_on_ray_itself(actors, options, source, expected, tmp_path):
    command = ["annotate", source, tmp_path / "shards", *options, "--ray", "--shard-size", 30]
    printed = python(
        "-c", ON_RAY, *command, "--n-process", 1, env=os.environ | {"RAY_ADDRESS": "local"}
    )
    assert_same_records(shard_records(tmp_path / "shards"), expected)
    assert "Ray gave up on a shard" in printed
    assert "'raylet'" in printed and "'dashboard'" not in printed


def test_only_missing_shards_are_written(
    cli, options, source, expected, shards_without_ray, tmp_path
):
    output = tmp_path / "shards"
    command = ["annotate", source, output, *options, "--ray", "--shard-size", 30]
    with stopped_after(1):
        cli(*command, code=130)
    total = len(shards_without_ray)
    cli(*command)
    (output / "part-000001.jsonl").unlink()
    cli(*command)
    assert len(shards_without_ray) == total + (total - 1) + 1
    assert_same_records(shard_records(output), expected)

    (output / "part-000001.jsonl").write_text("mine")
    (output / "part-of-my-notes.txt").write_text("mine")
    before = contents(output)
    assert "part-000001.jsonl is not what this run wrote" in cli(*command, code=1).stderr
    assert "other settings" in cli(*command, "--set", "seed=1", code=1).stderr
    assert contents(output) == before
    cli(*command, "--overwrite")
    assert (output / "part-of-my-notes.txt").exists() and load(output / "part-000001.jsonl")
    (output / ".progress").unlink()
    assert "a folder of its own" in cli(*command, "--overwrite", code=1).stderr


def test_a_device_that_fails_stops_the_run(
    cli, options, source, shards_without_ray, tmp_path, monkeypatch
):
    def failing(self, docs):
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr(LexSub, "predict", failing)
    errors = cli("annotate", source, tmp_path / "shards", *options, "--ray", code=1).stderr
    assert "The run stopped at" in errors and not shard_records(tmp_path / "shards")


def test_parquet_shards_share_columns_and_lose_only_bad_records(
    cli, options, shards_without_ray, tmp_path
):
    from spacy_lexsub.corpus.formats import parquet

    rows = [
        {"text": "a", "id": 1, "mixed": 1},
        {"text": "x", "id": "\ud800", "\udc00": 1},
        {"text": "x", "id": float("nan")},
        {"text": "b", "id": 2, "mixed": "x", "meta": [1]},
    ]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    command = ["annotate", tmp_path / "in.jsonl", tmp_path / "shards", *options, "--ray"]
    for _ in range(2):
        errors = cli(*command, "--shard-size", 2, "--shard-format", "parquet", code=1).stderr
        assert "2 bad records" in errors
    assert parquet.read(tmp_path / "shards") == [
        {"text": "a", "id": 1, "mixed": "1", "meta": None, "targets": []},
        {"text": "b", "id": 2, "mixed": '"x"', "meta": "[1]", "targets": []},
    ]


@pytest.mark.parametrize(
    ("resources", "device", "cuda_build", "expected"),
    [
        ({"CPU": 8, "GPU": 2}, None, True, (2, True)),
        ({"CPU": 8, "GPU": 2}, "cuda", False, (2, True)),
        ({"CPU": 8, "GPU": 2}, "cpu", True, (8, False)),
        ({"CPU": 8, "GPU": 1}, None, False, (8, False)),  # Apple Silicon, or torch for CPUs
        ({"CPU": 8, "GPU": 1}, "mps", False, (1, False)),
        ({}, None, True, (1, False)),  # a head node that has no workers yet
    ],
)
def test_the_plan(actors, monkeypatch, resources, device, cuda_build, expected):
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: cuda_build)
    assert actors.plan(resources, device, None) == expected
    assert actors.plan(resources, device, 3).actors == 3


def test_cuda_without_a_gpu_is_refused(actors, monkeypatch):
    monkeypatch.setattr(actors, "_LOCAL", True)
    with pytest.raises(ValueError, match="Ray finds no GPU"):
        actors.plan({"CPU": 8}, "cuda", None)
