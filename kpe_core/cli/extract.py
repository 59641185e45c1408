"""``kpe extract``: the keyphrases of files, folders, corpora or standard input."""

import argparse
import io
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, BinaryIO

from tqdm import tqdm

from kpe_core.cli.method_options import add_method_options
from kpe_core.cli.read_options import add_read_options, read_options
from kpe_core.documents.destination import check_output, format_of
from kpe_core.documents.readers.files import on_disk, opened
from kpe_core.documents.reading import Problem
from kpe_core.documents.sources import read_paths
from kpe_core.errors import KpeError
from kpe_core.extraction.batch import ExtractionRequest, extract_all, paired
from kpe_core.extraction.formats import FORMATS, Output, formatted
from kpe_core.extraction.journal import Extract, journal_of
from kpe_core.extraction.record import DocumentResult, with_terms
from kpe_core.output.shell import expanded
from kpe_core.output.tables import printable
from kpe_core.progress import Progress, progress_bar, silent
from kpe_core.rankers.methods import DEFAULT
from kpe_core.rankers.selection import Selection
from kpe_core.storage.files import replacing
from kpe_core.text.detection import with_languages

_FORMAT_OF_EXTENSION = {
    "jsonl": "jsonl", "ndjson": "jsonl", "json": "jsonl", "csv": "csv", "tsv": "tsv", "xlsx": "xlsx", "ris": "ris",
    "bib": "bibtex",
}  # fmt: skip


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
    parser.add_argument("--candidates", metavar="F", help="rank only the phrases of F, a phrase a line")
    parser.add_argument(
        "--seed-phrase", action="append", default=[], metavar="PHRASE", help="pull the list towards it; may be repeated"
    )
    parser.add_argument(
        "--min-confidence", type=float, metavar="P", help="0 to 1: list only phrases as likely to be an author's choice"
    )
    parser.add_argument(
        "--vocabulary",
        metavar="F",
        help="add each phrase's term in F: a list, a table of term and preferred term, or SKOS",
    )
    parser.add_argument("--keep-all", action="store_true", help="also rank markup, citations, references and the like")
    parser.add_argument("--ray", metavar="ADDRESS", help="run on Ray: local, auto or HOST:PORT")
    group = parser.add_argument_group("output")
    group.add_argument("--format", choices=FORMATS, help="default: by the extension of --output, or else table")
    group.add_argument("--output", type=Path, metavar="F", help="write F whole or not at all; a stopped run resumes")
    group.add_argument("--keep-column", action="append", default=[], metavar="NAME", help="copy it; may be repeated")
    group.add_argument("--wide", action="store_true", help="a row a document: the input's columns, and the keyphrases")
    group.add_argument("--bom", action="store_true", help="begin with the byte-order mark that Excel needs in a CSV")
    add_read_options(parser, labelled=False)


def run(arguments: argparse.Namespace) -> int:
    """Extract. The status is 1 if a file that was named could not be read; a bad row only gets a warning."""
    settings = _settings(arguments)
    path: Path | None = arguments.output
    if path:
        check_output(path, [*expanded(arguments.paths), *filter(None, [arguments.vocabulary, arguments.candidates])])
    output = _output(arguments)
    options = replace(read_options(arguments), keep_columns=arguments.keep_column, whole_rows=output.needs_rows)
    items = with_languages(read_paths(arguments.paths, options, ignore=[path] if path else []))
    extract = partial(extract_all, settings=settings, ray=arguments.ray)
    controlled = _controlled(arguments.vocabulary)
    tally = _Tally(shows_progress=path is not None or not sys.stdout.isatty())

    def pieces(extract: Extract) -> Iterator[bytes]:
        written = formatted(map(controlled, tally.results(paired(items, extract))), output)
        return _gzipped(written) if path and path.suffix.lower() == ".gz" else written

    if path is None:
        _write(sys.stdout.buffer, pieces(extract))
    elif _is_stream(path):
        with path.open("ab") as stream:
            _write(stream, pieces(extract))
    else:
        target = path.resolve()
        # The pieces wait in a file without a name, of which a kill leaves nothing behind.
        with journal_of(target, settings) as journal, tempfile.TemporaryFile(dir=target.parent) as waiting:
            waiting.writelines(pieces(partial(journal.resume, extract=extract)))
            if (tally.failed or not tally.extracted) and target.exists():
                raise KpeError(
                    f"Not all of the input could be read, so {path} is left as it was. Mend the input and run the "
                    "same command to go on, or choose a new --output for what could be read."
                )
            _save(waiting, target)
        if output.format in ("csv", "tsv") and not output.bom and not _is_ascii(target):
            _warn(f"Excel will misread the accents in {path}. For Excel, give --bom or write an .xlsx file.")
    if tally.skipped:
        _warn(f"Documents extracted: {tally.extracted:,}. Rows or files skipped: {tally.skipped:,}.")
    return int(tally.failed or not tally.extracted)


