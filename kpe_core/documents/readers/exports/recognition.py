"""Tell an export by its content, since most are called ``.txt``."""

import re
from collections.abc import Iterator
from typing import TextIO

from kpe_core.documents.readers.databases import Database, of_kind
from kpe_core.documents.readers.exports.bibtex import bibtex_rows
from kpe_core.documents.readers.exports.tagged import tagged_rows
from kpe_core.documents.readers.exports.xml_records import xml_rows
from kpe_core.documents.reading import Problem, Row
from kpe_core.errors import KpeError

_PREAMBLE = 500  # Characters. A database may say who exported what; a text that quotes a record says more.
_COMMENT = re.compile(r"^%(?!\S ).*\n", re.MULTILINE)
_XML = re.compile(r"<\?xml\s|<[A-Za-z][\w:.-]*\s[^<>]{0,500}\bxmlns[:=]")
_EXPORT_INSTEAD = "Export the records as RIS or CSV instead."
# Exports that are laid out for people to read. Nothing in them marks for certain where a field ends.
_PRINTOUTS = (
    (r"\AScopus\s+EXPORT DATE", "Scopus's plain text", "Export the records from Scopus as CSV or RIS instead."),
    (
        r"\A\d+[.:] (?s:.{0,10000}?)\bPMID: \d+.*\n\s*\d+[.:] ",
        "PubMed's Abstract or Summary text",
        "In PubMed, choose Save and then the format PubMed instead.",
    ),
)
_LABEL = r"^[ \t]*[{\[]?(?:LABELS)[}\]]?[ \t]*(?:[:：]|- |$)"
_ABSTRACT_LABEL = re.compile(_LABEL.replace("LABELS", "(?i:abstract|摘要)|AB"), re.MULTILINE)
_OTHER_LABEL = re.compile(_LABEL.replace("LABELS", "(?i:title|doi|accession number|source|题名)|TI|T1"), re.MULTILINE)


def export_of(sample: str, *, named_so: bool) -> Database | None:
    """The database whose export begins with `sample`. One that is `named_so` may have any preamble."""
    sample = _from_its_start(sample)
    if sample.startswith("<") and not re.match(r"<\d+>", sample):  # Ovid numbers its records so.
        return next((database for database in of_kind("xml") if re.search(database.section["begins"], sample)), None)
    sample = _COMMENT.sub("", sample).lstrip()
    for database in of_kind("tagged", "bibtex"):
        match = re.search(database.section["begins"], sample if named_so else sample[: 4 * _PREAMBLE], re.MULTILINE)
        if match and (named_so or match.start() < _PREAMBLE):
            return database
    return None


def export_rows(database: Database, text: TextIO) -> Iterator[Row | Problem]:
    """The records of one of `database`'s exports."""
    kind = database.section["kind"]
    if kind == "bibtex":
        return bibtex_rows(database, text)
    return tagged_rows(database, text) if kind == "tagged" else xml_rows(database, text)


def refuse_unknown_export(sample: str, *, named_xml: bool) -> None:
    """Refuse a structured file that no reader knows. Ranked as one text, its tags would be the keyphrases."""
    sample = _from_its_start(sample)
    if _XML.match(sample) or (named_xml and sample.startswith("<")):
        raise KpeError(f"It is XML of a kind that is not read. {_EXPORT_INSTEAD} Save a single text as TXT or HTML.")
    for pattern, kind, remedy in _PRINTOUTS:
        if re.match(pattern, sample):
            raise KpeError(f"It is {kind}, whose records cannot be told apart reliably. {remedy}")
    labels = [match.start() for match in _OTHER_LABEL.finditer(sample)]
    if len(labels) > 1 and labels[0] < 4 * _PREAMBLE and len(_ABSTRACT_LABEL.findall(sample)) > 1:
        raise KpeError(f"It is a list of records in a layout that is not read. {_EXPORT_INSTEAD}")


def _from_its_start(sample: str) -> str:
    return sample.lstrip("\ufeff \t\r\n").replace("\r\n", "\n").replace("\r", "\n")
