"""Writes each record and then its variants, and resumes where it was stopped.

The work goes into a log, with all that the summary and the check for repeats need. The output is
made from the log at the end, so that nobody trains on half a file.
"""

import shutil
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import srsly
from spacy.vocab import Vocab
from tqdm import tqdm

from ...augmentation.augmenter import Augmenter
from ...augmentation.summary import Reason, Summary
from ...pipelines import describe
from ..batches import batches
from ..checkpoint import Checkpoint, atomically, file_digest, fingerprint
from ..formats import docbin
from ..records import Source, tell
from ..workers import check_processes, spread
from . import version1
from .examples import Example, Examples, format_of, output_format
from .survey import survey
from .work import augment_batch
from .writers import SOURCE_ROW, check_conversion

FORMAT = 1  # the log's
_SOURCES_HEADER = f"row\t{SOURCE_ROW}\n"


class Logged(NamedTuple):
    """One record. Its `row` is 0 if it is only copied, as a CoNLL file's -DOCSTART- is."""

    row: int
    original: bytes
    variants: list[bytes]
    keys: list[bytes]
    reason: str | None
    repeated: int


class Result(NamedTuple):
    # None if an earlier run had finished the work.
    summary: Summary | None
    bad: int
    sources: Path | None = None


def augment_file(
    augmenter: Augmenter,
    source: Source,
    output: Path,
    *,
    label_field: str | None,
    n_process: int,
    overwrite: bool,
) -> Result:
    """Either path may be "-", for standard input or output."""
    check_processes(augmenter.nlp, n_process)
    with _opened(source.path) as stream:
        format_ = format_of(source.path, stream, source.format)
        name = "standard input" if str(source.path) == "-" else str(source.path)
        examples = Examples(name, stream, format_, source.text_field, label_field, source.encoding)
        written = output_format(output, source.path, format_)
        check_conversion(format_, written)
        run = _Run(augmenter, examples, written, n_process)
        if str(output) == "-":
            return run.to_standard_output()
        log = output.with_name(f"{output.name}.partial")
        sources = None if run.writer.has_fields else output.with_name(f"{output.name}.sources")
        for path in filter(None, (output, log, sources)):
            Source(source.path, "text").check_apart(path)
        with Checkpoint(output, log, ending="augment.progress") as checkpoint:
            return run.to_file(checkpoint, sources, overwrite)


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    """The input is read twice, so a pipe's is copied first."""
    with ExitStack() as files:
        stream = sys.stdin.buffer if str(path) == "-" else files.enter_context(path.open("rb", 0))
        if str(path) == "-" or not path.is_file():
            copy = files.enter_context(TemporaryFile(buffering=0))
            shutil.copyfileobj(stream, copy)
            stream = copy
        yield stream


