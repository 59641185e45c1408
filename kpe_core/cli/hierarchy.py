"""``kpe hierarchy``: a list of terms as a forest, from broader to narrower."""

import argparse
import sys
from contextlib import nullcontext
from pathlib import Path

from kpe_core.documents.destination import Destination, format_of
from kpe_core.documents.readers.files import File, on_disk
from kpe_core.documents.readers.term_tables import read_terms
from kpe_core.documents.sources import STANDARD_INPUT
from kpe_core.progress import progress_bar

_FORMATS = ("outline", "json", "csv")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    parser.add_argument("terms", metavar="TERMS", help="a file with a term a line, or - for standard input")
    parser.add_argument("--root", metavar="TERM", help="the broadest term; it is added if the file lacks it")
    parser.add_argument(
        "--min-confidence", type=float, metavar="P", help="0 to 1: a term with no parent as likely stays a root"
    )
    parser.add_argument("--model", metavar="FOLDER", help="another model of terms than the shipped one")
    parser.add_argument(
        "--no-lookup", dest="lookup", action="store_false", help="use only the model's guesses, not WordNet and MeSH"
    )
    parser.add_argument("--format", choices=_FORMATS, help="default: that of the output's name, or else outline")
    parser.add_argument("--output", metavar="F", type=Path, help="write to this file, not to standard output")


def run(arguments: argparse.Namespace) -> None:
    """Read the terms, and write their hierarchy."""
    destination = Destination(arguments.output, [arguments.terms])
    format = format_of(arguments.output, arguments.format, {"json": "json", "csv": "csv"}, "outline")
    piped = File("standard input", lambda: nullcontext(sys.stdin.buffer))
    terms = read_terms(piped if arguments.terms == STANDARD_INPUT else on_disk(Path(arguments.terms)))

    from kpe_core.disk.term_files import as_csv, as_json, as_outline
    from kpe_core.terms.hierarchy import HierarchyRequest, arrange

    request = HierarchyRequest(
        root=arguments.root, min_confidence=arguments.min_confidence, model=arguments.model, lookup=arguments.lookup
    )
    with progress_bar("terms") as show:
        hierarchy = arrange(terms, request, show)
    content = {"json": as_json, "csv": as_csv}.get(format, as_outline)(hierarchy)
    destination.write(content.encode("utf-8-sig" if arguments.output and format == "csv" else "utf-8", "replace"))
