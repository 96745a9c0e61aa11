"""Annotates through Ray Data: the input is cut into shards, and each actor holds one pipeline."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

import srsly
import torch
from spacy.language import Language
from tqdm import tqdm

from ..pipelines import describe, suggester_of
from .annotate import START_AGAIN, annotated, as_json, check_apart, complain, json_line
from .records import Record, Source
from .resuming import Progress, atomically, chained, fingerprint

_LOCAL = os.environ.get("RAY_ADDRESS", "local") == "local"
if _LOCAL:  # Ray reads these on import; the first keeps a local instance on loopback
    os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
    import ray
except ImportError as error:
    raise ImportError(
        '--ray needs the ray extra. In the project\'s folder, run: pip install ".[ray]"'
    ) from error

_SUBSTITUTE = pa.struct({"text": pa.string(), "score": pa.float64(), "lemma": pa.string()})
_TARGET = pa.struct(
    {
        "start": pa.int64(),
        "end": pa.int64(),
        "text": pa.string(),
        "substitutes": pa.list_(_SUBSTITUTE),
    }
)
_COLUMN_TYPES = {"str": pa.string(), "int": pa.int64(), "float": pa.float64(), "bool": pa.bool_()}
# Readers of a folder of shards pass over names that begin with a dot.
_STAGING, _STATE = ".staging", ".progress"

Loader = Callable[[str | None], Language]  # from a device


class _Annotator:
    def __init__(self, load: Loader, device: str | None, columns: dict[str, str]) -> None:
        torch.set_num_threads(1)  # an actor is given one core
        self._nlp, self._columns = load(device), columns
        suggester_of(self._nlp).load()

    def __call__(self, shard: dict[str, Any]) -> dict[str, int]:
        rows = srsly.read_msgpack(shard["input"])
        records = [Record(place, json.loads(fields), doc) for place, fields, doc in rows]
        done = [
            as_json(record, doc) for record, doc in annotated(self._nlp, records) if doc is not None
        ]
        output = Path(shard["output"])
        with atomically(output) as unfinished:
            if output.suffix == ".parquet":
                pq.write_table(_as_table(done, self._columns), unfinished)
            else:
                unfinished.write_bytes(b"".join(map(json_line, done)))
        return {"records": len(records), "bad": len(records) - len(done)}


def _as_table(rows: list[dict[str, Any]], kinds: dict[str, str]) -> Any:
    columns = {}
    for name, kind in kinds.items():
        values = [row.get(name) for row in rows]
        if kind not in _COLUMN_TYPES:
            values = [None if value is None else json.dumps(value) for value in values]
        columns[name] = pa.array(values, _COLUMN_TYPES.get(kind, pa.string()))
    return pa.table(
        columns | {"targets": pa.array([row["targets"] for row in rows], pa.list_(_TARGET))}
    )


def _stage(
    source: Source, folder: Path, size: int, progress: Progress
) -> tuple[list[Path], dict[str, str]]:
    """Cut the good records into files, and find each field's type, which all shards must share."""
    kinds: dict[str, str] = {}

    def good() -> Iterator[Record]:
        for record in source.records():
            progress.digest = chained(progress.digest, record)
            if record.problem:
                complain(record.place, record.problem)
                progress.bad += 1
                continue
            for name, value in record.fields.items():
                kind = (
                    "json"
                    if isinstance(value, int) and abs(value) >= 2**63
                    else type(value).__name__
                )
                if value is not None and name != "targets":
                    kinds[name] = kind if kinds.get(name, kind) == kind else "json"
            yield record

    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    records = good()
    paths: list[Path] = []
    while shard := list(islice(records, size)):
        paths.append(folder / f"part-{len(paths):06}")
        srsly.write_msgpack(paths[-1], [(r.place, json.dumps(r.fields), r.doc) for r in shard])
    return paths, kinds


def _connect() -> None:
    if ray.is_initialized():
        return
    if not _LOCAL:
        ray.init()
        return
    # Even with the dashboard and usage reporting off, this server would ask the network which
    # cloud it is in. Ray Data does not need it.
    with patch("ray._private.node.Node.start_api_server"):
        ray.init(address="local", include_dashboard=False)


def annotate_on_ray(
    load: Loader,
    source: Source,
    output: Path,
    *,
    shard_format: str,
    shard_size: int,
    actors: int | None,
    overwrite: bool,
) -> int:
    """Write the numbered shards that a folder lacks. Returns the number of bad records."""
    check_apart(source, output)
    output, nlp = output.resolve(), load(None)
    state = output / _STATE
    if output.is_file() or (
        output.is_dir() and not state.exists() and any(p.name != _STAGING for p in output.iterdir())
    ):
        raise FileExistsError(
            f"With --ray the output is a folder of its own, and {output} is not. Choose another."
        )
    progress = Progress(fingerprint([describe(nlp), shard_format, shard_size]))
    staged, columns = _stage(source, output / _STAGING, shard_size, progress)
    if overwrite:
        for shard in output.glob("part-*"):
            shard.unlink()
    elif state.exists():
        earlier = Progress.read(state)
        if (earlier.settings, earlier.digest) != (progress.settings, progress.digest):
            raise ValueError(
                f"{output} was begun with another input or other settings. {START_AGAIN}"
            )
        progress = earlier
    progress.write(state)
    shards = [
        {"input": str(path), "output": str(output / f"{path.name}.{shard_format}")}
        for path in staged
    ]
    if shards := [shard for shard in shards if not Path(shard["output"]).exists()]:
        _connect()
        resources = ray.cluster_resources()
        gpus = suggester_of(nlp).shim.cfg["device"] != "cpu" and int(resources.get("GPU", 0))
        done = ray.data.from_items(shards, override_num_blocks=len(shards)).map(
            _Annotator,
            fn_constructor_args=(load, "cuda" if gpus else None, columns),
            compute=ray.data.ActorPoolStrategy(
                size=min(len(shards), actors or gpus or int(resources["CPU"]))
            ),
            num_cpus=1,
            num_gpus=1 if gpus else 0,
        )
        for result in tqdm(
            done.iter_rows(), total=len(staged), initial=len(staged) - len(shards), unit=" shards"
        ):
            progress.bad += int(result["bad"])
            progress.write(state)
    shutil.rmtree(output / _STAGING)
    return progress.bad
