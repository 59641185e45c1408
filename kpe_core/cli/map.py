"""``kpe map``: a collection's themes, vocabulary and trends."""

import argparse
import sys
from pathlib import Path
from typing import Any

from kpe_core.cli.duplicate_options import add_duplicate_options, decisions_of
from kpe_core.cli.map_review import add_review_arguments, checked_review, screened_as_asked, write_export
from kpe_core.cli.method_options import DEVICE_HELP, given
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
    parser.usage = "%(prog)s PATH... [options]"
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a table, an export, a folder or a named corpus")
    add(
        "--output",
        type=Path,
        action="append",
        default=[],
        metavar="F",
        help="write to this file, such as map.html or map.json; may be repeated",
    )
    add("--format", choices=FORMATS, help="default: by the extension of --output, or else table")
    add("--themes", type=int, metavar="N", help="the number of themes (default: chosen for the collection)")
    add(
        "--edits", type=Path, metavar="F", help="keep the themes and decisions of this edits.json or earlier map's JSON"
    )
    add_review_arguments(parser)

    add = parser.add_argument_group("themes and concepts").add_argument
    add(
        "--categories",
        metavar="F",
        help="sort the papers into these categories: a list of names, or a table of name, description, examples",
    )
    add("--cross", metavar="F", help="a second list of categories, for a table of evidence and gaps")
    add("--vocabulary", metavar="F", help="count synonyms together, as this list, table or SKOS file gives them")
    add("--recluster", action="store_true", help="find new themes, in place of those that --edits keeps")
    add("--view", choices=VIEWS, default=VIEWS[0], help=f"what a picture or HTML file shows (default: {VIEWS[0]})")
    add_collection_options(parser, "the method or checkpoint that extracts the keyphrases")
    add = parser.add_argument_group("large collections").add_argument
    add("--ray", metavar="ADDRESS", help="run the models on Ray: local, auto or HOST:PORT")


def add_collection_options(parser: argparse.ArgumentParser, method_help: str) -> None:
    """Add the flags that the disk of a corpus shares with the map."""
    parser.add_argument(
        "--columns",
        nargs="+",
        metavar="NAME",
        help="columns to put in an HTML file, beside the title, text, year and DOI",
    )
    add_read_options(parser, labelled=False)
    add_duplicate_options(parser)
    add = parser.add_argument_group("the model").add_argument
    add("--method", metavar="M", help=f"{method_help} (default: {DEFAULT})")
    add("--device", help=DEVICE_HELP)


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
