"""Results in each output format: the same for the command and for the app's downloads."""

import codecs
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from textwrap import indent

from kpe_core.documents.document import Document
from kpe_core.extraction import sheets
from kpe_core.extraction.bibtex import bibtex_entry
from kpe_core.extraction.record import SUBJECT_MARKS, DocumentResult, ExtractionRecord, PhraseRecord
from kpe_core.extraction.references import keywords_of
from kpe_core.extraction.ris import ris_record
from kpe_core.extraction.workbook import workbook
from kpe_core.notices import inform
from kpe_core.output.tables import csv_lines, printable, text_table
from kpe_core.text.languages import language

FORMATS = ("table", "jsonl", "json", "csv", "tsv", "xlsx", "ris", "bibtex")
FORMAT_OF_EXTENSION = {
    "jsonl": "jsonl", "ndjson": "jsonl", "json": "json", "csv": "csv", "tsv": "tsv", "xlsx": "xlsx", "ris": "ris",
    "bib": "bibtex",
}  # fmt: skip
_NONE = "(no keyphrases)\n"


@dataclass(frozen=True)
class Output:
    """How results are written. `keep` names the input's columns that go with them; `wide` takes them all.

    `choice` adds the column of a user's corrections, `vocabulary` those of a vocabulary's terms, and `sections`
    the name of each phrase's section. Excel misreads a CSV file without the byte-order mark, `bom`.
    A wide table of subjects alone has no column of `keyphrases`.
    """

    format: str = "table"
    wide: bool = False
    keep: tuple[str, ...] = ()
    bom: bool = False
    choice: bool = False
    vocabulary: bool = False
    sections: bool = False
    keyphrases: bool = True

    @property
    def needs_rows(self) -> bool:
        """Whether documents must be read with their whole rows."""
        return self.wide or bool(self.keep) or self.format in ("ris", "bibtex")


def formatted(results: Iterable[DocumentResult], output: Output) -> Iterator[bytes]:
    """The output, a document at a time where the format allows. Text is in UTF-8."""
    if output.format == "xlsx":
        yield from workbook(_rows(results, output))
        return
    for index, piece in enumerate(_pieces(results, output)):
        mark = codecs.BOM_UTF8 if output.bom and not index else b""
        yield mark + piece.encode(errors="replace")


def _rows(results: Iterable[DocumentResult], output: Output) -> Iterator[list[object]]:
    if output.wide:
        return sheets.wide_rows(results, output.vocabulary, output.keyphrases)
    extra = ["confidence", "choice"] if output.choice else ["confidence"]
    return sheets.long_rows(results, output.keep, extra, output.vocabulary, output.sections)


def _pieces(results: Iterable[DocumentResult], output: Output) -> Iterator[str]:
    if output.format in ("csv", "tsv"):
        delimiter = "," if output.format == "csv" else "\t"
        return (csv_lines([row], delimiter) for row in _rows(results, output))
    if output.format in ("ris", "bibtex"):
        return _references(results, output)
    if output.format == "json":
        return json_array(_line(document, record, output) for document, record in results)
    if output.format == "jsonl":
        return (f"{_line(document, record, output)}\n" for document, record in results)
    tables = (_table(document, record, output) for document, record in results)
    return (f"\n{table}" if index else table for index, table in enumerate(tables))


def json_array(lines: Iterable[str]) -> Iterator[str]:
    """Lines of JSON as one array, a piece at a time."""
    is_empty = True
    for line in lines:
        yield f"[\n{line}" if is_empty else f",\n{line}"
        is_empty = False
    yield "[]\n" if is_empty else "\n]\n"


def _references(results: Iterable[DocumentResult], output: Output) -> Iterator[str]:
    """A keyword cannot be marked as a guess, so guessed terms are left out. So is a table's empty row."""
    write = ris_record if output.format == "ris" else bibtex_entry
    guesses = 0
    for document, record in results:
        is_export = bool(document.origin and document.origin.format)
        if document.full_text.strip() or document.doi or is_export:
            yield write(document, [*_keywords(record), *_subjects(document, record)], record.get("duplicate_of"))
            guesses += len(sheets.guessed_terms(record))
    if guesses:
        inform(
            f"Terms that were only guessed by meaning are not written as keywords: {guesses:,}. "
            "CSV, Excel and JSON list them with their confidence."
        )


def _keywords(record: ExtractionRecord) -> list[str]:
    """Where a keyphrase and a term differ only in case, the vocabulary's spelling stands."""
    texts = [*(phrase["text"] for phrase in record["keyphrases"]), *sheets.certain_terms(record)]
    return list({text.casefold(): text for text in texts}.values())


def _subjects(document: Document, record: ExtractionRecord) -> list[str]:
    """Each with its mark, unless the record has it as a keyword. Those that a user confirmed count as assigned."""
    present = keywords_of(document, document.reference) if document.reference else ()
    known = {keyword.casefold() for keyword in present}
    return [
        subject["term"] + SUBJECT_MARKS.get(subject["status"], SUBJECT_MARKS["assigned"])
        for subject in record.get("subjects", [])
        if subject["term"].casefold() not in known
    ]


def _columns(document: Document, output: Output) -> dict[str, str]:
    return dict(document.origin.cells) if output.wide and document.origin else sheets.kept(document, output.keep)


def _line(document: Document, record: ExtractionRecord, output: Output) -> str:
    known = {"year": document.year, "doi": document.doi, "columns": _columns(document, output)}
    return json.dumps({**record, **{name: value for name, value in known.items() if value}})


def _table(document: Document, record: ExtractionRecord, output: Output) -> str:
    heading = " | ".join([record["id"], *_columns(document, output).values()])
    if (code := record.get("language") or "en") != "en":
        heading += f" ({', '.join(filter(None, [language(code).name, record.get('method')]))})"
    if "duplicate_of" in record:
        heading += f" (duplicate of {record['duplicate_of']})"
    lists = [_list(heading, record["keyphrases"], output)]
    for section in record.get("sections", []):
        lists.append(indent(_list(section["heading"], section["keyphrases"], output), "  "))
    return "\n".join(lists)


def _list(heading: str, phrases: list[PhraseRecord], output: Output) -> str:
    rows = []
    for rank, phrase in enumerate(phrases, 1):
        row = [rank, phrase["text"], f"{phrase['score']:#.4g}", *_percent(phrase.get("confidence"))]
        rows.append([*row, _term(phrase)] if output.vocabulary else row)
    return f"{printable(heading)}\n{indent(text_table((), rows) if rows else _NONE, '  ')}"


def _percent(confidence: float | None) -> list[str]:
    return [] if confidence is None else [f"{confidence:4.0%}"]


def _term(phrase: PhraseRecord) -> str:
    if not (match := phrase.get("vocabulary")):
        return ""
    sureness = f", {match['confidence']:.0%}" if match["match"] == "meaning" else ""
    return printable(f"→ {match['term']} (by {match['match']}{sureness})")
