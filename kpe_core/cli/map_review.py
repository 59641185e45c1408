"""The flags of ``kpe map`` that screen the papers and write the export for a paper."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from kpe_core.collection.review.command import EDITS_FILE, map_command
from kpe_core.collection.screening.record import Screening
from kpe_core.documents.destination import Destination
from kpe_core.documents.sources import STANDARD_INPUT, as_argument
from kpe_core.notices import inform
from kpe_core.output.shell import command_line
from kpe_core.plotting.review import check_title, review_destinations, review_files, write_review

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap

_READ_OPTIONS = ("text_column", "id_column", "title_column", "year_column", "limit", "sheet", "encoding")


def add_review_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags."""
    add = parser.add_argument_group(
        "screening", "An ID is a record's id or its DOI. These flags add to the decisions in --edits."
    ).add_argument
    add("--question", metavar="TEXT", help="rank the papers by a question, or by an abstract")
    add(
        "--keep",
        nargs="+",
        action="extend",
        default=[],
        metavar="ID",
        help="keep these papers, and rank similar ones higher",
    )
    add(
        "--drop",
        nargs="+",
        action="extend",
        default=[],
        metavar="ID",
        help="drop these papers from the map and its counts",
    )
    add("--drop-theme", nargs="+", action="extend", default=[], metavar="N", help="drop these themes' papers unread")
    add("--restore", nargs="+", action="extend", default=[], metavar="ID", help="undo the decisions about these papers")
    add("--only-kept", action=argparse.BooleanOptionalAction, help="leave the undecided papers out too")
    add("--query", metavar="TEXT", help="your database query, to get the search terms that it lacks")
    add = parser.add_argument_group("the export for a paper").add_argument
    add(
        "--export",
        type=Path,
        metavar="DIR",
        help="also write the figures, tables, RIS, methods and command to this folder",
    )
    add("--title", default="", metavar="TEXT", help="the title of the figures")


def checked_review(arguments: argparse.Namespace) -> dict[str, Destination]:
    """Check the flags before the work, and return the destinations of the export's files."""
    check_title(arguments.title)
    Screening(question=arguments.question or "", query=arguments.query or "")
    return review_destinations(arguments.export, arguments.paths) if arguments.export else {}


def screened_as_asked(theme_map: "ThemeMap", arguments: argparse.Namespace) -> "ThemeMap":
    """The map after the flags' decisions."""
    from kpe_core.collection.screening.report import state_of
    from kpe_core.collection.screening.screener import screened_map

    screened = screened_map(
        theme_map,
        keep=arguments.keep,
        drop=arguments.drop,
        restore=arguments.restore,
        drop_themes=arguments.drop_theme,
        question=arguments.question,
        query=arguments.query,
        only_kept=arguments.only_kept,
    )
    if arguments.query and not state_of(screened).kept:
        inform("No search terms are proposed, since they come from the kept papers. Name some with `keep=`.")
    return screened


def write_export(theme_map: "ThemeMap", arguments: argparse.Namespace, destinations: dict[str, Destination]) -> None:
    """Its command runs from the same folder as this one did, and writes the same files again."""
    source = [path if path == STANDARD_INPUT else as_argument(path) for path in arguments.paths]
    options = {name: value for name in _READ_OPTIONS if (value := getattr(arguments, name)) is not None}
    if arguments.language:
        options["language"] = arguments.language
    source += [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    edits, folder = (as_argument(str(path)) for path in (arguments.export / EDITS_FILE, arguments.export))
    command = command_line([*map_command(theme_map, source, edits, arguments.title), "--export", folder])
    write_review(review_files(theme_map, arguments.title, command), destinations)
