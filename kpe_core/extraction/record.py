"""A document's result, as a line of JSON Lines holds it."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

from kpe_core.documents.document import Document
from kpe_core.extraction.result import Extraction

if TYPE_CHECKING:
    from kpe_core.terms.vocabulary.vocabulary import Vocabulary


class PhraseRecord(TypedDict):
    """A keyphrase, with the [start, end] of each occurrence. Version 0.1's journals have no `confidence`.

    Only a result that a user has corrected has their `choice`.
    It has `vocabulary` only if one was given: the fields of a `Match`, or None.
    """

    text: str
    score: float
    spans: list[list[int]]
    confidence: NotRequired[float | None]
    choice: NotRequired[str | None]
    vocabulary: NotRequired[dict[str, Any] | None]


class ExtractionRecord(TypedDict):
    """A document's result. It has the `text` that spans count in only where that is not the input's own."""

    id: str
    keyphrases: list[PhraseRecord]
    warnings: list[str]
    language: NotRequired[str]
    method: NotRequired[str]
    text: NotRequired[str]
    rejected: NotRequired[list[str]]


DocumentResult = tuple[Document, ExtractionRecord]


def record_of(document: Document, extraction: Extraction) -> ExtractionRecord:
    """The result, with the reader's warnings too."""
    phrases = [
        PhraseRecord(text=p.text, score=p.score, spans=[list(span) for span in p.spans], confidence=p.confidence)
        for p in extraction
    ]
    record = ExtractionRecord(id=document.id, keyphrases=phrases, warnings=[*document.warnings, *extraction.warnings])
    record["language"], record["method"] = extraction.language, Path(extraction.method).name
    if document.converted:
        record["text"] = document.full_text
    return record


def with_terms(result: DocumentResult, vocabulary: "Vocabulary") -> DocumentResult:
    """The result, with each keyphrase's term. Journals and workers know nothing of a vocabulary."""
    document, record = result
    matches = [vocabulary.match(phrase["text"]) for phrase in record["keyphrases"]]
    phrases: list[PhraseRecord] = [
        {**phrase, "vocabulary": asdict(match) if match else None}
        for phrase, match in zip(record["keyphrases"], matches, strict=True)
    ]
    return document, {**record, "keyphrases": phrases}


def terms_of(record: ExtractionRecord) -> list[str]:
    """The vocabulary's terms for a document, each once."""
    return list(dict.fromkeys(match["term"] for p in record["keyphrases"] if (match := p.get("vocabulary"))))
