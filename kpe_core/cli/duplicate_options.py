"""The flags about duplicates, shared by the commands that count documents."""

import argparse
from pathlib import Path

from kpe_core.documents.duplicates.decisions import NO_DECISIONS, DuplicateDecisions
from kpe_core.documents.duplicates.pair_table import read_decisions


def add_duplicate_options(parser: argparse.ArgumentParser) -> None:
    """Add the flags of a command that merges duplicates."""
    group = parser.add_argument_group("duplicates").add_mutually_exclusive_group()
    group.add_argument("--keep-duplicates", action="store_true", help="treat every record as a work of its own")
    add_decisions_option(group)


def add_decisions_option(parser: argparse._ActionsContainer) -> None:
    """Add the flag for the user's decisions."""
    parser.add_argument(
        "--decisions",
        metavar="F",
        type=Path,
        help="a table from kpe duplicates, with your decisions to merge pairs or keep them apart",
    )


def decisions_of(arguments: argparse.Namespace) -> DuplicateDecisions:
    """The decisions in the file that the flag names."""
    return read_decisions(arguments.decisions) if arguments.decisions else NO_DECISIONS
