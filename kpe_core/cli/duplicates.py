"""``kpe duplicates``: PRISMA's counts for a search, with the merged and the doubtful pairs of records."""

import argparse
import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from kpe_core.cli.duplicate_options import add_decisions_option, decisions_of
from kpe_core.cli.read_options import add_read_options, read_options
from kpe_core.documents.destination import Destination, format_of
from kpe_core.documents.duplicates.decisions import NO_DECISIONS
from kpe_core.documents.duplicates.merging import merged_quietly
from kpe_core.documents.duplicates.pair_table import pair_table, read_decisions
from kpe_core.documents.duplicates.report import DuplicateReport, RecordPair
from kpe_core.documents.sources import load_corpus
from kpe_core.errors import KpeError
from kpe_core.notices import inform
from kpe_core.output.tables import printable, text_table

_FORMAT_VERSION = 1
_HOW_TO_DECIDE = (
    "To decide a doubtful pair or undo a merge, add --output pairs.csv, write 'merge' or 'keep apart' in that file's "
    "decision column, and give --decisions pairs.csv to any command that reads these records.\n"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    parser.usage = "%(prog)s PATH... [options]"
    parser.add_argument("paths", nargs="+", metavar="PATH", help="exports, tables or folders")
    parser.add_argument(
        "--format", choices=("table", "csv", "json"), help="default: by the extension of --output, or else table"
    )
    parser.add_argument("--output", metavar="F", type=Path, help="write to this file, not to standard output")
    add_decisions_option(parser)
    add_read_options(parser, labelled=False)


def run(arguments: argparse.Namespace) -> None:
    """Read the records, and write what was found among them."""
    destination = Destination(arguments.output, arguments.paths)
    format = format_of(arguments.output, arguments.format, {"csv": "csv", "json": "json"}, "table")
    _protect_decisions(arguments.output)
    decisions = decisions_of(arguments)
    report = merged_quietly(load_corpus(arguments.paths, read_options(arguments)), decisions).report
    if format == "csv":
        inform(report.counts.summary())
        destination.write(pair_table(report))
    elif format == "json":
        result = {"format_version": _FORMAT_VERSION, **asdict(report), "counts": report.counts.to_json()}
        destination.write(json.dumps(result) + "\n")
    else:
        destination.write(_summary(report))


def _protect_decisions(output: Path | None) -> None:
    """Running the same command again must not replace a table that the user has since filled in."""
    decisions = NO_DECISIONS
    if output is not None and output.is_file():
        with suppress(KpeError):
            decisions = read_decisions(output)
    if decisions:
        raise KpeError(f"{output} holds your decisions, and would be overwritten. Choose another name.")


def _summary(report: DuplicateReport) -> str:
    counts = report.counts
    rows = [(printable(f"Found in {source or 'single files'}"), count) for source, count in counts.found.items()]
    rows += [("Duplicates removed", counts.removed), ("Remaining", counts.remaining)]
    rows += [(f"· {name}", count) for name, count in counts.flagged.items()]
    sections = [text_table(["Records", "Count"], rows)]
    if report.doubtful:
        sections.append(f"Doubtful pairs, kept apart: {len(report.doubtful):,}\n")
        sections += [_pair(pair) for pair in report.doubtful]
    if report.doubtful or report.copies:
        sections.append(_HOW_TO_DECIDE)
    return "\n".join(sections)


def _pair(pair: RecordPair) -> str:
    lines = [f"{pair.reason}:", f"  {pair.first}", f"  {pair.second}"]
    return "".join(f"{printable(line)}\n" for line in lines)
