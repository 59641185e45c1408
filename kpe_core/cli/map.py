"""``kpe map``: a collection's themes, vocabulary and trends."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from kpe_core.cli.read_options import add_read_options, read_options
from kpe_core.documents.destination import Destination, format_of
from kpe_core.errors import KpeError
from kpe_core.notices import warn
from kpe_core.plotting.map_file import FORMAT_OF_EXTENSION, FORMATS, VIEWS, map_file
from kpe_core.progress import progress_bar
from kpe_core.rankers.methods import DEFAULT

_BINARY = ("png", "xlsx", "vosviewer")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a table, an export, a folder or a corpus's name")
    parser.add_argument("--themes", type=int, metavar="N", help="how many (default: as many as part it best)")
    parser.add_argument("--edits", type=Path, metavar="F", help="the renames, merges and splits of the Map page")
    parser.add_argument("--method", metavar="M", default=DEFAULT, help=f"what lists the phrases (default {DEFAULT})")
    parser.add_argument("--device", help="cpu (the default), cuda, cuda:N or mps")
    group = parser.add_argument_group("output")
    group.add_argument("--format", choices=FORMATS, help="default: by the extension of --output, or else table")
    group.add_argument("--output", type=Path, action="append", default=[], metavar="F", help="may be repeated")
    group.add_argument("--view", choices=VIEWS, default=VIEWS[0], help="what a picture or a page shows")
    add_read_options(parser, labelled=False)


def run(arguments: argparse.Namespace) -> None:
    """Map the input, and write each output."""
    from kpe_core.collection.edits import read_edits
    from kpe_core.collection.encoded import check_size, read_collection, surveyed
    from kpe_core.collection.theme_map import ThemeMap

    outputs: list[Path | None] = arguments.output or [None]
    formats = [format_of(output, arguments.format, FORMAT_OF_EXTENSION, "table") for output in outputs]
    destinations = [Destination(output, arguments.paths) for output in outputs]
    if not arguments.output and formats[0] in _BINARY and sys.stdout.isatty():
        raise KpeError(f"A terminal cannot show the format {formats[0]}. Name a file with --output.")
    edits = read_edits(arguments.edits) if arguments.edits else ()
    options = replace(read_options(arguments), whole_rows=bool({"csv", "xlsx"} & set(formats)))
    documents, title = read_collection(arguments.paths, options, ignore=arguments.output)
    check_size(documents, arguments.themes)
    with progress_bar() as show:
        survey = surveyed(documents, title=title, method=arguments.method, device=arguments.device, progress=show)
        found = ThemeMap(survey, arguments.themes, edits)
    for warning in found.warnings:
        warn(warning)
    for destination, format in zip(destinations, formats, strict=True):
        destination.write(map_file(found, format, arguments.view))
