"""A document's result, as a line of JSON Lines holds it."""

from typing import NotRequired, TypedDict

from kpe_core.documents.document import Document
from kpe_core.extraction.extractor import Extraction


class PhraseRecord(TypedDict):
    """A keyphrase, with the [start, end] of each occurrence. Version 0.1's journals have no `confidence`.

    Only a result that a user has corrected has their `choice`.
    """

    text: str
    score: float
    spans: list[list[int]]
    confidence: NotRequired[float | None]
    choice: NotRequired[str | None]


class Record(TypedDict):
    """A document's result. It has the `text` that spans count in only where that is not the input's own."""

    id: str
    keyphrases: list[PhraseRecord]
    warnings: list[str]
    text: NotRequired[str]
    rejected: NotRequired[list[str]]


Result = tuple[Document, Record]


def record_of(document: Document, extraction: Extraction) -> Record:
    """The result, with the reader's warnings too."""
    phrases = [
        PhraseRecord(text=p.text, score=p.score, spans=[list(span) for span in p.spans], confidence=p.confidence)
        for p in extraction
    ]
    record = Record(id=document.id, keyphrases=phrases, warnings=[*document.warnings, *extraction.warnings])
    if document.converted:
        record["text"] = document.full_text
    return record
