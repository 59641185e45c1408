"""``kpe benchmark``: compare methods on labelled corpora, or print the shipped results."""

import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path

from kpe_core.cli.read_options import add_read_options, read_options
from kpe_core.documents.predictions import read_predictions
from kpe_core.documents.sources import load_corpus
from kpe_core.errors import KpeError
from kpe_core.evaluation import error_analysis
from kpe_core.evaluation.comparison import USUAL_METHODS, Comparison, Focus, records_csv
from kpe_core.evaluation.predictions import collect, system_names
from kpe_core.evaluation.protocols import ALL_CUTOFFS, MEASURES, PROTOCOLS
from kpe_core.output.tables import written
from kpe_core.plotting import shipped_tables
from kpe_core.progress import progress_bar
from kpe_core.rankers import methods

_ERRORS_AT = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    add = parser.add_argument
    add(
        "data",
        nargs="*",
        metavar="DATA",
        help="labelled files, folders or corpora's names; with none, the shipped results",
    )
    add(
        "--method",
        action="append",
        metavar="M",
        help=f"once for each of {', '.join(methods.available())}, or a checkpoint's folder; the others are tested "
        f"against the first (default: {', '.join(USUAL_METHODS)})",
    )
    add(
        "--predictions",
        action="append",
        metavar="F",
        help="another system's predictions, to score beside them, or alone after --method none",
    )
    add("--protocol", choices=PROTOCOLS, help="what counts as right (default standard)")
    add("--against", metavar="M", help="the method or predictions file to test the others against")
    add("--measure", choices=MEASURES, help="show and test only this (default: show all, and test f1)")
    add("--at", type=int, action="append", choices=ALL_CUTOFFS, help="the cutoffs of the tests' table (default 5, 10)")
    add("--errors", action="store_true", help=f"add the error analysis of the top {_ERRORS_AT}")
    add("--format", choices=("table", "json", "csv", "markdown", "latex"), default="table")
    add_read_options(parser)


def run(arguments: argparse.Namespace) -> None:
    """Print the comparison on each corpus."""
    _check(arguments)
    if not arguments.data:
        tables = [table for section in shipped_tables.shipped_tables().values() for table in section]
        as_json = json.dumps({"tables": list(map(asdict, tables))}) + "\n"
        print(as_json if arguments.format == "json" else written(tables, arguments.format), end="")
        return
    focus = _focus(arguments)
    comparisons = _compare(arguments)
    analyses = [
        error_analysis.analysis(comparison, _ERRORS_AT) if arguments.errors else [] for comparison in comparisons
    ]
    pairs = list(zip(comparisons, analyses, strict=True))
    if arguments.format == "json":
        print(
            json.dumps({"corpora": [own.to_json(focus) | {"errors": list(map(asdict, more))} for own, more in pairs]})
        )
    elif arguments.format == "csv":
        print(records_csv(comparisons, focus), end="")
    else:
        print(
            written([table for own, more in pairs for table in (*own.tables(focus), *more)], arguments.format), end=""
        )


def _methods(arguments: argparse.Namespace) -> list[str]:
    return [method for method in arguments.method or USUAL_METHODS if method != "none" or not arguments.predictions]


def _focus(arguments: argparse.Namespace) -> Focus:
    """`--against` may be written as its method or file was, or as the tables name it."""
    names = {method: methods.label(method) for method in _methods(arguments)}
    names |= {path: Path(path).name for path in arguments.predictions or ()}
    against = names.get(arguments.against, arguments.against)
    focus = Focus(
        against=against, measure=arguments.measure, cutoffs=tuple(dict.fromkeys(arguments.at or Focus.cutoffs))
    )
    focus.base(system_names(names.values()))
    return focus


def _check(arguments: argparse.Namespace) -> None:
    """Refuse what is wrong before anything is downloaded or ranked."""
    if arguments.limit is not None and arguments.limit < 1:
        raise KpeError(f"--limit is {arguments.limit}. Ask for at least 1 document.")
    flags = ("method", "predictions", "protocol", "limit", "errors", "against", "measure", "at")
    given = [flag for flag in flags if getattr(arguments, flag)]
    if given and not arguments.data:
        raise KpeError(f"--{given[0]} needs a corpus. Name one, as in: kpe benchmark demo --method tfidf")
    if arguments.predictions and len(arguments.data) > 1:
        raise KpeError("A predictions file belongs to one corpus. Name only that corpus.")
    if arguments.errors and arguments.format == "csv":
        raise KpeError("The error analysis does not fit the one table of a CSV file. Choose another --format.")
    for method in _methods(arguments):
        methods.checkpoint_folder(method)


def _compare(arguments: argparse.Namespace) -> list[Comparison]:
    whole = replace(read_options(arguments), limit=None)  # Predictions without ids are matched to all documents.
    corpora = {name: load_corpus(name, whole) for name in arguments.data}
    comparisons = []
    with progress_bar() as show:
        for name, documents in corpora.items():
            files = [(Path(path).name, read_predictions(path, documents)) for path in arguments.predictions or ()]
            some, chosen = documents[: arguments.limit], _methods(arguments)
            if not (arguments.method or arguments.against):  # The usual model is then the one for the language.
                chosen[:1] = (
                    models if len(models := methods.for_documents(methods.DEFAULT, some)) == 1 else [methods.DEFAULT]
                )
            outputs = collect(name, some, chosen, files, progress=show)
            comparisons.append(Comparison(outputs, arguments.protocol or "standard"))
    return comparisons
