"""A document's keyphrases as JSON, CSV or a table: the same for the command and for the app's downloads."""

import json
from collections.abc import Iterable, Iterator
from textwrap import indent
from typing import NotRequired, TypedDict

from kpe_core.documents.document import Document
from kpe_core.extraction.extractor import Extraction
from kpe_core.runtime.tables import csv_lines, text_table

FORMATS = ("table", "jsonl", "csv")
_NONE = "(no keyphrases)\n"


class PhraseRecord(TypedDict):
    """A keyphrase, with the [start, end] of each occurrence. Version 0.1's journals have no `confidence`."""

    text: str
    score: float
    spans: list[list[int]]
    confidence: NotRequired[float | None]


class Record(TypedDict):
    """A document's result. It has the `text` that spans count in only where that is not the input's own."""

    id: str
    keyphrases: list[PhraseRecord]
    warnings: list[str]
    text: NotRequired[str]


def record_of(document: Document, extraction: Extraction) -> Record:
    """What one line of JSON Lines holds."""
    phrases = [
        PhraseRecord(text=p.text, score=p.score, spans=[list(span) for span in p.spans], confidence=p.confidence)
        for p in extraction
    ]
    record = Record(id=document.id, keyphrases=phrases, warnings=list(extraction.warnings))
    if document.converted:
        record["text"] = document.full_text
    return record


def csv_header(confidence: bool = False) -> tuple[str, ...]:
    """The column of confidence is there only on request: programs count on the other five."""
    return ("id", "rank", "text", "score", "spans", *(["confidence"] if confidence else []))


def csv_rows(record: Record, confidence: bool = False) -> list[tuple[object, ...]]:
    """A row a phrase, under `csv_header`. A document without phrases has one row, of its id alone."""
    rows: list[tuple[object, ...]] = [
        (record["id"], rank, phrase["text"], phrase["score"], json.dumps(phrase["spans"]), phrase.get("confidence"))
        for rank, phrase in enumerate(record["keyphrases"], 1)
    ]
    return [row[: len(csv_header(confidence))] for row in rows or [(record["id"], "", "", "", "", "")]]


def formatted(records: Iterable[Record], format: str, confidence: bool = False) -> Iterator[bytes]:
    """The output in UTF-8, a document at a time."""
    for index, record in enumerate(records):
        if format == "jsonl":
            text = json.dumps(record) + "\n"
        elif format == "csv":
            text = csv_lines([*([] if index else [csv_header(confidence)]), *csv_rows(record, confidence)])
        else:
            text = ("\n" if index else "") + _table(record)
        yield text.encode(errors="replace")


def _table(record: Record) -> str:
    rows = [
        (rank, p["text"], f"{p['score']:#.4g}", *_percent(p.get("confidence")))
        for rank, p in enumerate(record["keyphrases"], 1)
    ]
    return f"{printable(record['id'])}\n{indent(text_table((), rows) if rows else _NONE, '  ')}"


def _percent(confidence: float | None) -> list[str]:
    return [] if confidence is None else [f"{confidence:4.0%}"]


def printable(text: str) -> str:
    """`text` without the characters by which a file could steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
