"""An extraction from a collection, as a job makes it and the workspace keeps it."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, cast

from kpe_core.documents.document import Document
from kpe_core.documents.reading import Problem
from kpe_core.extraction.batch import extract_documents
from kpe_core.extraction.record import DocumentResult, ExtractionRecord, record_of
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.rankers import methods
from kpe_core.rankers.selection import Selection
from kpe_core.text.detection import with_languages
from kpe_core.workspace.job_queue import Job

_FEWEST_KEPT = 20  # Phrases a document, so that a list can be lengthened without a second run.
_KEEP_EVERY_SECONDS = 15


def arguments_of(request: ExtractionRequest) -> dict[str, Any]:
    """The request as a job's arguments."""
    selection = replace(request.selection, top=max(request.selection.top, _FEWEST_KEPT))
    options = {name: getattr(request, name) for name in ("method", "keep_all", "language", "by_section")}
    return options | {"selection": asdict(selection)}


def _options_in(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of the request that gave these `arguments`. Its method may have been deleted since."""
    stored: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in arguments["selection"].items()
    }
    options = {name: arguments.get(name, getattr(ExtractionRequest, name)) for name in ("language", "by_section")}
    return options | {
        "method": arguments["method"],
        "keep_all": arguments["keep_all"],
        "selection": Selection(**stored),
    }


def request_of(arguments: Mapping[str, Any]) -> ExtractionRequest:
    """The inverse of `arguments_of`."""
    return ExtractionRequest(**_options_in(arguments))


def answers(arguments: Mapping[str, Any], request: ExtractionRequest) -> bool:
    """Whether the lists that were made with `arguments`, cut short, are those that `request` asks for."""
    made, asked = _options_in(arguments), _options_in(arguments_of(request))
    made_top = made["selection"].top
    return request.selection.top <= made_top and made == asked | {"selection": replace(request.selection, top=made_top)}


def run_batch(job: Job, request: ExtractionRequest, documents: Sequence[Document]) -> None:
    """Extract from the documents that an earlier try of `job` did not reach. Its partial result is the latest ones."""
    model, earlier = methods.fingerprint(request.method), job.kept()
    records: list[ExtractionRecord] = earlier["outcomes"] if earlier and earlier["model"] == model else []
    documents = list(with_languages(map(request.applied_to, documents)))
    title, last_kept = methods.label_for(request.method, documents), time.monotonic()

    def keep() -> None:
        if records:
            job.keep({"model": model, "outcomes": records}, title, finished=len(records) == len(documents))

    # Copies are marked when the result is shown, by the user's decisions at that time.
    outcomes = extract_documents(replace(request, keep_duplicates=True), documents[len(records) :])
    latest: list[DocumentResult] = []
    try:
        job.report(len(records), len(documents), "")
        for outcome in outcomes:
            assert not isinstance(outcome, Problem)
            records.append(record_of(*outcome))
            latest = [*latest[-7:], (outcome[0], records[-1])]
            job.report(len(records), len(documents), "", partial=latest)
            if time.monotonic() - last_kept > _KEEP_EVERY_SECONDS + len(records) / 500:  # A long run is slow to write.
                keep()
                last_kept = time.monotonic()
    finally:
        keep()
        job.partial = None


def results_of(stored: Mapping[str, Any], documents: Sequence[Document], top: int) -> list[DocumentResult]:
    """Each finished document with its `top` phrases.

    An earlier release may have read other rows from the same upload, so a record finds its document by its id.
    """
    records = [_as_record(outcome) for outcome in stored["outcomes"]]
    by_id = {document.id: document for document in documents}
    if len(records) == len(documents) and not all(record["id"] in by_id for record in records):
        by_id = {record["id"]: document for record, document in zip(records, documents, strict=True)}
    return [(by_id.get(record["id"]) or Document(id=record["id"], text=""), _cut(record, top)) for record in records]


def _as_record(outcome: Any) -> ExtractionRecord:
    """Format 1 of the workspace holds a refused document as a problem."""
    if "keyphrases" in outcome:
        return cast(ExtractionRecord, outcome)
    return ExtractionRecord(id=outcome["where"].removeprefix("document "), keyphrases=[], warnings=[outcome["message"]])


def _cut(record: ExtractionRecord, top: int) -> ExtractionRecord:
    record = record.copy()
    record["keyphrases"] = record["keyphrases"][:top]
    if "sections" in record:
        record["sections"] = [part | {"keyphrases": part["keyphrases"][:top]} for part in record["sections"]]
    return record
