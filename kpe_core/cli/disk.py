"""``kpe disk``: one document's phrases, or many documents, on the Poincaré disk."""

import argparse
from dataclasses import replace
from pathlib import Path

from kpe_core.cli.map import add_collection_options, collection_request
from kpe_core.cli.read_options import read_options
from kpe_core.documents.destination import Destination, format_of
from kpe_core.notices import collecting
from kpe_core.progress import progress_bar

_FORMATS = ("json", "html", "csv")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    parser.usage = "%(prog)s PATH [options]"
    add = parser.add_argument
    add(
        "path", metavar="PATH", help="a document, a table, an export, a folder, a named corpus, or - for standard input"
    )
    add("--output", metavar="F", type=Path, help="write to this file, not to standard output")
    add("--format", choices=_FORMATS, help="default: by the extension of --output, or else json")
    add(
        "--layout",
        choices=("keyphrases", "tsne", "umap"),
        default="keyphrases",
        help="how to place many documents (default: keyphrases, which puts each near its own); umap starts slowly",
    )
    add_collection_options(parser, "a method or a checkpoint's folder; a single document needs a HyperMatch model")


def run(arguments: argparse.Namespace) -> None:
    """Lay the input out, and write the picture."""
    from kpe_core.collection.sources import source_of
    from kpe_core.disk.many_documents import draw_corpus
    from kpe_core.disk.one_document import draw_document
    from kpe_core.plotting.disk_file import as_csv, as_html, as_json

    destination = Destination(arguments.output, [arguments.path])
    format = format_of(arguments.output, arguments.format, {"htm": "html"} | {name: name for name in _FORMATS}, "json")
    request = collection_request(arguments)
    source = source_of([arguments.path], read_options(arguments), [arguments.output] if arguments.output else [])
    with collecting() as notices:
        records = list(source.records)
    if len(records) == 1:
        picture = draw_document(request, records[0])
    else:
        with progress_bar() as show:
            picture = draw_corpus(request, replace(source, records=records), layout=arguments.layout, progress=show)
    picture = replace(picture, notices=(*notices, *picture.notices))
    destination.write({"html": as_html, "csv": as_csv}.get(format, as_json)(picture))
