"""``kpe cache``: show how much the cache holds, or clear it."""

import argparse

from kpe_core.output.tables import text_table
from kpe_core.storage.cache import KINDS, clear, size_of
from kpe_core.storage.files import cache_dir


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    parser.add_argument(
        "--clear",
        nargs="*",
        choices=KINDS,
        metavar="KIND",
        help=f"delete the whole cache, or only some of these kinds: {', '.join(KINDS)}",
    )


def run(arguments: argparse.Namespace) -> None:
    """Clear what is asked for, and print what is left."""
    if arguments.clear is not None:
        for kind in arguments.clear or KINDS:
            clear(kind)
    rows = [(kind, f"{size_of(kind) / 1e6:.1f}", holds) for kind, holds in KINDS.items()]
    print(cache_dir(), text_table(["Kind", "MB", "Holds"], rows), sep="\n\n", end="")
