"""Annotates through Ray Data: the input is cut into shards, and each actor holds one pipeline."""

import json
import re
import shutil
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import srsly
import torch
from spacy.language import Language
from spacy.tokens import Doc
from tqdm import tqdm

from ..pipelines import describe, suggester_of
from . import actors, version1
from .annotate import json_entry
from .batches import annotate_batch, as_json, batches
from .checkpoint import Checkpoint, atomically, chained, file_digest
from .formats import jsonl, parquet
from .records import Record, Source, reported, tell

# Readers of a folder of shards pass over names that begin with a dot.
_STAGING, _LOG = ".staging", ".shards"
_SHARD = re.compile(r"part-\d{6,}\.(jsonl|parquet)")

Loader = Callable[[str | None], Language]  # on this device, or with None on the one it is set to


@dataclass
class _Staged:
    """The input's good records, cut into files that the actors can read."""

    # Each shard's name, with the file of its records.
    files: dict[str, Path] = field(default_factory=dict)
    columns: parquet.Columns = field(default_factory=dict)
    bad: int = 0
    digest: str = ""
    version1_digest: str = ""


def _stage(source: Source, folder: Path, shard_format: str, size: int) -> _Staged:
    staged = _Staged()

    def good() -> Iterator[Record]:
        for record in reported(source.records()):
            staged.digest = chained(staged.digest, [record.content])
            staged.version1_digest = version1.extended(staged.version1_digest, record)
            if record.problem:
                staged.bad += 1
            else:
                parquet.widen(staged.columns, record.fields)
                yield record

    folder.mkdir(parents=True)
    records = good()
    while shard := list(islice(records, size)):
        name = f"part-{len(staged.files):06}.{shard_format}"
        staged.files[name] = folder / f"{name}.input"
        rows = [(json.dumps([record.place, record.fields]), record.doc) for record in shard]
        srsly.write_msgpack(staged.files[name], rows)
    return staged


def _staged_records(path: Path) -> list[Record]:
    rows = ((json.loads(rest), doc) for rest, doc in srsly.read_msgpack(path))
    return [Record(place, fields, doc) for (place, fields), doc in rows]


def _parquet_entry(record: Record, doc: Doc) -> dict[str, Any]:
    return parquet.entry(as_json(record, doc))


class _Annotator:
    """Writes a shard beside its input. Only the run that holds the lock moves it into place."""

    def __init__(self, load: Loader, gpu: bool, columns: parquet.Columns) -> None:
        torch.set_num_threads(1)  # an actor is given one core
        self._load, self._gpu, self._columns = load, gpu, columns
        self._nlp: Language | None = None

    def __call__(self, job: dict[str, Any]) -> dict[str, str]:
        try:
            result = self._annotate(Path(job["input"]))
        except (ValueError, OSError) as error:  # Ray would bury the message in tracebacks
            result = {"error": str(error)}
        return {"result": json.dumps(result)}

    def _annotate(self, path: Path) -> dict[str, Any]:
        if self._nlp is None:
            nlp = self._load("cuda" if self._gpu and torch.cuda.is_available() else None)
            suggester_of(nlp).load()
            self._nlp = nlp
        records, output = _staged_records(path), path.with_suffix("")
        render = _parquet_entry if output.suffix == ".parquet" else json_entry
        outcomes = [annotate_batch(self._nlp, batch, render) for batch in batches(records)]
        entries = [entry for outcome in outcomes for entry in outcome.entries]
        with atomically(output) as unfinished:
            if output.suffix == ".parquet":
                parquet.write(entries, self._columns, unfinished)
            else:
                unfinished.write_bytes(b"".join(entries))
        messages = [message for outcome in outcomes for message in outcome.messages]
        return {"name": output.name, "bad": len(records) - len(entries), "messages": messages}


