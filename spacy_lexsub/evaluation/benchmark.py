"""Times pipelines beside two baselines. Each runs alone, in a process of its own."""

import gc
import multiprocessing
import random
import statistics
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from spacy.language import Language
from spacy.tokens import Span

from ..corpus.records import FORMATS, Source
from ..encoder.backend import Backend
from ..pipeline.presets import PRESETS
from ..pipelines import lexsub_of, load_pipeline, suggester_of
from ..text.targets import as_span, select_targets
from .datasets import NAMES, load_dataset

_SINGLE_CALLS = 30
_FILL_MASK_BATCH = 16
_FILL_MASK_REACH = 96  # tokens on either side, so that a long text fits the model
_WARM_UP = "A brief sentence warms the machine."

Figures = dict[str, float]


@dataclass(frozen=True)
class Job:
    texts: Sequence[str]
    language: str | None
    settings: Mapping[str, Any]
    threads: int

    def start(self) -> Language:
        torch.set_num_threads(self.threads)
        return load_pipeline(None, self.settings, self.language)

    def targets(self, nlp: Language) -> list[Span]:
        suggester = suggester_of(nlp)
        docs = nlp.pipe(self.texts, disable=[lexsub_of(nlp).name])
        found = [
            t
            for doc in docs
            for t in select_targets(doc, suggester.settings.targets, suggester.lexicon)
        ]
        if not found:
            raise ValueError(
                "The texts have no targets to time. Give a file of sentences, one a line."
            )
        return [as_span(target) for target in found]


def read_texts(name: str, folder: Path, n: int | None) -> list[str]:
    if name in NAMES:
        return [item.text for item in load_dataset(name, folder).sample(n).items]
    texts = []
    for record in Source(Path(name), None if Path(name).suffix in FORMATS else "text").records():
        if record.problem:
            raise ValueError(f"{record.place}: {record.problem}.")
        texts.append(record.fields["text"])
    return _some(texts, n) if n else texts


def _seconds(work: Callable[..., object], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def _some(targets: Sequence, n: int) -> list:
    return random.Random(0).sample(targets, min(n, len(targets)))


def _figures(targets: int, seconds: float, calls: Sequence[float]) -> Figures:
    figures = {
        "targets": targets,
        "targets_per_second": targets / seconds,
        "latency_ms": 1000 * statistics.median(calls),
    }
    if sys.platform != "win32":
        import resource

        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        figures["peak_memory_mb"] = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return figures


def time_pipeline(job: Job) -> Figures:
    nlp = job.start()
    suggester = suggester_of(nlp)
    loading = {
        "model_load_s": _seconds(lambda: suggester.shim.encoder),
        "tables_load_s": _seconds(suggester.load),
    }
    nlp(_WARM_UP)
    targets = job.targets(nlp)
    # Single calls come first, so that they find no cache that the corpus has filled.
    calls = [_seconds(lexsub_of(nlp).suggest, span) for span in _some(targets, _SINGLE_CALLS)]
    gc.collect()  # or the garbage of loading would count against a short run
    inside = _time_forward_passes(suggester.shim.encoder)
    seconds = _seconds(lambda: sum(1 for _ in nlp.pipe(job.texts)))
    outside = {"outside_model_ms": 1000 * (seconds - sum(inside)) / len(targets)}
    return _figures(len(targets), seconds, calls) | loading | outside


def _time_forward_passes(backend: Backend) -> list[float]:
    """A list that gains the seconds of each call that runs the model's layers."""
    seconds = []

    def timed(call: Callable, *arguments: Any, **options: Any) -> Any:
        start = time.perf_counter()
        result = call(*arguments, **options)
        seconds.append(time.perf_counter() - start)
        return result

    for name in ("encode", "predict", "compare"):
        if hasattr(backend, name):
            setattr(backend, name, partial(timed, getattr(backend, name)))
    return seconds


def time_exact(job: Job, n: int) -> Figures:
    nlp = job.start()
    lexsub_of(nlp).suggest(nlp.make_doc(_WARM_UP)[1])
    calls = [_seconds(lexsub_of(nlp).suggest, span) for span in _some(job.targets(nlp), n)]
    return _figures(len(calls), sum(calls), calls)


def time_fill_mask(job: Job) -> Figures:
    from transformers import pipeline

    from ..encoder.kernels import DTYPES
    from ..encoder.loading import quietly

    nlp = job.start()
    shim = suggester_of(nlp).shim
    with quietly():
        fill = pipeline(
            "fill-mask", shim.name, device=shim.device, dtype=DTYPES[shim.dtype], top_k=10
        )
    mask = fill.tokenizer.mask_token  # type: ignore[union-attr]
    copies = []
    for span in job.targets(nlp):
        left = span.doc[max(0, span.start - _FILL_MASK_REACH) : span.start].text_with_ws
        right = span.doc[span.end : span.end + _FILL_MASK_REACH].text
        copies.append(left + mask + span[-1].whitespace_ + right)
    fill(_WARM_UP + mask)
    calls = [_seconds(fill, copy) for copy in _some(copies, _SINGLE_CALLS)]
    copies.sort(key=lambda copy: len(fill.tokenizer.tokenize(copy)))  # type: ignore[union-attr]
    gc.collect()
    return _figures(len(copies), _seconds(lambda: fill(copies, batch_size=_FILL_MASK_BATCH)), calls)


def _alone(work: Callable[..., Figures], *arguments: Any) -> Figures:
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def _peer(job: Job) -> Job:
    """The baselines' job: the same masked LM, or for a student the default one, never in int8."""
    suggester = suggester_of(job.start())
    model = (
        suggester.shim.name if suggester.settings.preset != "instant" else PRESETS["default"].model
    )
    shared = {k: v for k, v in job.settings.items() if k.startswith("model.") and v != "int8"}
    return replace(job, settings=shared | {"preset": "paper", "model.name": model})


def benchmark(jobs: Mapping[str, Job], exact_targets: int) -> dict[str, Any]:
    """Each job's figures, and its ratios to its baselines."""
    results: dict[str, Figures] = {}
    peers = list(map(_peer, jobs.values()))  # which checks every setting first
    for (name, job), peer in zip(jobs.items(), peers):
        model, dtype = Path(peer.settings["model.name"]).name, peer.settings.get("model.dtype")
        suffix = f":{dtype}" if dtype and name.endswith(dtype) else ""
        baselines = {kind: f"{kind}:{model}{suffix}" for kind in ("fill_mask", "exact")}
        print(f"Timing {name}", file=sys.stderr)
        results[name] = figures = _alone(time_pipeline, job)
        if baselines["exact"] not in results:
            print(f"Timing the baselines with {model}", file=sys.stderr)
            results[baselines["fill_mask"]] = _alone(time_fill_mask, peer)
            results[baselines["exact"]] = _alone(time_exact, peer, exact_targets)
            if dtype is None:
                half = replace(peer, settings={**peer.settings, "model.dtype": "bfloat16"})
                results[f"fill_mask:{model}:bfloat16"] = _alone(time_fill_mask, half)
        for kind, baseline in baselines.items():
            figures[f"speed_vs_{kind}"] = (
                figures["targets_per_second"] / results[baseline]["targets_per_second"]
            )
        figures["latency_vs_fill_mask"] = (
            figures["latency_ms"] / results[baselines["fill_mask"]]["latency_ms"]
        )
        figures["tables_vs_model_load"] = figures["tables_load_s"] / figures["model_load_s"]
    return {
        f"{name}/{key}": value
        for name, figures in results.items()
        for key, value in figures.items()
    }
