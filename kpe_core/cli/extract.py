"""``kpe extract``: the keyphrases of files, folders, corpora or standard input."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from tqdm import tqdm

from kpe_core.cli.method_options import add_method_options
from kpe_core.cli.read_options import add_read_options, read_options
from kpe_core.documents.reading import Problem
from kpe_core.documents.sources import read_paths
from kpe_core.extraction.batch import BatchSettings, Outcome, extract_all
from kpe_core.extraction.formats import FORMATS, Record, formatted, printable
from kpe_core.extraction.journal import journal_of
from kpe_core.rankers.methods import DEFAULT, METHODS, checkpoint_folder
from kpe_core.rankers.selection import Selection
from kpe_core.runtime.errors import KpeError
from kpe_core.runtime.progress import Progress, progress_bar, silent
from kpe_core.runtime.storage import replacing

_FORMAT_OF_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="a document, a corpus, a folder, a corpus's name, or - for standard input",
    )
    add_method_options(parser)
    parser.add_argument("--top", type=int, default=10, metavar="K", help="phrases a document (default 10)")
    parser.add_argument("--min-words", type=int, default=1, metavar="N", help="the shortest phrase")
    parser.add_argument("--max-words", type=int, metavar="N", help="the longest phrase")
    parser.add_argument("--diversity", type=float, default=0.0, metavar="D", help="0 to 1: trades rank for variety")
    parser.add_argument("--exclude", action="append", default=[], metavar="PHRASE", help="leave out; may be repeated")
    parser.add_argument(
        "--min-confidence", type=float, metavar="P", help="0 to 1: list only phrases as likely to be an author's choice"
    )
    parser.add_argument("--format", choices=FORMATS, help="default: by the extension of --output, or else table")
    parser.add_argument("--output", type=Path, metavar="F", help="write F whole or not at all; a stopped run resumes")
    parser.add_argument("--ray", metavar="ADDRESS", help="run on Ray: local, auto or HOST:PORT")
    add_read_options(parser, labelled=False)


def run(arguments: argparse.Namespace) -> int:
    """Extract. The status is 1 if a file that was named could not be read; a bad row only gets a warning."""
    settings = _settings(arguments)
    output: Path | None = arguments.output
    format = arguments.format or _FORMAT_OF_SUFFIX.get(output.suffix.lower() if output else "", "table")
    items = read_paths(arguments.paths, read_options(arguments), ignore=output)
    extract = partial(extract_all, settings=settings, ray=arguments.ray)
    tally = _Tally(shows_progress=output is not None or not sys.stdout.isatty())
    written = partial(formatted, format=format, confidence=arguments.min_confidence is not None)
    if output is None:
        _write(sys.stdout.buffer, written(tally.records(extract(items))))
    elif _is_stream(output, arguments.paths):
        with output.open("ab") as stream:
            _write(stream, written(tally.records(extract(items))))
    else:
        with journal_of(output.resolve(), settings) as journal:
            for _ in tally.records(journal.resume(items, extract)):
                pass
            with replacing(output.resolve()) as scratch, scratch.open("wb") as file:
                file.writelines(written(journal.records()))
    if tally.skipped:
        _warn(f"Documents extracted: {tally.extracted:,}. Rows or files skipped: {tally.skipped:,}.")
    return int(tally.failed or not tally.extracted)


def _settings(arguments: argparse.Namespace) -> BatchSettings:
    """The settings, with folders in full: a Ray worker has its own working directory."""
    method = arguments.method or DEFAULT
    folder = checkpoint_folder(method)
    encoder = arguments.encoder
    return BatchSettings(
        method=str(folder.resolve()) if folder and method not in METHODS else method,
        encoder=str(Path(encoder).resolve()) if encoder and Path(encoder).is_dir() else encoder,
        layers=arguments.layers,
        device=arguments.device,
        selection=Selection(
            top=arguments.top,
            min_words=arguments.min_words,
            max_words=arguments.max_words,
            diversity=arguments.diversity,
            exclude=tuple(arguments.exclude),
            min_confidence=arguments.min_confidence or 0.0,
        ),
    )


def _is_stream(output: Path, inputs: list[str]) -> bool:
    """Whether `output` is a pipe or a device, which must be written to and not replaced."""
    if not os.path.exists(output):  # noqa: PTH110 (Path.exists raises where it may not look.)
        return False
    if output.is_dir():
        raise KpeError(f"--output {output} is a folder. Name a file, such as {output / 'keyphrases.jsonl'}.")
    if any(Path(name).is_file() and output.samefile(name) for name in inputs):
        raise KpeError(f"--output {output} is also an input, and would be overwritten. Choose another name.")
    return not output.is_file() or output.parent in (Path("/dev"), Path("/dev/fd"))


def _write(stream: BinaryIO, pieces: Iterable[bytes]) -> None:
    for piece in pieces:
        try:
            stream.write(piece)
            stream.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # Closing it would fail again.
            raise KpeError(
                f"Cannot write the output: {error.strerror}. With --output, a run can be resumed."
            ) from error


def _warn(message: str) -> None:
    tqdm.write(printable(message), file=sys.stderr)


@dataclass
class _Tally:
    """Counts outcomes, and tells standard error of problems and warnings as they pass."""

    shows_progress: bool
    extracted: int = 0
    skipped: int = 0
    failed: bool = False

    def records(self, outcomes: Iterable[Outcome]) -> Iterator[Record]:
        with progress_bar() as progress:
            yield from self._counted(outcomes, progress if self.shows_progress else silent)

    def _counted(self, outcomes: Iterable[Outcome], progress: Progress) -> Iterator[Record]:
        for done, outcome in enumerate(outcomes, 1):
            progress(done, 0, "")
            if isinstance(outcome, Problem):
                self.skipped += 1
                self.failed |= outcome.fatal
                _warn(f"Skipped {outcome}")
                continue
            self.extracted += 1
            for warning in outcome["warnings"]:
                _warn(f"{outcome['id']}: {warning}")
            yield outcome
