"""The flags that say where subjects come from, shared by the commands that assign and that score them."""

import argparse
from dataclasses import replace

from kpe_core.cli.read_options import read_options
from kpe_core.documents.document import Document
from kpe_core.documents.sources import load_corpus
from kpe_core.subjects.request import without_index_terms


def add_indexer_options(parser: argparse.ArgumentParser) -> None:
    """Add the flags for a vocabulary, examples and a saved indexer."""
    group = parser.add_argument_group("where subjects come from", "With none of these, common keywords are suggested.")
    group.add_argument(
        "--vocabulary", metavar="F", help="a list of terms, a table of terms and their preferred terms, or a SKOS file"
    )
    group.add_argument(
        "--examples",
        action="append",
        metavar="DATA",
        help="indexed documents to learn from, read with the same input flags; may be repeated",
    )
    group.add_argument("--indexer", metavar="F", help="an indexer from kpe subjects --save")


def indexer_inputs(arguments: argparse.Namespace) -> list[str]:
    """The files that the flags name."""
    return list(filter(None, [arguments.vocabulary, arguments.indexer, *(arguments.examples or [])]))


def examples_of(arguments: argparse.Namespace) -> list[Document] | None:
    """All documents of ``--examples``."""
    if not arguments.examples:
        return None
    documents = load_corpus(arguments.examples, replace(read_options(arguments), limit=None))
    return without_index_terms(documents) if arguments.keyphrase_column else documents
