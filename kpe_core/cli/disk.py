"""``kpe disk``: one document's phrases, or many documents, on the Poincaré disk."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from kpe_core.cli.read_options import add_read_options, read_options
from kpe_core.documents.destination import Destination, format_of
from kpe_core.notices import warn
from kpe_core.progress import progress_bar
from kpe_core.rankers.methods import DEFAULT, label_for, load_ranker

if TYPE_CHECKING:
    from kpe_core.disk.picture import Picture

_FORMATS = ("json", "html", "csv")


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
    parser.add_argument(
        "--layout", choices=("tsne", "umap"), default="tsne", help="of many documents; umap first compiles for minutes"
    )
    parser.add_argument("--format", choices=_FORMATS, help="default: that of the output's name, or else json")
    parser.add_argument("--output", metavar="F", type=Path, help="write to this file, not to standard output")
    parser.add_argument("--device", help="cpu (the default), cuda, cuda:N or mps")
    add_read_options(parser, labelled=False)


def run(arguments: argparse.Namespace) -> None:
    """Lay the input out, and write the picture."""
    from kpe_core.plotting.disk_file import as_csv, as_html, as_json

    destination = Destination(arguments.output, [arguments.path])
    format = format_of(arguments.output, arguments.format, {"htm": "html"} | {name: name for name in _FORMATS}, "json")
    picture = _picture(arguments)
    for warning in picture.warnings:
        warn(warning)
    content = {"html": as_html, "csv": as_csv}.get(format, as_json)(picture)
    destination.write(content)


def _picture(arguments: argparse.Namespace) -> "Picture":
    from kpe_core.documents.sources import load_corpus

    documents = load_corpus(
        arguments.path, read_options(arguments), ignore=[arguments.output] if arguments.output else []
    )

    from kpe_core.collection.encoded import surveyed
    from kpe_core.disk.many_documents import MOST_DOCUMENTS, corpus_picture
    from kpe_core.disk.one_document import document_picture, require_ball
    from kpe_core.text.words import words_of

    require_ball(method := arguments.method)
    if len(documents) == 1:
        ranking = load_ranker(method, device=arguments.device).rank(words_of(documents[0]))
        return replace(document_picture(ranking, title=documents[0].title), model=label_for(method, documents))
    with progress_bar() as show:
        title, taken = Path(arguments.path).name, documents[:MOST_DOCUMENTS]
        survey = surveyed(taken, title=title, method=method, device=arguments.device, progress=show)
        return corpus_picture(survey, out_of=len(documents), umap=arguments.layout == "umap", progress=show)[0]
