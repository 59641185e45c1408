"""``kpe benchmark``: compare methods on labelled corpora, or print the shipped results."""

import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path

from kpe_core.cli.duplicate_options import add_duplicate_options, decisions_of
from kpe_core.cli.method_options import add_style_option
from kpe_core.cli.read_options import add_read_options, read_options
from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.merging import are_named_corpora
from kpe_core.documents.readers.files import on_disk
from kpe_core.documents.sources import load_corpus
from kpe_core.errors import KpeError
from kpe_core.evaluation import error_analysis
from kpe_core.evaluation.comparison import Comparison, Focus, records_csv
from kpe_core.evaluation.protocols import ALL_CUTOFFS, MEASURES, PROTOCOLS
from kpe_core.evaluation.request import USUAL_METHODS, EvaluationRequest, evaluate_systems, styled_request
from kpe_core.output.tables import written
from kpe_core.plotting import shipped_tables
from kpe_core.progress import progress_bar
from kpe_core.rankers import methods
from kpe_core.rankers.selection import Selection

_ERRORS_AT = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    parser.usage = "%(prog)s [DATA...] [options]"
    add = parser.add_argument
    add(
        "data",
        nargs="*",
        metavar="DATA",
        help="labelled files, folders or named corpora; without any, the shipped results are printed",
    )
    add(
        "--method",
        action="append",
        metavar="M",
        help=f"a checkpoint's folder, or one of {', '.join(methods.available())}; repeat it for each method "
        f"(default: {', '.join(USUAL_METHODS)})",
    )
    add(
        "--predictions",
        action="append",
        metavar="F",
        help="also score this file of predictions; with --method none, score only such files",
    )
    add("--protocol", choices=PROTOCOLS, help="which labels and predictions count (default: standard)")
    add_style_option(parser)
    add("--format", choices=("table", "json", "csv", "markdown", "latex"), default="table", help="default: table")

    add = parser.add_argument_group("tests and analysis").add_argument
    add("--against", metavar="M", help="the method or file that the others are tested against (default: the first)")
    add("--measure", choices=MEASURES, help="show and test only this measure (default: show all, and test f1)")
    add(
        "--at",
        type=int,
        action="append",
        choices=ALL_CUTOFFS,
        help="test at this cutoff; may be repeated (default: 5 and 10)",
    )
    add("--errors", action="store_true", help=f"add an error analysis of the top {_ERRORS_AT} phrases")
    add_read_options(parser)
    add_duplicate_options(parser)


def run(arguments: argparse.Namespace) -> None:
    """Print the comparison on each corpus."""
    _check(arguments)
    if not arguments.data:
        tables = [table for section in shipped_tables.shipped_tables().values() for table in section]
        as_json = json.dumps({"tables": list(map(asdict, tables))}) + "\n"
        print(as_json if arguments.format == "json" else written(tables, arguments.format), end="")
        return
    chosen = list(dict.fromkeys(arguments.method or USUAL_METHODS))
    if arguments.predictions and "none" in chosen:
        chosen.remove("none")
    request = EvaluationRequest(
        methods=tuple(styled_request(method, arguments.style or Selection.style) for method in chosen),
        files=tuple(on_disk(Path(path)) for path in arguments.predictions or ()),
        limit=arguments.limit,
        decisions=decisions_of(arguments),
    )
    corpora = {name: load_corpus(name, replace(read_options(arguments), limit=None)) for name in arguments.data}
    focus = _focus(arguments, chosen, request, next(iter(corpora.values())))
    comparisons = []
    with progress_bar() as progress:
        for name, documents in corpora.items():
            request = replace(request, keep_duplicates=arguments.keep_duplicates or are_named_corpora([name]))
            predictions = evaluate_systems(request, name, documents, progress=progress)
            comparisons.append(Comparison(predictions, arguments.protocol or "standard"))
    print(_written(comparisons, focus, arguments), end="")


def _written(comparisons: list[Comparison], focus: Focus, arguments: argparse.Namespace) -> str:
    if arguments.format == "csv":
        return records_csv(comparisons, focus)
    tables, corpora = [], []
    for comparison in comparisons:
        errors = error_analysis.analysis(comparison, _ERRORS_AT) if arguments.errors else []
        if arguments.format == "json":
            corpora.append(comparison.to_json(focus) | {"errors": list(map(asdict, errors))})
        else:
            tables += [*comparison.tables(focus), *errors]
    return json.dumps({"corpora": corpora}) + "\n" if corpora else written(tables, arguments.format)


def _focus(
    arguments: argparse.Namespace, chosen: list[str], request: EvaluationRequest, documents: list[Document]
) -> Focus:
    """`--against` may be written as its method or file was, or as the tables name it."""
    names = request.system_names(documents)
    against = dict(zip([*chosen, *(arguments.predictions or ())], names, strict=True)).get(
        arguments.against, arguments.against
    )
    cutoffs = tuple(dict.fromkeys(arguments.at or Focus.cutoffs))
    focus = Focus(against=against, measure=arguments.measure, cutoffs=cutoffs)
    focus.base(names)  # A wrong name is refused before any ranking.
    return focus


def _check(arguments: argparse.Namespace) -> None:
    """Refuse what is wrong before anything is downloaded or ranked."""
    flags = ("method", "predictions", "protocol", "limit", "errors", "against", "measure", "at")
    given = [flag for flag in flags if getattr(arguments, flag)]
    if given and not arguments.data:
        raise KpeError(f"--{given[0]} needs a corpus. Name one, as in: kpe benchmark demo --method tfidf")
    if arguments.predictions and len(arguments.data) > 1:
        raise KpeError("A predictions file belongs to one corpus. Name only that corpus.")
    if arguments.errors and arguments.format == "csv":
        raise KpeError("The error analysis does not fit the one table of a CSV file. Choose another --format.")