class _Run:
    def __init__(
        self, augmenter: Augmenter, examples: Examples, format_: str, n_process: int
    ) -> None:
        self._augmenter, self._examples, self._n_process = augmenter, examples, n_process
        self._survey = survey(examples, augmenter, format_)
        self.writer = self._survey.writer
        self._summary, self._bad = Summary(augmenter.options.n), 0
        # This loads the model, before workers fork or anything is overwritten.
        self._model = self._survey.needs_the_model and describe(augmenter.nlp)

    def to_standard_output(self) -> Result:
        with closing(self._work(self._examples.read(), 0)) as work:
            sys.stdout.buffer.writelines(self._file(each for _, done in work for each in done))
        sys.stdout.buffer.flush()
        return Result(self._summary, self._bad)

    def to_file(self, checkpoint: Checkpoint, sources: Path | None, overwrite: bool) -> Result:
        examples = self._examples
        settings = [
            *(FORMAT, examples.digest(), examples.format, examples.encoding, self.writer.format),
            *(examples.text_field, examples.label_field, self._model),
            self._augmenter.options.model_dump(),
        ]
        if sources and not overwrite and not _is_free_or_ours(sources):
            raise checkpoint.refusal("exists and is not a list of sources", sources)
        remaining = examples.read()
        if overwrite or self._may_replace(checkpoint, settings, sources):
            checkpoint.start(settings)
        else:
            checkpoint.resume(settings, (example.row for example in remaining))
        if checkpoint.progress.complete:
            return Result(None, checkpoint.progress.bad)
        for logged in _read_log(checkpoint.log):
            self._count(logged)
        with closing(self._work(remaining, checkpoint.progress.records)) as work:
            for batch, done in work:
                piece = b"".join(docbin.framed(srsly.msgpack_dumps(list(each))) for each in done)
                checkpoint.add(piece, [example.row for example in batch], len(batch) - len(done))

        def make(log: Path, path: Path) -> None:
            with path.open("wb") as file:
                file.writelines(self._file(_read_log(log)))
            if sources:
                _write_sources(_read_log(log), sources)

        checkpoint.finish(make)
        return Result(self._summary, checkpoint.progress.bad, sources)

    def _may_replace(self, checkpoint: Checkpoint, settings: list, sources: Path | None) -> bool:
        """Whether the output is another run's of this command, finished and not changed since."""
        output, stored = checkpoint.output, checkpoint.stored()
        if not output.exists() or checkpoint.log.exists():
            return False
        if stored and stored.get("product") == file_digest(output):
            lacks_sources = bool(sources and not sources.exists())
            return stored.get("settings") != fingerprint(settings) or lacks_sources
        vocab = Vocab()
        is_docbin = self.writer.format == "docbin"
        return is_docbin and version1.wrote(output, self._examples.docs(vocab), vocab)

    def _work(
        self, examples: Iterator[Example], done: int
    ) -> Generator[tuple[list[Example], list[Logged]], None, None]:
        job = partial(augment_batch, self._augmenter, self.writer)
        with (
            tqdm(total=self._survey.total, initial=done, unit=" records", mininterval=1) as bar,
            closing(spread(job, batches(examples), self._n_process)) as results,
        ):
            for batch, found in results:
                logged = []
                for example, made in zip(batch, found, strict=True):
                    if isinstance(made, str):
                        tell(example.place, made)
                        self._bad += 1
                        continue
                    keys = [key for key in made.variants if key not in self._survey.texts]
                    entries, repeated = (
                        [made.variants[k] for k in keys],
                        len(made.variants) - len(keys),
                    )
                    reason = made.reason.name if made.reason else None
                    logged.append(
                        Logged(example.row, made.original, entries, keys, reason, repeated)
                    )
                    self._count(logged[-1])
                yield batch, logged
                bar.update(len(batch))

    def _count(self, logged: Logged) -> None:
        self._survey.texts.update(logged.keys)
        if logged.row:
            reason = Reason[logged.reason] if logged.reason else None
            self._summary.add(len(logged.variants), reason, logged.repeated)

    def _file(self, log: Iterable[Logged]) -> Iterator[bytes]:
        return self.writer.whole(entry for each in log for entry in (each.original, *each.variants))


def _read_log(log: Path) -> Iterator[Logged]:
    with log.open("rb") as file:
        yield from (Logged(*srsly.msgpack_loads(data)) for data in docbin.spooled(file))


def _is_free_or_ours(sources: Path) -> bool:
    if not sources.exists():
        return True
    with sources.open("rb") as file:
        return file.readline(len(_SOURCES_HEADER)) in (b"", _SOURCES_HEADER.encode())


def _write_sources(log: Iterable[Logged], sources: Path) -> None:
    """For a format with no fields: each variant's number in the output, and its source's row."""
    with atomically(sources) as unfinished, unfinished.open("w", newline="") as file:
        file.write(_SOURCES_HEADER)
        written = 0
        for each in log:
            written += bool(each.row)
            for _ in each.variants:
                written += 1
                file.write(f"{written}\t{each.row}\n")
