"""spaCy's DocBin. It cannot be appended to, so Docs are spooled and gathered at the end."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import srsly
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

MAGIC = b"\x78\x9c"  # zlib's
SIZE_BYTES = 8  # before each Doc in a spool


def read_docbin(data: bytes, vocab: Vocab) -> Iterator[Doc]:
    try:
        docs = DocBin().from_bytes(data)
    except Exception as error:  # zlib, msgpack and numpy each raise their own
        raise ValueError(
            "it is cut short or is not a DocBin; write it with DocBin.to_disk"
        ) from error
    return docs.get_docs(vocab)


def fields_of(doc: Doc) -> dict[str, Any]:
    """The Doc's text, and as much of its user data as JSON can hold."""
    fields = {k: v for k, v in doc.user_data.items() if isinstance(k, str) and _is_json(v)}
    return fields | {"text": doc.text}


def _is_json(value: Any) -> bool:
    try:
        json.dumps(value)
    except (TypeError, ValueError):
        return False
    return True


def as_bytes(doc: Doc) -> bytes:
    """Like Doc.to_bytes, whose strings come in an order that changes from process to process."""
    parts = doc.to_dict(exclude=["tensor"])
    return srsly.msgpack_dumps(parts | {"strings": sorted(parts["strings"])})


def entry(doc: Doc) -> bytes:
    try:
        data = as_bytes(doc)
    except (ValueError, TypeError, OverflowError) as error:
        raise ValueError(f"a DocBin cannot hold one of its fields ({error})") from error
    return framed(data)


def framed(data: bytes) -> bytes:
    return len(data).to_bytes(SIZE_BYTES, "little") + data


def spooled(spool: IO[bytes]) -> Iterator[bytes]:
    while size := int.from_bytes(spool.read(SIZE_BYTES), "little"):
        yield spool.read(size)


def gather(spool: Path, output: Path) -> None:
    with spool.open("rb") as file:
        output.write_bytes(joined(spooled(file)))


def joined(entries: Iterable[bytes]) -> bytes:
    """The DocBin of these Docs."""
    vocab = Vocab()
    docs = (Doc(vocab).from_bytes(data) for data in entries)
    return DocBin(store_user_data=True, docs=docs).to_bytes()
