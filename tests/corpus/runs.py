"""What the tests of long runs share."""

import json
import multiprocessing
import os
import signal
import sys
from contextlib import contextmanager

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_lexsub.corpus import checkpoint
from tests import tiny

RECORDS = [
    {"id": i, "text": f"the {word} house", "meta": {"n": [i]}} for i, word in enumerate(tiny.WORDS)
]
KILLED, REFUSED = -signal.SIGKILL, 3


def load(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def load_docs(path):
    return list(DocBin().from_disk(path).get_docs(spacy.blank("en").vocab))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in files if path.name != ".lock"}


@contextmanager
def stopped_after(pieces):
    """Ctrl-C, once so many pieces have been written."""
    add, left = checkpoint.Checkpoint.add, [pieces]

    def counted(*arguments):
        if not left[0]:
            raise KeyboardInterrupt
        left[0] -= 1
        add(*arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checkpoint.Checkpoint, "add", counted)
        yield


def forked(work, kill_at=None):
    """Starts `work` in a child, which is killed at that step of checkpoint.py if it gets there."""

    def child():
        steps = [0]

        def step(frame, event, _):
            steps[0] += event == "line"
            if steps[0] == kill_at:
                if frame.f_code.co_name == "_append":  # in the middle of a write
                    with frame.f_locals["self"].log.open("ab") as file:
                        if "file" not in frame.f_locals:
                            file.write(frame.f_locals["piece"][: kill_at % 7])
                os.kill(os.getpid(), signal.SIGKILL)
            return step

        def watch(frame, *_):
            ours = frame.f_code.co_filename == checkpoint.__file__
            return step if ours and frame.f_code.co_name not in ("chained", "fingerprint") else None

        sys.settrace(watch)
        try:
            work()
        except BlockingIOError:
            os._exit(REFUSED)

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    return process


def ended(process):
    process.join(120)
    process.kill()
    return process.exitcode
