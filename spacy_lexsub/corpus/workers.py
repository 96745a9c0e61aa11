"""Spreads batches over processes. spaCy's own n_process waits for ever for a worker that died."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any, TypeVar

import torch
from spacy.language import Language

from ..pipelines import suggester_of
from .batches import Outcome, Render, annotate_batch
from .records import Record

Batch = TypeVar("Batch")
Result = TypeVar("Result")

_job: Callable[[Any], Any]  # in a worker


def check_processes(nlp: Language, n_process: int) -> None:
    if n_process > 1 and (device := suggester_of(nlp).shim.device).type != "cpu":
        raise ValueError(
            f"--n-process is for CPUs, and the device is {device}. Leave it out, "
            "or use --ray for several GPUs."
        )


def outcomes(
    nlp: Language, batches: Iterable[list[Record]], render: Render, n_process: int
) -> Generator[tuple[list[Record], Outcome], None, None]:
    """Each batch with its annotations."""
    return spread(partial(_annotate, nlp, render), batches, n_process)


def _annotate(nlp: Language, render: Render, batch: list[Record]) -> Outcome:
    return annotate_batch(nlp, batch, render)


def spread(
    job: Callable[[Batch], Result], batches: Iterable[Batch], n_process: int
) -> Generator[tuple[Batch, Result], None, None]:
    """Each batch with its result, in order. Closing this ends the workers."""
    if n_process == 1:
        yield from ((batch, job(batch)) for batch in batches)
        return
    others = multiprocessing.active_children()
    pool = ProcessPoolExecutor(n_process, initializer=_start, initargs=(job,))
    waiting: deque[tuple[Batch, Future[Result]]] = deque()
    try:
        for batch in batches:
            waiting.append((batch, pool.submit(_work, batch)))
            while waiting and (len(waiting) > 2 * n_process or waiting[0][1].done()):
                yield waiting[0][0], waiting.popleft()[1].result()
        while waiting:
            yield waiting[0][0], waiting.popleft()[1].result()
    except BaseException as error:
        for worker in set(multiprocessing.active_children()).difference(others):
            worker.kill()  # or the pool would first finish its batches
        if isinstance(error, BrokenProcessPool):
            raise ChildProcessError(
                "A worker was killed, perhaps for lack of memory. Run the command again to "
                "resume, with a lower --n-process if need be."
            ) from error
        raise
    finally:
        pool.shutdown()


def _start(job: Callable[[Any], Any]) -> None:
    global _job
    _job = job
    torch.set_num_threads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(batch: Any) -> Any:
    return _job(batch)
