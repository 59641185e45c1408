"""The part of ``kpe evaluate`` that scores subjects, and that scores by the generation papers' protocol."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from kpe_core.cli.indexer_options import examples_of, indexer_inputs
from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.merging import merge_duplicates
from kpe_core.errors import KpeError
from kpe_core.evaluation.generation import GeneratedLists, generation_scores
from kpe_core.evaluation.protocols import MEASURES
from kpe_core.evaluation.request import EvaluationRequest, evaluate_systems
from kpe_core.evaluation.run import evaluate
from kpe_core.evaluation.subjects import SubjectPrediction, calibration_error, predict_subjects, usual_f1
from kpe_core.output.tables import text_table
from kpe_core.progress import progress_bar
from kpe_core.rankers.selection import Selection
from kpe_core.subjects.assignment import prepare_assigner
from kpe_core.subjects.request import without_index_terms
from kpe_core.text.language import ENGLISH

GENERATION = "generation"


def asks_for_subjects(arguments: argparse.Namespace) -> bool:
    """Whether an indexer is to be scored."""
    return bool(arguments.subjects or indexer_inputs(arguments))


def subject_scores(
    arguments: argparse.Namespace, request: EvaluationRequest, documents: Sequence[Document]
) -> dict[str, Any]:
    """An indexer's scores, under a protocol that takes one list."""
    predictions = _predictions(arguments, request, documents)
    terms = {id(prediction.document): prediction.lists.ranked for prediction in predictions}
    evaluation = evaluate(
        [prediction.document for prediction in predictions],
        lambda document: terms[id(document)],
        arguments.protocol,
        matched_as=ENGLISH if arguments.stemmer == "porter" else None,
    )
    return {
        "data": arguments.data,
        "method": _indexer_name(arguments),
        "documents": len(evaluation.ids),
        "without_gold": evaluation.skipped,
        "protocol": evaluation.protocol,
        **evaluation.summary(),
        "f1_interval": evaluation.intervals()["f1"],
        "usual_f1": usual_f1(predictions),
        "calibration_error": calibration_error(predictions),
    }


def print_generation(arguments: argparse.Namespace, request: EvaluationRequest, documents: Sequence[Document]) -> None:
    """Score a method, a file or an indexer. With ``--subjects`` alone, suggestions follow the method's keyphrases."""
    lists: dict[str, GeneratedLists] = {}
    names = []
    if not indexer_inputs(arguments):
        with progress_bar() as progress:
            predictions = evaluate_systems(request, arguments.data, documents, progress=progress)
        [(name, system)] = predictions.systems.items()
        names.append(name)
        for document in predictions.documents:
            phrases = system[document.id].phrases
            lists[document.id] = GeneratedLists(
                document, phrases, phrases if request.files else phrases[: Selection.top]
            )
    if asks_for_subjects(arguments):
        names.append(_indexer_name(arguments))
        for prediction in _predictions(arguments, request, documents):
            document, ranked, chosen = prediction.lists
            _, phrases, given = lists.get(document.id, GeneratedLists(document, (), ()))
            lists[document.id] = GeneratedLists(document, [*phrases, *ranked], [*given, *chosen])
    scored = list(lists.values())
    if arguments.stemmer == "porter":
        scored = [row._replace(document=replace(row.document, language=ENGLISH.code)) for row in scored]
    scores, method = generation_scores(scored), " with ".join(names)
    if arguments.format == "json":
        print(json.dumps({"data": arguments.data, "method": method, "protocol": GENERATION, **scores}))
        return
    rows = [
        [f"{kind.capitalize()}, {over}", part["documents"], part["f1"]["5"], part["f1"]["M"], part["recall"]["10"]]
        for kind, parts in scores.items()
        for over, part in zip(("all documents", "those with such a label"), parts.values(), strict=True)
    ]
    print(f"{method} on {arguments.data}, {GENERATION} protocol")
    print(text_table(["Labels", "Documents", "F1@5", "F1@M", f"{MEASURES['recall']}@10"], rows), end="")


def _predictions(
    arguments: argparse.Namespace, request: EvaluationRequest, documents: Sequence[Document]
) -> list[SubjectPrediction]:
    if arguments.predictions:
        raise KpeError("--predictions are scored as they are, so no subjects are assigned. Drop one of the two.")
    chosen = documents[: request.limit]
    if not request.keep_duplicates:
        chosen = merge_duplicates(chosen, request.decisions).documents
    if arguments.keyphrase_column:
        chosen = without_index_terms(chosen)
    with progress_bar() as progress:
        examples = examples_of(arguments)
        assigner = prepare_assigner(arguments.vocabulary, examples, saved=arguments.indexer, progress=progress)
        return predict_subjects(assigner, chosen, progress)


def _indexer_name(arguments: argparse.Namespace) -> str:
    sources = indexer_inputs(arguments)
    return f"subjects from {' and '.join(sources)}" if sources else "suggested subjects"
