"""The one place where bytes become text."""

import codecs
import io
import json
from typing import IO, Any, cast

# What becomes of bytes that are not in the encoding, besides Python's own "strict".
MARKED = "spacy_lexsub.marked"
AS_WINDOWS_1252 = "spacy_lexsub.windows-1252"
MARK = "\udcff"  # no decoder gives half of a surrogate pair

_FROM_A_BYTE_ORDER_MARK = ("utf-8-sig", "utf-16", "utf-32")


def _as_windows_1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(MARKED, lambda error: (MARK, error.end))
codecs.register_error(AS_WINDOWS_1252, _as_windows_1252)


def open_text(
    stream: IO[bytes],
    encoding: str | None = None,
    *,
    errors: str = "strict",
    newline: str | None = None,
) -> io.TextIOWrapper:
    """A stream's text: in the encoding of its byte-order mark, the given one, or else a UTF."""
    buffered = cast(io.BufferedReader, stream)
    if not hasattr(buffered, "peek"):
        buffered = io.BufferedReader(cast(io.RawIOBase, stream))
    # This tells the UTFs apart by their first bytes. A detector that weighs the letters would
    # now and then take Windows-1252 for Chinese in UTF-16, and give no sign of it.
    found = json.detect_encoding(buffered.peek(4)[:4])
    chosen = found if not encoding or found in _FROM_A_BYTE_ORDER_MARK else encoding
    try:
        return io.TextIOWrapper(buffered, chosen, errors, newline)
    except LookupError:
        raise ValueError(
            f"{encoding!r} is no encoding. Try utf-8, utf-16-le or windows-1252."
        ) from None


def decode(data: bytes, encoding: str | None = None, *, errors: str = "strict") -> str:
    """A whole file's text, with its line ends as they are. Bad bytes are a ValueError."""
    text = open_text(io.BytesIO(data), encoding, errors=errors, newline="")
    try:
        return text.read()
    except UnicodeError:
        raise ValueError(
            f"The input is not {text.encoding.removesuffix('-sig').upper()}. Save it as UTF-8."
        ) from None
