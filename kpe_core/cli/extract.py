"""``kpe extract``: the keyphrases of files, folders, corpora or standard input."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from kpe_core.cli.duplicate_options import add_duplicate_options, decisions_of
from kpe_core.cli.method_options import add_method_options, add_model_options, given, method_request
from kpe_core.cli.read_options import add_keep_column, add_read_options, read_options
from kpe_core.corpus.journal import journal_of
from kpe_core.documents.destination import Destination, format_of
from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.merging import are_named_corpora
from kpe_core.documents.readers.files import on_disk
from kpe_core.documents.reading import Problem
from kpe_core.documents.sources import read_paths
from kpe_core.errors import KpeError
from kpe_core.extraction.batch import extract_documents
from kpe_core.extraction.formats import FORMAT_OF_EXTENSION, FORMATS, Output, formatted
from kpe_core.extraction.record import DocumentResult, record_of
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.extraction.result import Extraction
from kpe_core.notices import warn
from kpe_core.progress import progress_bar, silent
from kpe_core.rankers.selection import Selection

if TYPE_CHECKING:
    from kpe_core.terms.vocabulary.vocabulary import Vocabulary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    parser.usage = "%(prog)s PATH... [options]"
    add = parser.add_argument
    add(
        "paths",
        nargs="+",
        metavar="PATH",
        help="a document, a table, an export, a folder, a named corpus, or - for standard input",
    )
    add("--top", type=int, metavar="K", help=f"the number of phrases for each document (default: {Selection.top})")
    add(
        "--output",
        type=Path,
        metavar="F",
        help="write to this file; if the run is stopped, the same command resumes it",
    )
    add("--format", choices=FORMATS, help="default: by the extension of --output, or else table")
    add_method_options(parser)

    add = parser.add_argument_group("what is listed").add_argument
    add("--min-confidence", type=float, metavar="P", help="leave out phrases with a lower confidence, from 0 to 1")
    add("--min-words", type=int, metavar="N", help="the fewest words in a phrase")
    add("--max-words", type=int, metavar="N", help="the most words in a phrase")
    add(
        "--diversity", type=float, metavar="D", help="from 0 to 1; higher values skip phrases like those already listed"
    )
    add(
        "--exclude",
        action="append",
        default=[],
        metavar="PHRASE",
        help="leave out phrases that contain this; may be repeated",
    )
    add("--candidates", metavar="F", help="rank only the phrases in this file, which has one on each line")
    add(
        "--seed-phrase",
        action="append",
        default=[],
        metavar="PHRASE",
        help="favour phrases that are near this in meaning; may be repeated",
    )
    add("--by-section", action="store_true", help="also list the keyphrases of each section")
    add("--keep-all", action="store_true", help="also rank markup, citations, references and other boilerplate")

    add = parser.add_argument_group("more in the output").add_argument
    add(
        "--wide",
        action="store_true",
        help="write one row for each document, with the input's columns and the keyphrases",
    )
    add_keep_column(add)
    add("--vocabulary", metavar="F", help="add each phrase's preferred term from this list, table or SKOS file")
    add("--bom", action="store_true", help="begin with a byte-order mark, as a .csv or .tsv output always does")
    add_read_options(parser, labelled=False)
    add_duplicate_options(parser)
    add_model_options(parser)
    add = parser.add_argument_group("large corpora").add_argument
    add("--ray", metavar="ADDRESS", help="run on Ray: local, auto or HOST:PORT")


def run(arguments: argparse.Namespace) -> int:
    """Extract. The status is 1 if a file that was named could not be read; a bad row only gets a warning."""
    request, output = _request(arguments), _output(arguments)
    path: Path | None = arguments.output
    other_inputs = [arguments.vocabulary, arguments.candidates, arguments.decisions]
    destination = Destination(path, [*arguments.paths, *filter(None, other_inputs)])
    options = replace(
        read_options(arguments), keep_columns=arguments.keep_column, whole_rows=output.needs_rows, every_row=True
    )
    items = read_paths(arguments.paths, options, ignore=[path] if path else [])
    vocabulary = _vocabulary(arguments.vocabulary)
    file = path.resolve() if path and destination.is_file else None
    report = _BatchReport(with_terms=vocabulary is not None, earlier_output=path if file and file.exists() else None)
    with journal_of(file, request.recipe()) if file else nullcontext() as journal, progress_bar() as bar:
        progress = bar if path or not sys.stdout.isatty() else silent
        outcomes = extract_documents(
            request, items, vocabulary=vocabulary, store=journal, ray=arguments.ray, progress=progress
        )
        destination.write(formatted(report.results(outcomes), output))
    return int(report.has_failed)


def _request(arguments: argparse.Namespace) -> ExtractionRequest:
    selection = Selection(
        **given(arguments, "style", "top", "min_words", "max_words", "diversity", "min_confidence"),
        exclude=tuple(arguments.exclude),
        candidates=_candidates(arguments.candidates),
        seeds=tuple(filter(str.strip, arguments.seed_phrase)),
    )
    return replace(
        method_request(arguments),
        selection=selection,
        keep_all=arguments.keep_all,
        by_section=arguments.by_section,
        keep_duplicates=arguments.keep_duplicates or are_named_corpora(arguments.paths),
        decisions=decisions_of(arguments),
    )


def _output(arguments: argparse.Namespace) -> Output:
    path: Path | None = arguments.output
    format = format_of(path, arguments.format, FORMAT_OF_EXTENSION, "csv" if arguments.wide else "table")
    if format == "xlsx" and path is None and sys.stdout.isatty():
        raise KpeError("A workbook cannot be shown in a terminal. Give --output keyphrases.xlsx.")
    keep = tuple(dict.fromkeys([*filter(None, [arguments.year_column]), *arguments.keep_column]))
    is_for_excel = format in ("csv", "tsv") and path is not None and path.suffix.lower() in (".csv", ".tsv")
    return Output(
        format,
        wide=arguments.wide,
        keep=keep,
        bom=arguments.bom or is_for_excel,
        vocabulary=arguments.vocabulary is not None,
        sections=arguments.by_section,
    )


def _vocabulary(path: str | None) -> "Vocabulary | None":
    if path is None:
        return None
    from kpe_core.terms.vocabulary.vocabulary import load_vocabulary

    with progress_bar("terms") as progress:
        return load_vocabulary(path, progress=progress)


def _candidates(path: str | None) -> tuple[str, ...] | None:
    if path is None:
        return None
    from kpe_core.documents.readers.term_tables import read_terms

    return tuple(read_terms(on_disk(Path(path))))


class _BatchReport:
    """Tells standard error of problems and warnings as they pass, and counts them for the exit status."""

    def __init__(self, *, with_terms: bool, earlier_output: Path | None) -> None:
        self._with_terms, self._earlier_output = with_terms, earlier_output
        self.has_failed = False

    def results(self, outcomes: Iterable[tuple[Document, Extraction] | Problem]) -> Iterator[DocumentResult]:
        """Each document with its record. A run that has failed ends in an error if it would replace an output."""
        extracted = skipped = 0
        for outcome in outcomes:
            if isinstance(outcome, Problem):
                skipped += 1
                self.has_failed |= outcome.fatal
                warn(f"Skipped {outcome}")
                continue
            document, extraction = outcome
            extracted += bool(extraction.method)
            for warning in extraction.warnings:
                warn(f"{document.id}: {warning}")
            yield document, record_of(document, extraction, with_terms=self._with_terms)
        self.has_failed |= not extracted
        if self.has_failed and self._earlier_output:
            raise KpeError(
                f"Not all of the input could be read, so {self._earlier_output} is left as it was. Fix the input and "
                "run the same command to go on, or choose a new --output for what could be read."
            )
        if skipped:
            warn(f"Documents extracted: {extracted:,}. Rows or files skipped: {skipped:,}.")
