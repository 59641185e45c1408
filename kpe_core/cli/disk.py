"""``kpe disk``: one document's phrases, or many documents, on the Poincaré disk."""

import argparse
import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from kpe_core.cli.output_file import check_output, format_of
from kpe_core.cli.read_options import add_read_options, read_options
from kpe_core.rankers.methods import DEFAULT, load_ranker
from kpe_core.runtime.progress import progress_bar
from kpe_core.runtime.storage import write_atomically

if TYPE_CHECKING:
    from kpe_core.maps.picture import Picture

_FORMATS = ("json", "html", "csv")
_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    parser.add_argument(
        "path", metavar="PATH", help="a document (- is standard input), or a corpus's file, folder or name"
    )
    parser.add_argument(
        "--method",
        metavar="M",
        default=DEFAULT,
        help=f"a HyperMatch method or a checkpoint's folder (default {DEFAULT})",
    )
    parser.add_argument("--format", choices=_FORMATS, help="default: that of the output's name, or else json")
    parser.add_argument("--output", metavar="F", type=Path, help="write to this file, not to standard output")
    parser.add_argument("--device", help="cpu, cuda or mps (default: the best one present)")
    add_read_options(parser, labelled=False)


def run(arguments: argparse.Namespace) -> None:
    """Lay the input out, and write the picture."""
    from kpe_core.maps.files import as_csv, as_html, as_json

    if arguments.output:
        check_output(arguments.output, [arguments.path])
    format = format_of(arguments.output, arguments.format, {"htm": "html"} | {name: name for name in _FORMATS}, "json")
    picture = _picture(arguments)
    for warning in picture.warnings:
        _log.warning("%s", warning)
    content = {"html": as_html, "csv": as_csv}.get(format, as_json)(picture)
    if arguments.output:
        write_atomically(arguments.output, content)
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()


def _picture(arguments: argparse.Namespace) -> "Picture":
    from kpe_core.documents.sources import load_corpus

    documents = load_corpus(arguments.path, read_options(arguments), ignore=arguments.output)

    from kpe_core.maps.many_documents import corpus_picture
    from kpe_core.maps.one_document import document_picture, require_ball
    from kpe_core.text.words import words_of

    require_ball(arguments.method)
    ranker = load_ranker(arguments.method, device=arguments.device)
    if len(documents) == 1:
        return document_picture(ranker.rank(words_of(documents[0])), title=documents[0].title)
    with progress_bar() as show:
        return corpus_picture(documents, ranker, title=Path(arguments.path).name, progress=show)[0]
