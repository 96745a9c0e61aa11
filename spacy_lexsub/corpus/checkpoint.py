"""The one way to resume: a file that only grows, and beside it the proof of what it holds.

    with Checkpoint(output) as checkpoint:
        checkpoint.resume(settings, inputs)   # consumes the inputs that are done
        for batch in batches(inputs):
            checkpoint.add(work(batch), batch)
        checkpoint.finish()

Each piece goes into the progress file before it goes into the output. So whenever a run is killed,
the next knows every byte that the output may hold, and completes the last piece. It never cuts.
"""

import errno
import glob
import hashlib
import json
import os
import warnings
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

FORMAT = 2
START_AGAIN = "Choose another output, or add --overwrite to start again."
_END = object()
# How some network drives refuse any lock. filelock makes up for ENOSYS only.
_NO_LOCKS = (errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP)


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, default=repr).encode()).hexdigest()


def chained(digest: str, inputs: Iterable[Any]) -> str:
    """The fingerprint of the input so far, extended by some more of it."""
    for each in inputs:
        digest = fingerprint([digest, each])
    return digest


def file_digest(path: Path) -> str:
    return _hashed(path).hexdigest()


def _hashed(path: Path) -> Any:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256")


def _size(path: Path | None) -> int:
    return path.stat().st_size if path and path.exists() else 0


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only once it is whole."""
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        yield unfinished
        with unfinished.open("ab") as file:
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def locked(output: Path, lock: Path | None = None) -> Iterator[None]:
    """Keep other runs off an output. The system lets go of the lock if this one is killed."""
    real = output.resolve()
    lock = lock or real.with_name(f".{real.name}.lock")
    lock.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(lock).acquire(blocking=False))
        except Timeout:
            raise BlockingIOError(
                f"Another run is writing {output}. Wait for it, or choose another output."
            ) from None
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            warnings.warn(
                f"The drive of {output} has no locks, so start no second run on it.", stacklevel=3
            )
        yield


@dataclass(frozen=True)
class Progress:
    settings: str
    # The inputs that are done: how many, how many of them gave nothing, and their fingerprint.
    records: int = 0
    bad: int = 0
    digest: str = ""
    # The log as it is once its last piece is in, and that piece in base 64.
    size: int = 0
    written: str = hashlib.sha256().hexdigest()
    last: str = ""
    # The digest of an output that is made from the log at the end.
    product: str = ""
    complete: bool = False


class Checkpoint:
    """Appends to `output`, or else to a `log` from which the output is made.

    If the output is a folder, the caller fills it, and notes in the log what it has put there.
    A command that must tell its own output from another's gives the progress file its own `ending`.
    """

    def __init__(
        self,
        output: Path,
        log: Path | None = None,
        *,
        advice: str = START_AGAIN,
        ending: str = "progress",
    ) -> None:
        self.output, self.log, self._advice = output, log or output, advice
        self._in_folder = self.log.parent == output
        self._product = output if log and not self._in_folder else None
        self.state = (
            output / ".progress"
            if self._in_folder
            else output.with_name(f".{output.name}.{ending}")
        )
        self.progress, self._written = Progress(""), hashlib.sha256()
        self._held = ExitStack()

    def __enter__(self) -> Self:
        lock = self.output / ".lock" if self._in_folder else None
        self._held.enter_context(locked(self.output, lock))
        for path in (self.state, self.output):  # what a killed run left half written
            for unfinished in path.parent.glob(f".{glob.escape(path.name)}.[0-9]*.tmp"):
                unfinished.unlink()
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def refusal(self, reason: str, path: Path | None = None) -> ValueError:
        return ValueError(f"{path or self.output} {reason}. It is left as it is. {self._advice}")

    def stored(self) -> dict[str, Any] | None:
        """The progress file as it stands, in this format or an earlier one."""
        if not self.state.exists():
            return None
        try:
            values = json.loads(self.state.read_bytes())
            if values["format"] <= FORMAT:
                return values
        except (ValueError, KeyError, TypeError):
            pass
        raise self.refusal("is damaged or from a newer release", self.state)

    @property
    def is_empty(self) -> bool:
        return not (_size(self.log) or _size(self._product))

    def start(self, settings: Any) -> None:
        """Begin afresh, in place of whatever is there."""
        if self._product:
            self._product.unlink(missing_ok=True)
        self.log.write_bytes(b"")
        self._written = hashlib.sha256()
        self._save(Progress(fingerprint(settings)))

    def resume(self, settings: Any, inputs: Iterable[Any] = ()) -> None:
        """Go on where a run with these settings and inputs stopped, or refuse and change nothing.

        Those of `inputs` that are done are consumed. An input that is known in full at the
        start can be one of the settings instead.
        """
        if self.is_empty:
            return self.start(settings)
        values, inputs = self.stored(), iter(inputs)
        if values is None:
            taken = self._product if _size(self._product) else self.log
            raise self.refusal("exists and is not an interrupted run's", taken)
        try:
            progress = Progress(**{k: v for k, v in values.items() if k != "format"})
        except TypeError:
            raise self.refusal("is damaged", self.state) from None
        if progress.settings != fingerprint(settings):
            raise self.refusal("was begun with another input, another model or other settings")
        if chained("", islice(inputs, progress.records)) != progress.digest or (
            (progress.complete or progress.product) and next(inputs, _END) is not _END
        ):
            raise self.refusal("was begun with another input")
        self.progress = progress
        if self._has_product():
            self._drop_log()
            return self._save(replace(progress, complete=True))
        last, missing = b64decode(progress.last), progress.size - _size(self.log)
        rest = last[len(last) - missing :] if 0 <= missing <= len(last) else b""
        self._written = _hashed(self.log)
        self._written.update(rest)
        if self._written.hexdigest() != progress.written:
            raise self.refusal("has changed since it was written", self.log)
        if rest:
            self._append(rest)

    def adopt(self, settings: Any, **progress: Any) -> None:
        """Take over files that the caller has proved to be an earlier format's work."""
        if self._product and _size(self._product):
            progress["product"] = file_digest(self._product)
        else:
            self._written = _hashed(self.log)
            progress |= {"size": _size(self.log), "written": self._written.hexdigest()}
        self._save(Progress(fingerprint(settings), **progress))

    def add(self, piece: bytes, inputs: Sequence[Any] = (), bad: int = 0) -> None:
        """Append what these inputs gave. `bad` of them gave nothing."""
        progress = self.progress
        if _size(self.log) != progress.size:
            raise self.refusal("was changed by another program during the run", self.log)
        self._written.update(piece)
        self._save(
            replace(
                progress,
                records=progress.records + len(inputs),
                bad=progress.bad + bad,
                digest=chained(progress.digest, inputs),
                size=progress.size + len(piece),
                written=self._written.hexdigest(),
                last=b64encode(piece).decode(),
            )
        )
        self._append(piece)

    def finish(self, make: Callable[[Path, Path], object] | None = None) -> None:
        """Mark the work complete. `make(log, path)` writes an output that is not the log itself."""
        if make:
            with atomically(self.output) as unfinished:
                make(self.log, unfinished)
                self._has_product()  # refuses a file that has been put there meanwhile
                self._save(replace(self.progress, product=file_digest(unfinished)))
            self._drop_log()
        self._save(replace(self.progress, last="", complete=True))

    def discard(self) -> None:
        """Remove the log and the progress file, once what they held is safe elsewhere."""
        self.log.unlink(missing_ok=True)
        self.state.unlink(missing_ok=True)

    def _has_product(self) -> bool:
        if not (self._product and _size(self._product)):
            return False
        if file_digest(self._product) != self.progress.product:
            raise self.refusal("is not what this run wrote")
        return True

    def _drop_log(self) -> None:
        if self.log.exists() and file_digest(self.log) == self.progress.written:
            self.log.unlink()

    def _save(self, progress: Progress) -> None:
        with atomically(self.state) as unfinished:
            unfinished.write_text(json.dumps({"format": FORMAT, **asdict(progress)}), "utf-8")
        self.progress = progress

    def _append(self, piece: bytes) -> None:
        with self.log.open("ab") as file:
            file.write(piece)
            file.flush()
            os.fsync(file.fileno())  # the next piece will take this one's place in the progress