def _output(arguments: argparse.Namespace) -> Output:
    path: Path | None = arguments.output
    name = path.with_suffix("") if path and path.suffix.lower() == ".gz" else path
    format = format_of(name, arguments.format, _FORMAT_OF_EXTENSION, "csv" if arguments.wide else "table")
    if name and name.suffix.lower() == ".json" and not arguments.format:
        _warn(f"{path} is written as JSON Lines, a document a line. For one JSON list, give --format json.")
    if format == "xlsx" and path is None and sys.stdout.isatty():
        raise KpeError("A workbook cannot be shown in a terminal. Give --output keyphrases.xlsx.")
    keep = tuple(dict.fromkeys([*filter(None, [arguments.year_column]), *arguments.keep_column]))
    confidence, vocabulary = arguments.min_confidence is not None, arguments.vocabulary is not None
    return Output(format, confidence, arguments.wide, keep, arguments.bom, vocabulary=vocabulary)


def _controlled(vocabulary: str | None) -> Callable[[DocumentResult], DocumentResult]:
    if vocabulary is None:
        return lambda result: result
    from kpe_core.terms.vocabulary.vocabulary import load_vocabulary

    with progress_bar("terms") as progress:
        return partial(with_terms, vocabulary=load_vocabulary(vocabulary, progress=progress))


def _settings(arguments: argparse.Namespace) -> ExtractionRequest:
    return ExtractionRequest(
        method=arguments.method or DEFAULT,
        encoder=arguments.encoder,
        precision=arguments.precision,
        layers=arguments.layers,
        device=arguments.device,
        selection=Selection(
            top=arguments.top,
            min_words=arguments.min_words,
            max_words=arguments.max_words,
            diversity=arguments.diversity,
            exclude=tuple(arguments.exclude),
            min_confidence=arguments.min_confidence or 0.0,
            candidates=_candidates(arguments.candidates),
            seeds=tuple(filter(str.strip, arguments.seed_phrase)),
        ),
    ).portable()


def _candidates(path: str | None) -> tuple[str, ...] | None:
    if path is None:
        return None
    from kpe_core.documents.readers.term_tables import read_terms

    return tuple(read_terms(on_disk(Path(path))))


def _is_stream(path: Path) -> bool:
    """Whether `path` is a pipe or a device, which must be written to and not replaced."""
    exists = os.path.exists(path)  # noqa: PTH110 (Path.exists raises where it may not look.)
    return exists and (not path.is_file() or path.parent in (Path("/dev"), Path("/dev/fd")))


def _gzipped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(wbits=31)
    yield from map(packer.compress, pieces)
    yield packer.flush()


def _save(content: IO[bytes], path: Path) -> None:
    content.seek(0)
    with replacing(path) as scratch, scratch.open("wb") as file:
        shutil.copyfileobj(content, file)


def _is_ascii(path: Path) -> bool:
    with opened(on_disk(path)) as stream:
        return all(map(bytes.isascii, io.BufferedReader(stream)))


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

    def results(self, outcomes: Iterable[DocumentResult | Problem]) -> Iterator[DocumentResult]:
        with progress_bar() as progress:
            yield from self._counted(outcomes, progress if self.shows_progress else silent)

    def _counted(self, outcomes: Iterable[DocumentResult | Problem], progress: Progress) -> Iterator[DocumentResult]:
        for done, outcome in enumerate(outcomes, 1):
            progress(done, 0, "")
            if isinstance(outcome, Problem):
                self.skipped += 1
                self.failed |= outcome.fatal
                _warn(f"Skipped {outcome}")
                continue
            self.extracted += 1
            for warning in outcome[1]["warnings"]:
                _warn(f"{outcome[0].id}: {warning}")
            yield outcome