def annotate_on_ray(
    load: Loader,
    source: Source,
    output: Path,
    *,
    shard_format: str,
    shard_size: int,
    n_actors: int | None,
    overwrite: bool,
) -> int:
    """Write the numbered shards that a folder lacks. Returns the number of bad records."""
    source.check_apart(output)
    output = output.resolve()
    checkpoint = Checkpoint(output, output / _LOG)
    if output.is_file() or (
        output.is_dir()
        and not checkpoint.state.exists()
        and any(not path.name.startswith(".") for path in output.iterdir())
    ):
        raise FileExistsError(
            f"With --ray the output is a folder of its own, and {output} is not. Choose another."
        )
    with checkpoint:
        nlp = load(None)
        device = suggester_of(nlp).shim.cfg["device"]
        # This node need not have the actors' device.
        description = describe(nlp if device in (None, "cpu") else load("cpu"))
        shutil.rmtree(output / _STAGING, ignore_errors=True)
        # A killed run's actors may still be writing to its folder.
        folder = output / _STAGING / uuid.uuid4().hex
        try:
            staged = _stage(source, folder, shard_format, shard_size)
            settings = [description, shard_format, shard_size, staged.digest]
            if overwrite:
                for shard in _shards(output):
                    shard.unlink()
                checkpoint.start(settings)
            elif old := version1.wrote(checkpoint):
                began = version1.fingerprint([version1.describe(nlp), shard_format, shard_size])
                if (old["settings"], old["digest"]) != (began, staged.version1_digest):
                    raise checkpoint.refusal(version1.CHANGED)
                _adopt(checkpoint, staged, old["bad"], settings)
            else:
                checkpoint.resume(settings)
            done = _done(checkpoint)
            if jobs := [{"input": str(p)} for name, p in staged.files.items() if name not in done]:
                plan = actors.plan(actors.connect(), device, n_actors)
                results = actors.run(_Annotator, (load, plan.gpu, staged.columns), jobs, plan)
                for row in tqdm(
                    results, total=len(staged.files), initial=len(done), unit=" shards"
                ):
                    done |= _keep(checkpoint, folder, json.loads(row["result"]))
            return staged.bad + sum(done.values())
        finally:
            shutil.rmtree(output / _STAGING, ignore_errors=True)


def _shards(output: Path) -> list[Path]:
    return sorted(path for path in output.iterdir() if _SHARD.fullmatch(path.name))


def _note(shard: Path, bad: int) -> bytes:
    return jsonl.entry({"name": shard.name, "digest": file_digest(shard), "bad": bad})


def _keep(checkpoint: Checkpoint, folder: Path, result: dict[str, Any]) -> dict[str, int]:
    if "error" in result:
        raise ChildProcessError(result["error"])
    for place, message in result["messages"]:
        tell(place, message)
    name, bad = result["name"], result["bad"]
    checkpoint.add(_note(folder / name, bad))
    if (checkpoint.output / name).exists():
        raise checkpoint.refusal("is not what this run wrote", checkpoint.output / name)
    (folder / name).replace(checkpoint.output / name)
    return {name: bad}


def _done(checkpoint: Checkpoint) -> dict[str, int]:
    """The shards that are there, each with its number of bad records."""
    notes = map(json.loads, checkpoint.log.read_bytes().splitlines())
    known = {(note["name"], note["digest"]): note["bad"] for note in notes}
    done = {}
    for shard in _shards(checkpoint.output):
        if (key := (shard.name, file_digest(shard))) not in known:
            raise checkpoint.refusal("is not what this run wrote", shard)
        done[shard.name] = known[key]
    return done


def _adopt(checkpoint: Checkpoint, staged: _Staged, most_bad: int, settings: Any) -> None:
    """Take over the shards of progress format 1, each of which must hold its part of the input."""
    notes, spare = [], most_bad - staged.bad
    for shard in _shards(checkpoint.output):
        try:
            records = [record.fields for record in _staged_records(staged.files[shard.name])]
            if shard.suffix == ".parquet":
                records = [parquet.cells(fields, staged.columns) for fields in records]
                rows = parquet.read(shard)
            else:
                rows = list(map(json.loads, shard.read_bytes().splitlines()))
            expected = map(version1.own_fields, records)
            ours = all("targets" in row and version1.own_fields(row) in expected for row in rows)
        except (KeyError, ValueError, TypeError, AttributeError):
            ours = False
        if not ours or (spare := spare - (len(records) - len(rows))) < 0:
            raise checkpoint.refusal(version1.FOREIGN, shard)
        notes.append(_note(shard, len(records) - len(rows)))
    checkpoint.log.write_bytes(b"".join(notes))
    checkpoint.adopt(settings)
