"""``kpe evaluate``: precision, recall and F1 of a method, or of stored predictions, on a labelled corpus."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from kpe_core.cli.duplicate_options import add_duplicate_options, decisions_of
from kpe_core.cli.evaluate_subjects import GENERATION, asks_for_subjects, print_generation, subject_scores
from kpe_core.cli.indexer_options import add_indexer_options, indexer_inputs
from kpe_core.cli.method_options import add_method_options, add_model_options, given, method_request
from kpe_core.cli.read_options import add_read_options, read_options
from kpe_core.documents.corpora.named import find_named
from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.merging import are_named_corpora
from kpe_core.documents.readers.files import on_disk
from kpe_core.documents.sources import load_corpus
from kpe_core.errors import KpeError
from kpe_core.evaluation.comparison import Comparison
from kpe_core.evaluation.protocols import CUTOFFS, MEASURES, PROTOCOLS
from kpe_core.evaluation.request import EvaluationRequest, evaluate_systems
from kpe_core.output.tables import text_table
from kpe_core.progress import progress_bar
from kpe_core.rankers.methods import DEFAULT, for_documents
from kpe_core.text.detection import language_of
from kpe_core.text.language import ENGLISH

_METHOD_FLAGS = ("method", "style", "encoder", "layers", "device", "precision", "first_window")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    parser.usage = "%(prog)s DATA [options]"
    add = parser.add_argument
    add("data", metavar="DATA", help="a labelled file or folder, or a named corpus")
    add_method_options(parser)
    add("--predictions", metavar="F", help="score this file of predictions in place of a method")
    add(
        "--protocol",
        choices=(*PROTOCOLS, GENERATION),
        default="standard",
        help="which labels and predictions count (default: standard)",
    )
    add("--format", choices=("table", "json"), default="table", help="default: table")

    add = parser.add_argument_group("scoring").add_argument
    add(
        "--stemmer",
        choices=("own", "porter"),
        default="own",
        help="match phrases by each language's own stemmer (the default), or always by Porter's",
    )
    add(
        "--first-window",
        action="store_true",
        help="read only the start of a document, as much as fits one encoder pass",
    )
    add("--subjects", action="store_true", help="score subjects; the next three flags imply it")
    add_indexer_options(parser)
    add_read_options(parser)
    add_duplicate_options(parser)
    add_model_options(parser)


def run(arguments: argparse.Namespace) -> None:
    """Print the scores, with what they were measured on."""
    keep_duplicates = arguments.keep_duplicates or are_named_corpora([arguments.data])
    request = replace(_request(arguments), keep_duplicates=keep_duplicates, decisions=decisions_of(arguments))
    documents = load_corpus(arguments.data, replace(read_options(arguments), limit=None))
    if arguments.protocol == GENERATION:
        print_generation(arguments, request, documents)
    elif asks_for_subjects(arguments):
        _print(arguments, subject_scores(arguments, request, documents))
    else:
        _print(arguments, _keyphrase_scores(arguments, request, documents))


def _keyphrase_scores(
    arguments: argparse.Namespace, request: EvaluationRequest, documents: Sequence[Document]
) -> dict[str, Any]:
    with progress_bar() as progress:
        predictions = evaluate_systems(request, arguments.data, documents, progress=progress)
    comparison = Comparison(predictions, arguments.protocol, ENGLISH if arguments.stemmer == "porter" else None)
    [scored] = comparison.systems.values()
    evaluation = scored.evaluation.at(CUTOFFS)
    named = None if Path(arguments.data).exists() else find_named(arguments.data)
    return {
        "data": arguments.data,
        "credit": named and named.credit,
        **({"predictions": arguments.predictions} if arguments.predictions else _method(arguments, comparison)),
        "documents": len(evaluation.ids),
        "without_gold": evaluation.skipped,
        "without_predictions": predictions.uncovered,
        "protocol": evaluation.protocol,
        "languages": dict(Counter(language_of(document).code for document in predictions.documents).most_common()),
        "stemmer": comparison.stemmers,
        **evaluation.summary(),
        "f1_interval": evaluation.intervals()["f1"],
    }


def _print(arguments: argparse.Namespace, result: dict[str, Any]) -> None:
    if arguments.format == "json":
        print(json.dumps(result))
        for note in _notes(result):
            print(note, file=sys.stderr)
    else:
        print(*_table(result), *_notes(result), sep="\n")


def _request(arguments: argparse.Namespace) -> EvaluationRequest:
    if indexer_inputs(arguments) or (arguments.subjects and arguments.protocol != GENERATION):
        for flag in filter(lambda flag: getattr(arguments, flag), _METHOD_FLAGS):
            raise KpeError(f"An indexer chooses its own models, so `{flag}=` does not apply. Leave it out.")
    if not arguments.predictions:
        methods = (method_request(arguments),)
        return EvaluationRequest(methods=methods, limit=arguments.limit, first_window=arguments.first_window)
    for flag in _METHOD_FLAGS:
        if getattr(arguments, flag):
            raise KpeError(f"--predictions are scored as they are, so `{flag}=` does not apply. Leave one out.")
    return EvaluationRequest(files=(on_disk(Path(arguments.predictions)),), limit=arguments.limit)


def _method(arguments: argparse.Namespace, comparison: Comparison) -> dict[str, object]:
    ran = for_documents(arguments.method or DEFAULT, comparison.documents)
    options = given(arguments, "style", "encoder", "layers", "precision")
    return {"method": " and ".join(ran), **options, "first_window": arguments.first_window}


def _table(result: dict[str, Any]) -> list[str]:
    scored = (result.get("predictions") or result["method"]) + (" (first window)" if result.get("first_window") else "")
    if "style" in result:
        scored += f" in the style {result['style']}"
    rows = [[name, *result[measure].values()] for measure, name in MEASURES.items()]
    rows.append(["F1, 95%", *(f"{low:.1f}-{high:.1f}" for low, high in result["f1_interval"].values())])
    heading = f"{scored} on {result['data']}, {result['protocol']} protocol, documents: {result['documents']:,}"
    return [heading, *text_table(["", *(f"@{k}" for k in result["f1"])], rows).splitlines()]


def _notes(result: dict[str, Any]) -> list[str]:
    notes = []
    if "usual_f1" in result:
        notes.append(f"F1 of the usual list: {result['usual_f1']:.1f}.")
        notes.append(f"Calibration error of the top ten: {result['calibration_error']:.3f}.")
    elif list(result["languages"]) != [ENGLISH.code]:
        notes.append(f"Stemmer: {result['stemmer']}.")
    if uncovered := result.get("without_predictions"):
        covered = result["documents"] + result["without_gold"]
        notes.append(f"The predictions cover {covered:,} of {covered + uncovered:,} documents; only those are scored.")
    if skipped := result["without_gold"]:
        lacking = "a gold keyphrase that occurs in the text" if result["protocol"] == "present" else "gold keyphrases"
        notes.append(f"Documents left out for lack of {lacking}: {skipped:,}.")
    return [*notes, f"Data: {result['credit']}."] if result.get("credit") else notes
