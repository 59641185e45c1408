"""A document's result, as a line of JSON Lines holds it."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from kpe_core.documents.document import Document
from kpe_core.extraction.result import Extraction
from kpe_core.rankers.selection import Keyphrase

# A keyword has no field to say who chose it, so in RIS and BibTeX a subject ends in one of these.
SUBJECT_MARKS = {"assigned": " (assigned)", "suggested": " (suggested)"}


class PhraseRecord(TypedDict):
    """A keyphrase, with the [start, end] of each occurrence.

    Only a result that a user has corrected has their `choice`.
    It has `vocabulary` only if one was given: the fields of a `TermMatch`, or None.
    """

    text: str
    score: float
    spans: list[list[int]]
    confidence: NotRequired[float | None]
    choice: NotRequired[str | None]
    vocabulary: NotRequired[dict[str, Any] | None]


class SubjectRecord(TypedDict):
    """A subject whose `status` is ``assigned``, ``suggested``, or by a user ``accepted`` or ``added``.

    One that was added has no confidence and no evidence.
    """

    term: str
    confidence: float | None
    evidence: dict[str, Any] | None
    id: str | None
    status: str


class SectionRecord(TypedDict):
    """A part of a document with its own keyphrases. All positions count in the whole text."""

    heading: str
    start: int
    end: int
    keyphrases: list[PhraseRecord]


class ExtractionRecord(TypedDict):
    """A document's result. It has the `text` that spans count in only where that is not the input's own."""

    id: str
    keyphrases: list[PhraseRecord]
    warnings: list[str]
    language: NotRequired[str]
    method: NotRequired[str]
    text: NotRequired[str]
    rejected: NotRequired[list[str]]
    left_out: NotRequired[list[dict[str, Any]]]
    duplicate_of: NotRequired[str]
    sections: NotRequired[list[SectionRecord]]
    subjects: NotRequired[list[SubjectRecord]]


DocumentResult = tuple[Document, ExtractionRecord]


def record_of(document: Document, extraction: Extraction, *, with_terms: bool = False) -> ExtractionRecord:
    """The result as plain data. `with_terms` says that a vocabulary was given."""
    phrases = _phrase_records(extraction, with_terms)
    record = ExtractionRecord(id=document.id, keyphrases=phrases, warnings=list(extraction.warnings))
    record["language"], record["method"] = extraction.language, Path(extraction.method).name
    if document.converted:
        record["text"] = document.full_text
    if extraction.left_out:
        record["left_out"] = [omission._asdict() for omission in extraction.left_out]
    if extraction.duplicate_of is not None:
        record["duplicate_of"] = extraction.duplicate_of
    if extraction.sections:
        record["sections"] = [
            SectionRecord(
                heading=part.heading,
                start=part.start,
                end=part.end,
                keyphrases=_phrase_records(part.keyphrases, with_terms),
            )
            for part in extraction.sections
        ]
    return record


def _phrase_records(phrases: Sequence[Keyphrase], with_terms: bool) -> list[PhraseRecord]:
    records = []
    for phrase in phrases:
        spans = [list(span) for span in phrase.spans]
        record = PhraseRecord(text=phrase.text, score=phrase.score, spans=spans, confidence=phrase.confidence)
        if with_terms:
            record["vocabulary"] = asdict(phrase.vocabulary) if phrase.vocabulary else None
        records.append(record)
    return records
