import functools
import json
import multiprocessing
import os
import signal
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import pytest
import torch

from spacy_lexsub.cli import app
from spacy_lexsub.corpus import workers
from spacy_lexsub.corpus.annotate import json_entry
from spacy_lexsub.corpus.records import Record
from tests.corpus.runs import KILLED, RECORDS, ended, forked, load
from tests.helpers import assert_same_records


@pytest.mark.parametrize(
    ("victim", "status", "message"),
    [("worker", 1, "A worker was killed"), ("all", 130, "Stopped."), ("parent", KILLED, "")],
)
def test_a_stopped_run_says_so_once_and_resumes(
    cli, options, source, expected, tmp_path, victim, status, message
):
    output, annotate_batch = tmp_path / "out.jsonl", workers.annotate_batch
    command = ["annotate", str(source), str(output), *options, "--n-process", "2"]

    def fatal(nlp, batch, render):
        if batch[0].fields["id"] == 32:
            while not output.stat().st_size:
                time.sleep(0.01)
            if victim == "all":
                os.killpg(0, signal.SIGINT)  # as a terminal does, to the group made below
            else:
                os.kill(os.getpid() if victim == "worker" else os.getppid(), signal.SIGKILL)
            time.sleep(600)
        return annotate_batch(nlp, batch, render)

    def run():
        os.setpgrp()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        workers.annotate_batch = fatal
        sys.stderr = (tmp_path / "errors").open("w", buffering=1)
        app(command)

    # Every process of the run holds one end of this pipe, which closes when the last has gone.
    reading, writing = multiprocessing.Pipe(duplex=False)
    process = forked(run)
    writing.close()
    assert ended(process) == status and reading.poll(60)
    errors = (tmp_path / "errors").read_text()
    assert message in errors and "Traceback" not in errors
    assert 0 < len(load(output)) < len(RECORDS)
    cli(*command)
    assert_same_records(load(output), expected)


def test_a_spawned_worker_has_one_thread_and_the_same_results(tiny_nlp, monkeypatch):
    pools = []

    def spawning(_, **options):
        pools.append(ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), **options))
        return pools[0]

    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setattr(workers, "ProcessPoolExecutor", spawning)
    run = functools.partial(
        workers.outcomes, tiny_nlp(preset="fast"), [[Record("", RECORDS[0])]], json_entry
    )
    spawned = run(2)
    entries = next(spawned)[1].entries
    assert pools[0].submit(torch.get_num_threads).result() == 1
    spawned.close()
    assert_same_records(*(list(map(json.loads, e)) for e in (entries, next(run(1))[1].entries)))


def test_processes_are_refused_with_a_gpu(cli, options, source):
    errors = cli("annotate", source, "-", *options, "--device", "cuda", "--n-process", 2, code=1)
    assert "--n-process is for CPUs" in errors.stderr
