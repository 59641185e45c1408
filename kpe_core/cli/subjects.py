"""``kpe subjects``: the terms that documents are about, from a vocabulary, from examples, or suggested."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from kpe_core.cli.indexer_options import add_indexer_options, examples_of, indexer_inputs
from kpe_core.cli.read_options import add_keep_column, add_read_options, read_options
from kpe_core.documents.destination import Destination, format_of
from kpe_core.documents.document import Document
from kpe_core.documents.reading import Problem
from kpe_core.documents.sources import read_paths
from kpe_core.errors import KpeError
from kpe_core.extraction.formats import FORMAT_OF_EXTENSION, FORMATS, Output
from kpe_core.extraction.record import DocumentResult
from kpe_core.notices import warn
from kpe_core.progress import progress_bar, silent
from kpe_core.subjects.assignment import assign_to_all, prepare_assigner
from kpe_core.subjects.formats import assignment_record, formatted_subjects
from kpe_core.subjects.request import SubjectRequest
from kpe_core.subjects.result import Assignment
from kpe_core.subjects.suggester import Suggester


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    parser.usage = "%(prog)s [PATH...] [options]"
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a document, a table, an export, a folder, or - for standard input")
    add("--top", type=int, metavar="K", help="the number of subjects for each document (default: the likely ones)")
    add("--min-confidence", type=float, metavar="P", help="leave out subjects with a lower confidence, from 0 to 1")
    add("--output", type=Path, metavar="F", help="write to this file, not to standard output")
    add("--format", choices=FORMATS, help="default: by the extension of --output, or else table")
    add_indexer_options(parser)

    add = parser.add_argument_group("less common options").add_argument
    add("--save", type=Path, metavar="F", help="save the indexer, for --indexer or the app")
    add(
        "--wide", action="store_true", help="write one row for each document, with the input's columns and the subjects"
    )
    add_keep_column(add)
    add("--keep-all", action="store_true", help="also read markup, citations, references and other boilerplate")
    add_read_options(parser)


def run(arguments: argparse.Namespace) -> int:
    """Assign. The status is 1 if a file that was named could not be read; a bad row only gets a warning."""
    if not arguments.paths and not arguments.save:
        raise KpeError("Name the documents to index, or give --save to only learn an indexer.")
    request = SubjectRequest(
        top=arguments.top,
        min_confidence=arguments.min_confidence,
        language=arguments.language,
        keep_all=arguments.keep_all,
    )
    path: Path | None = arguments.output
    output, inputs = _output(arguments), [*arguments.paths, *indexer_inputs(arguments)]
    if path and arguments.save and path.resolve() == arguments.save.resolve():
        raise KpeError("--output and --save name the same file. Choose another name for one.")
    destination, indexer_file = Destination(path, inputs), Destination(arguments.save, inputs)
    options = replace(
        read_options(arguments),
        labelled=False,
        keyphrase_column=None,
        separator=None,
        keep_columns=arguments.keep_column,
        whole_rows=output.needs_rows,
        every_row=True,
    )
    items = read_paths(arguments.paths, options, ignore=[file for file in (path, arguments.save) if file])
    with progress_bar() as bar:
        examples = examples_of(arguments)
        assigner = prepare_assigner(arguments.vocabulary, examples, saved=arguments.indexer, progress=bar)
    if arguments.save:
        if isinstance(assigner, Suggester):
            raise KpeError("There is nothing to save. Give --vocabulary or --examples.")
        from kpe_core.subjects.saved import indexer_bytes

        indexer_file.write(indexer_bytes(assigner))
    if not arguments.paths:
        return 0
    failures: list[Problem] = []
    earlier_output = path if path and destination.is_file and path.exists() else None
    with progress_bar() as bar:
        outcomes = assign_to_all(assigner, request, items, bar if path or not sys.stdout.isatty() else silent)
        destination.write(formatted_subjects(_results(outcomes, failures, earlier_output), output))
    return int(bool(failures))


def _output(arguments: argparse.Namespace) -> Output:
    path: Path | None = arguments.output
    format = format_of(path, arguments.format, FORMAT_OF_EXTENSION, "csv" if arguments.wide else "table")
    if format == "xlsx" and path is None and sys.stdout.isatty():
        raise KpeError("A workbook cannot be shown in a terminal. Give --output subjects.xlsx.")
    is_for_excel = format in ("csv", "tsv") and path is not None and path.suffix.lower() in (".csv", ".tsv")
    keep = tuple(dict.fromkeys(arguments.keep_column))
    return Output(format, wide=arguments.wide, keep=keep, bom=is_for_excel, keyphrases=False)


def _results(
    outcomes: Iterable[tuple[Document, Assignment] | Problem], failures: list[Problem], earlier_output: Path | None
) -> Iterator[DocumentResult]:
    """Each document with its record. A run with `failures` ends in an error if it would replace an earlier output."""
    has_text = False
    for outcome in outcomes:
        if isinstance(outcome, Problem):
            warn(f"Skipped {outcome}")
            if outcome.fatal:
                failures.append(outcome)
            continue
        document, assignment = outcome
        has_text |= bool(document.full_text.strip())
        for warning in assignment.warnings:
            warn(f"{document.id}: {warning}")
        yield document, assignment_record(document, assignment)
    if not has_text:
        failures.append(Problem("the input", "It has no text."))
    if failures and earlier_output:
        raise KpeError(
            f"Not all of the input could be read, so {earlier_output} is left as it was. Fix the input, or choose a "
            "new --output for what could be read."
        )
