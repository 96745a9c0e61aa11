"""Starts `lexsub serve` on loopback, and measures its cost for one call and under load.

    python -m scripts.load_test --preset instant

Flags other than --clients, --seconds and --calls choose the pipeline, as for `serve`. It prints
JSON, and exits with 1 if any request failed. Memory is read with `ps`.
"""

import http.client
import itertools
import json
import random
import re
import statistics
import string
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial

import typer

from spacy_lexsub.cli.options import PipelineOptions, command
from spacy_lexsub.pipelines import lexsub_of

SENTENCES = [
    ("The committee reached an enormous decision after a long debate. ", "enormous"),
    ("Residents were reluctant to purchase the new permits this year. ", "purchase"),
    ("She walked quickly through the narrow streets of the old town. ", "quickly"),
    ("The company blamed the delay on a shortage of skilled workers. ", "shortage"),
]
FILLER = "".join(sentence for sentence, _ in SENTENCES) * 200  # 50,000 characters


def question(i: int, around: str = "") -> tuple[str, int]:
    sentence, word = SENTENCES[i % len(SENTENCES)]
    return around + sentence + around, len(around) + sentence.index(word)


@contextmanager
def server(options: PipelineOptions) -> Iterator[tuple[int, int]]:
    """Its process id and port."""
    flags = [f"--set={name}={json.dumps(value)}" for name, value in options.settings().items()]
    flags += [f"--{name}={v}" for name in ("pipeline", "lang") if (v := getattr(options, name))]
    arguments = [sys.executable, "-m", "spacy", "lexsub", "serve", "--port", "0", *flags]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            ready = re.search(r":(\d+) ", process.stdout.readline())
            if not ready:
                raise OSError("The server did not start.")
            yield process.pid, int(ready[1])
        finally:
            process.terminate()


def connect(port: int) -> closing[http.client.HTTPConnection]:
    return closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120))


def post(connection: http.client.HTTPConnection, text: str, offset: int) -> None:
    body = json.dumps({"text": text, "offset": offset}).encode()
    connection.request("POST", "/suggest", body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    if "substitutes" not in json.load(response):
        raise OSError(f"status {response.status}")


def milliseconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - started)


def one_call(options: PipelineOptions, port: int, calls: int) -> dict[str, float]:
    """Medians. The three ways take turns, so that a busy moment slows them alike."""
    nlp = options.load()
    lexsub = lexsub_of(nlp)

    def in_process(text: str, offset: int) -> None:
        lexsub.suggest(lexsub.target_at(nlp(text, disable=[lexsub.name]), offset))

    with connect(port) as connection:
        times = []
        for i in range(len(SENTENCES) + calls):
            ways = [
                partial(in_process, *question(i)),
                partial(post, connection, *question(i)),
                partial(post, connection, *question(i, FILLER)),
            ]
            times.append([milliseconds(way) for way in ways])
    local, served, long = zip(*times[len(SENTENCES) :])  # the first round warms up
    return {
        "in_process_ms": statistics.median(local),
        "served_ms": statistics.median(served),
        "added_ms": statistics.median(b - a for a, b in zip(local, served)),
        "served_in_100k_characters_ms": statistics.median(long),
    }


def under_load(pid: int, port: int, clients: int, seconds: float) -> dict[str, object]:
    end = time.monotonic() + seconds
    times: list[float] = []
    errors: list[str] = []

    def client(seed: int) -> None:
        draw = random.Random(seed)
        with connect(port) as connection:
            for i in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(seed)):
                text, offset = question(i)
                # A new word in every request, as spaCy would keep each one.
                text += "".join(draw.choices(string.ascii_lowercase, k=8))
                try:
                    times.append(milliseconds(partial(post, connection, text, offset)))
                except (OSError, ValueError, http.client.HTTPException) as error:
                    errors.append(str(error))
                    connection.close()

    memory = []
    with ThreadPoolExecutor(clients) as pool:
        running = pool.map(client, range(clients))
        for _ in range(6):
            time.sleep(seconds / 6)
            memory.append(
                int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) // 1024
            )
        list(running)
    elapsed = time.monotonic() - end + seconds
    times.sort()
    return {
        "requests": len(times) + len(errors),
        "errors": dict(Counter(errors)),
        "per_second": len(times) / elapsed,
        "median_ms": times[len(times) // 2] if times else None,
        "p99_ms": times[len(times) * 99 // 100] if times else None,
        "memory_mb_by_sixths": memory,
    }


def main(
    options: PipelineOptions, clients: int = 16, seconds: float = 60, calls: int = 100
) -> None:
    with server(options) as (pid, port):
        figures = one_call(options, port, calls) | under_load(pid, port, clients, seconds)
    rounded = {name: round(v, 1) if isinstance(v, float) else v for name, v in figures.items()}
    print(json.dumps(rounded, indent=2))
    raise typer.Exit(bool(figures["errors"]))


if __name__ == "__main__":
    typer.run(command(main))
