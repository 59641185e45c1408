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
    parser.usage = "%(prog)s TERMS [options]"
    add = parser.add_argument
    add("terms", metavar="TERMS", help="a file with one term on each line, or - for standard input")
    add("--root", metavar="TERM", help="the broadest term; it is added if the file lacks it")
    add("--output", metavar="F", type=Path, help="write to this file, not to standard output")
    add("--format", choices=_FORMATS, help="default: by the extension of --output, or else outline")

    add = parser.add_argument_group("how parents are chosen").add_argument
    add(
        "--min-confidence",
        type=float,
        metavar="P",
        help="a term stays a root unless a parent has this confidence, from 0 to 1",
    )
    add("--no-lookup", dest="lookup", action="store_false", help="use only the model's guesses, not WordNet and MeSH")
    add("--model", metavar="FOLDER", help="use this model of terms in place of the shipped one")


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
