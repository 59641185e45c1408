"""``kpe map``: a collection's themes, vocabulary and trends."""

import argparse
import sys
from pathlib import Path
from typing import Any

from kpe_core.cli.duplicate_options import add_duplicate_options, decisions_of
from kpe_core.cli.map_review import add_review_arguments, checked_review, screened_as_asked, write_export
from kpe_core.cli.method_options import given
from kpe_core.cli.read_options import add_read_options, read_options
from kpe_core.collection.categories import categories_of
from kpe_core.collection.edit_files import SavedEdits, read_edits
from kpe_core.collection.request import MapRequest
from kpe_core.documents.destination import Destination, format_of
from kpe_core.errors import KpeError
from kpe_core.plotting.map_file import FORMAT_OF_EXTENSION, FORMATS, VIEWS, map_file
from kpe_core.progress import progress_bar
from kpe_core.rankers.methods import DEFAULT

_BINARY = ("png", "pdf", "xlsx", "vosviewer")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a table, an export, a folder or a corpus's name")
    add = parser.add_argument
    add("--themes", type=int, metavar="N", help="how many (default: as many as suit it)")
    add("--categories", metavar="F", help="sort into these: a name a line, or a table of name, description, examples")
    add("--cross", metavar="F", help="a second such list, for a table of evidence and gaps")
    add("--vocabulary", metavar="F", help="count the labels of each term in F together: a list, a table or SKOS")
    add("--edits", type=Path, metavar="F", help="an earlier map's JSON or edits.json, whose themes and decisions stay")
    add("--recluster", action="store_true", help="find the themes afresh, in place of those that --edits keeps")
    add("--ray", metavar="ADDRESS", help="run the models on Ray: local, auto or HOST:PORT")
    group = parser.add_argument_group("output")
    group.add_argument("--format", choices=FORMATS, help="default: by the extension of --output, or else table")
    group.add_argument("--output", type=Path, action="append", default=[], metavar="F", help="may be repeated")
    group.add_argument("--view", choices=VIEWS, default=VIEWS[0], help="what a picture or a page shows")
    add_collection_options(parser, "what lists the phrases")
    add_review_arguments(parser)


def add_collection_options(parser: argparse.ArgumentParser, method_help: str) -> None:
    """Add the flags that the disk of a corpus shares with the map."""
    parser.add_argument("--method", metavar="M", help=f"{method_help} (default {DEFAULT})")
    parser.add_argument("--device", help="cpu (the default), cuda, cuda:N or mps")
    parser.add_argument(
        "--columns",
        nargs="+",
        metavar="NAME",
        help="columns for an HTML file to hold, beside title, text, year and DOI",
    )
    add_duplicate_options(parser)
    add_read_options(parser, labelled=False)


def collection_request(arguments: argparse.Namespace, **more: Any) -> MapRequest:
    """The request that the flags of `add_collection_options` make."""
    flags = given(arguments, "method", "device", "columns", "keep_duplicates")
    return MapRequest(decisions=decisions_of(arguments), **flags, **more)


def _request(arguments: argparse.Namespace) -> MapRequest:
    request = collection_request(
        arguments,
        themes=arguments.themes,
        edits=read_edits(arguments.edits) if arguments.edits else SavedEdits(),
        categories=categories_of(arguments.categories) if arguments.categories else (),
        cross=categories_of(arguments.cross) if arguments.cross else (),
        recluster=arguments.recluster,
        ray=arguments.ray,
    )
    with progress_bar() as show:
        return request.with_vocabulary(arguments.vocabulary, show)


def run(arguments: argparse.Namespace) -> None:
    """Map the input, and write each output."""
    from kpe_core.collection.mapping import map_collection
    from kpe_core.collection.sources import source_of

    outputs: list[Path | None] = arguments.output or [None]
    formats = [format_of(output, arguments.format, FORMAT_OF_EXTENSION, "table") for output in outputs]
    lists = [path for path in (arguments.categories, arguments.cross, arguments.vocabulary) if path]
    destinations = [Destination(output, [*arguments.paths, *lists]) for output in outputs]
    if not arguments.output and formats[0] in _BINARY and sys.stdout.isatty():
        raise KpeError(f"A terminal cannot show the format {formats[0]}. Name a file with --output.")
    export = checked_review(arguments)
    request = _request(arguments)
    if "gaps" in formats and not request.cross:
        raise KpeError("There is no table of gaps without a second list. Give one with --cross.")
    ignored = [*arguments.output, *map(Path, lists), *filter(None, [arguments.edits])]
    source = source_of(arguments.paths, read_options(arguments), ignored)
    with progress_bar() as show:
        theme_map = map_collection(request, source, progress=show)
    theme_map = screened_as_asked(theme_map, arguments)
    for destination, format in zip(destinations, formats, strict=True):
        destination.write(map_file(theme_map, format, arguments.view, arguments.title))
    if export:
        write_export(theme_map, arguments, export)
