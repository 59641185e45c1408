"""``kpe download``: fetch encoders and corpora now, so that nothing needs the network later."""

import argparse
from pathlib import Path

from kpe_core.documents.corpora import downloads
from kpe_core.documents.corpora.named import find_named, load_named
from kpe_core.encoders import hub
from kpe_core.errors import KpeError
from kpe_core.rankers.methods import METHODS, encoder_of, models_of

_WORDNET = "wordnet"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"a method, an encoder, a named corpus or {_WORDNET} (default: the encoders that the default method and "
        "the app's pages need, 1.1 GB)",
    )
    parser.add_argument("--all", action="store_true", help="fetch the encoders of all the methods, about 3 GB")


def run(arguments: argparse.Namespace) -> None:
    """Fetch each, and print what is now at hand. One that fails does not stop the others."""
    failures = []
    names = [*arguments.names, *hub.REVISIONS] if arguments.all else arguments.names or hub.USUAL
    for name in names:
        try:
            print(f"{name}: {_fetch(name)}", flush=True)
        except KpeError as error:
            failures.append((name, error))
    if failures:
        (_, first), *others = failures
        raise KpeError(f"{first} Also not fetched: {', '.join(name for name, _ in others)}." if others else str(first))


def _fetch(name: str) -> str:
    if name == _WORDNET:
        return f"{downloads.fetch([downloads.MAMMALS])[0]} ({downloads.MAMMALS_CREDIT})"
    if named := find_named(name):
        return f"{len(load_named(name)):,} documents ({named.credit})"
    is_method = name in METHODS or (Path(name).is_dir() and encoder_of(name) is not None)
    encoders = map(encoder_of, models_of(name)) if is_method else [(name, None)]
    return ", ".join(str(hub.fetch(*encoder)) for encoder in encoders if encoder) or "needs no download"
