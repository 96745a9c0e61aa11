"""Parquet, for Ray's shards, which must all have the same columns. Needs the ray extra."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

_SUBSTITUTE = pa.struct({"text": pa.string(), "score": pa.float64(), "lemma": pa.string()})
_TARGET = pa.struct(
    {
        "start": pa.int64(),
        "end": pa.int64(),
        "text": pa.string(),
        "substitutes": pa.list_(_SUBSTITUTE),
    }
)
_TYPES = {"str": pa.string(), "int": pa.int64(), "float": pa.float64(), "bool": pa.bool_()}

# Each field's type by name. A field that is nested, or of mixed types, is JSON text.
Columns = dict[str, str]


def entry(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields, once it is sure that they will not fail their whole shard."""
    try:
        json.dumps(fields, ensure_ascii=False, allow_nan=False).encode()
    except ValueError:
        raise ValueError(
            "a field holds NaN, Infinity or half of a surrogate pair; use null"
        ) from None
    return fields


def widen(columns: Columns, fields: dict[str, Any]) -> None:
    """Make the columns fit one more record, unless that is going to be left out."""
    try:
        entry(fields)
    except ValueError:
        return
    for name, value in fields.items():
        kind = "json" if isinstance(value, int) and abs(value) >= 2**63 else type(value).__name__
        if value is not None and name != "targets":
            columns[name] = kind if columns.get(name, kind) == kind else "json"


def cells(fields: dict[str, Any], columns: Columns) -> dict[str, Any]:
    values = ((name, kind, fields.get(name)) for name, kind in columns.items())
    return {n: v if v is None or kind in _TYPES else json.dumps(v) for n, kind, v in values}


def read(path: Path) -> list[dict[str, Any]]:
    return pq.read_table(path).to_pylist()


def write(records: Sequence[dict[str, Any]], columns: Columns, path: Path) -> None:
    types = {name: _TYPES.get(kind, pa.string()) for name, kind in columns.items()}
    table = pa.Table.from_pylist(
        [cells(fields, columns) | {"targets": fields["targets"]} for fields in records],
        pa.schema(types | {"targets": pa.list_(_TARGET)}),
    )
    pq.write_table(table, path)
