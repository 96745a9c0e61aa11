import errno
import itertools
import json
import os
import random
import shutil
from pathlib import Path

import pytest

from spacy_lexsub.corpus import batches
from spacy_lexsub.corpus.annotate import annotate
from spacy_lexsub.corpus.checkpoint import Checkpoint
from spacy_lexsub.corpus.records import Source
from spacy_lexsub.evaluation.datasets import load_dataset
from spacy_lexsub.evaluation.evaluate import System, evaluate
from spacy_lexsub.pipelines import suggester_of
from tests.corpus.runs import KILLED, REFUSED, contents, ended, forked, stopped_after
from tests.helpers import ROOT


def count(output, log=None, settings="same", inputs=range(2)):
    """A whole job that resumes: a line for each input, gathered at the end if there is a log."""
    inputs = iter(inputs)
    with Checkpoint(output, log) as checkpoint:
        checkpoint.resume(settings, inputs)
        if not checkpoint.progress.complete:
            for number in inputs:
                checkpoint.add(b"number %d\n" % number, [number])
            checkpoint.finish(shutil.copy if log else None)


def test_kills_from_start_to_finish_lose_and_double_nothing(tmp_path):
    for step in itertools.count(1, 3):
        output, log = tmp_path / f"{step}/out", tmp_path / f"{step}/log"
        status = ended(forked(lambda: count(output, log), kill_at=step))  # noqa: B023
        count(output, log)
        assert output.read_bytes() == b"number 0\nnumber 1\n"
        assert {path.name for path in contents(output.parent)} == {"out", ".out.progress"}
        if status != KILLED:
            break
    assert status == 0 and step > 100


@pytest.mark.parametrize("name", ["out.jsonl", "out.spacy", "metrics.json"])
def test_random_kills_and_two_runs_at_once(tiny_nlp, source, tmp_path, monkeypatch, name):
    monkeypatch.setattr(batches, "_RECORDS", 3)
    source.write_text("".join(source.read_text().splitlines(keepends=True)[:30]))
    monkeypatch.setattr(System, "batch_size", 1)
    nlp, dataset = (
        tiny_nlp(preset="fast"),
        load_dataset(str(ROOT / "tests/data/sample.jsonl"), Path()),
    )
    suggester_of(nlp).load()
    nlp("the big house")

    def run(folder, kill_at=None):
        output = tmp_path / folder / name
        if name == "metrics.json":
            options = {"task": "generate", "raw": False, "seeds": 1}
            return forked(lambda: evaluate(nlp, dataset, output, **options), kill_at)
        options = {"n_process": 1, "overwrite": False}
        return forked(lambda: annotate(nlp, Source(source), output, **options), kill_at)

    def written(folder):
        files = contents(tmp_path / folder).items()
        return {path.name: data for path, data in files if not path.name.startswith(".")}

    draws, statuses = random.Random(name), []
    for _ in range(4):
        statuses += map(ended, [run("broken", draws.randrange(60, 200)) for _ in range(2)])
    assert set(statuses) <= {0, KILLED, REFUSED} and statuses.count(KILLED) >= 3
    assert ended(run("broken")) == ended(run("unbroken")) == 0
    assert written("broken") == written("unbroken") != {}


def test_a_second_run_is_refused_under_any_name(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "out")
    with Checkpoint(tmp_path / "out"):
        for name in ("out", "link"):
            with pytest.raises(BlockingIOError, match="Another run is writing"):
                count(tmp_path / name)
    count(tmp_path / "out")


def refuse_locks(monkeypatch, code):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("fcntl.flock", flock)


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOTSUP])
def test_a_drive_without_locks_is_written_with_a_warning(tmp_path, monkeypatch, code):
    refuse_locks(monkeypatch, code)
    with pytest.warns(UserWarning, match="has no locks"):
        count(tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == b"number 0\nnumber 1\n"


def test_any_other_failure_to_lock_stops_the_run(tmp_path, monkeypatch):
    refuse_locks(monkeypatch, errno.EIO)
    with pytest.raises(OSError, match=os.strerror(errno.EIO)):
        count(tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("pieces", [0, 1])
@pytest.mark.parametrize(
    "change",
    [lambda old: b"mine, and longer than theirs\n", lambda old: old + b"mine", lambda old: b"m"],
)
def test_a_file_that_is_not_the_runs_own_is_never_cut(tmp_path, pieces, change):
    with stopped_after(pieces), pytest.raises(KeyboardInterrupt):
        count(tmp_path / "out")
    (tmp_path / "out").write_bytes(change((tmp_path / "out").read_bytes()))
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="has changed since it was written"):
        count(tmp_path / "out")
    assert contents(tmp_path) == before


def test_a_file_put_in_the_products_place_is_kept(tmp_path):
    def inputs():
        yield 0
        (tmp_path / "out").write_text("mine")

    for given in (inputs(), [0]):  # during the run, and before the next
        with pytest.raises(ValueError, match="is not what this run wrote"):
            count(tmp_path / "out", tmp_path / "log", inputs=given)
    assert (tmp_path / "out").read_text() == "mine"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"settings": "other"}, "other settings"),
        ({"inputs": [0, 5]}, "another input"),
        ({"inputs": [0]}, "another input"),
        ({"inputs": [0, 1, 2]}, "another input"),
    ],
)
def test_other_work_is_refused(tmp_path, change, message):
    count(tmp_path / "out")
    with pytest.raises(ValueError, match=message):
        count(tmp_path / "out", **change)


@pytest.mark.parametrize("state", ["", "[]", json.dumps({"format": 3}), json.dumps({"format": 2})])
def test_progress_that_cannot_be_read(tmp_path, state):
    count(tmp_path / "out")
    (tmp_path / ".out.progress").write_text(state)
    with pytest.raises(ValueError, match="damaged"):
        count(tmp_path / "out")
