"""Subjects in each output format. Where they join a user's own rows or records, extraction's writers serve."""

import codecs
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from textwrap import indent

from kpe_core.documents.document import Document
from kpe_core.extraction import sheets
from kpe_core.extraction.formats import Output, formatted, json_array
from kpe_core.extraction.record import DocumentResult, ExtractionRecord, SubjectRecord
from kpe_core.extraction.workbook import InputCell, workbook
from kpe_core.output.tables import csv_lines, printable, text_table
from kpe_core.subjects.result import Assignment, Evidence, SimilarExample

_HEADER = ("id", "rank", "subject", "confidence", "status", "evidence", "term_id")
_LONGEST_EVIDENCE = 70


def subject_records(assignment: Assignment) -> list[SubjectRecord]:
    """The subjects as plain data."""
    status = "suggested" if assignment.suggested else "assigned"
    return [
        SubjectRecord(term=s.term, confidence=s.confidence, evidence=asdict(s.evidence), id=s.id, status=status)
        for s in assignment
    ]


def assignment_record(document: Document, assignment: Assignment) -> ExtractionRecord:
    """A result with subjects and no keyphrases."""
    warnings, subjects = list(assignment.warnings), subject_records(assignment)
    record = ExtractionRecord(id=document.id, keyphrases=[], subjects=subjects, warnings=warnings)
    if document.converted:
        record["text"] = document.full_text
    return record


def evidence_sentence(subject: SubjectRecord) -> str:
    """A subject's evidence in words."""
    if not (stored := subject["evidence"]):
        return ""
    examples = tuple(SimilarExample(**example) for example in stored["examples"])
    return str(Evidence(stored["kind"], stored["text"], (), examples))


def formatted_subjects(results: Iterable[DocumentResult], output: Output) -> Iterator[bytes]:
    """The output, a document at a time where the format allows. Text is in UTF-8."""
    if output.format in ("ris", "bibtex") or (output.wide and output.format in ("csv", "tsv", "xlsx")):
        yield from formatted(results, output)
    elif output.format == "xlsx":
        yield from workbook(_rows(results, output))
    else:
        for index, piece in enumerate(_pieces(results, output)):
            mark = codecs.BOM_UTF8 if output.bom and not index else b""
            yield mark + piece.encode(errors="replace")


def _pieces(results: Iterable[DocumentResult], output: Output) -> Iterator[str]:
    if output.format in ("csv", "tsv"):
        return (csv_lines([row], "," if output.format == "csv" else "\t") for row in _rows(results, output))
    if output.format == "table":
        tables = (_table(record) for _, record in results)
        return (f"\n{table}" if index else table for index, table in enumerate(tables))
    lines = (_line(document, record, output) for document, record in results)
    return json_array(lines) if output.format == "json" else (f"{line}\n" for line in lines)


def _line(document: Document, record: ExtractionRecord, output: Output) -> str:
    columns = dict(document.origin.cells) if output.wide and document.origin else sheets.kept(document, output.keep)
    known = {"text": record.get("text"), "year": document.year, "doi": document.doi, "columns": columns}
    line = {"id": record["id"], "subjects": record["subjects"], "warnings": record["warnings"]}
    return json.dumps(line | {name: value for name, value in known.items() if value})


def _rows(results: Iterable[DocumentResult], output: Output) -> Iterator[list[object]]:
    """A row a subject. A document without any has one row, with no subject in it."""
    yield [*_HEADER, *(sheets.unused(name, _HEADER, "input") for name in output.keep)]
    for document, record in results:
        cells = sheets.kept(document, output.keep).values()
        for rank, subject in enumerate(record["subjects"], 1):
            fields = [subject["confidence"], subject["status"], evidence_sentence(subject), subject["id"]]
            yield [record["id"], rank, InputCell(subject["term"]), *fields, *cells]
        if not record["subjects"]:
            yield [record["id"], *[""] * (len(_HEADER) - 1), *cells]


def _table(record: ExtractionRecord) -> str:
    rows = []
    for rank, subject in enumerate(record["subjects"], 1):
        evidence = evidence_sentence(subject)
        shown = evidence if len(evidence) <= _LONGEST_EVIDENCE else f"{evidence[:_LONGEST_EVIDENCE]}…"
        rows.append([rank, subject["term"], f"{subject['confidence'] or 0:4.0%}", subject["status"], shown])
    body = text_table((), rows) if rows else "(no subjects)\n"
    return f"{printable(record['id'])}\n{indent(body, '  ')}"
