"""Results in each output format: the same for the command and for the app's downloads."""

import codecs
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from textwrap import indent

from kpe_core.documents.document import Document
from kpe_core.extraction import references, sheets
from kpe_core.extraction.record import DocumentResult, ExtractionRecord, PhraseRecord
from kpe_core.notices import inform
from kpe_core.output.tables import csv_lines, printable, text_table
from kpe_core.text.languages import language

FORMATS = ("table", "jsonl", "json", "csv", "tsv", "xlsx", "ris", "bibtex")
_NONE = "(no keyphrases)\n"


@dataclass(frozen=True)
class Output:
    """How results are written. `keep` names the input's columns that go with them; `wide` takes them all.

    `choice` adds the column of a user's corrections, and `vocabulary` those of a vocabulary's terms.
    Excel misreads a CSV file without the byte-order mark, `bom`.
    """

    format: str = "table"
    wide: bool = False
    keep: tuple[str, ...] = ()
    bom: bool = False
    choice: bool = False
    vocabulary: bool = False

    @property
    def needs_rows(self) -> bool:
        """Whether documents must be read with their whole rows."""
        return self.wide or bool(self.keep) or self.format in ("ris", "bibtex")


def formatted(results: Iterable[DocumentResult], output: Output) -> Iterator[bytes]:
    """The output, a document at a time where the format allows. Text is in UTF-8."""
    if output.format == "xlsx":
        yield from sheets.workbook(_rows(results, output))
        return
    for index, piece in enumerate(_pieces(results, output)):
        yield (codecs.BOM_UTF8 if output.bom and not index else b"") + piece.encode(errors="replace")


def _rows(results: Iterable[DocumentResult], output: Output) -> Iterator[list[object]]:
    if output.wide:
        return sheets.wide_rows(results, output.vocabulary)
    extra = ["confidence", "choice"] if output.choice else ["confidence"]
    return sheets.long_rows(results, output.keep, extra, output.vocabulary)


def _pieces(results: Iterable[DocumentResult], output: Output) -> Iterator[str]:
    if output.format in ("csv", "tsv"):
        yield from (csv_lines([row], "," if output.format == "csv" else "\t") for row in _rows(results, output))
        return
    index = -1
    guesses = 0
    for index, (document, record) in enumerate(results):
        if output.format == "jsonl":
            yield _line(document, record, output) + "\n"
        elif output.format == "json":
            yield (",\n" if index else "[\n") + _line(document, record, output)
        elif output.format == "table":
            yield ("\n" if index else "") + _table(document, record, output)
        else:
            write = references.ris if output.format == "ris" else references.bibtex
            yield write(document, _keywords(record))
            guesses += len(sheets.guessed_terms(record))
    if guesses:
        inform(
            f"Terms that were only guessed by meaning are not written as keywords: {guesses:,}. "
            "CSV, Excel and JSON list them with their confidence."
        )
    if output.format == "json":
        yield "\n]\n" if index >= 0 else "[]\n"


def _keywords(record: ExtractionRecord) -> list[str]:
    """Where a keyphrase and a term differ only in case, the vocabulary's spelling stands."""
    texts = [*(phrase["text"] for phrase in record["keyphrases"]), *sheets.certain_terms(record)]
    return list({text.casefold(): text for text in texts}.values())


def _columns(document: Document, output: Output) -> dict[str, str]:
    return dict(document.origin.cells) if output.wide and document.origin else sheets.kept(document, output.keep)


def _line(document: Document, record: ExtractionRecord, output: Output) -> str:
    known = {"year": document.year, "doi": document.doi, "columns": _columns(document, output)}
    return json.dumps({**record, **{name: value for name, value in known.items() if value}})


def _table(document: Document, record: ExtractionRecord, output: Output) -> str:
    rows = [
        (rank, p["text"], f"{p['score']:#.4g}", *_percent(p.get("confidence")), *[_term(p)] * output.vocabulary)
        for rank, p in enumerate(record["keyphrases"], 1)
    ]
    heading = " | ".join([record["id"], *_columns(document, output).values()])
    if (code := record.get("language") or "en") != "en":
        heading += f" ({', '.join(filter(None, [language(code).name, record.get('method')]))})"
    return f"{printable(heading)}\n{indent(text_table((), rows) if rows else _NONE, '  ')}"


def _percent(confidence: float | None) -> list[str]:
    return [] if confidence is None else [f"{confidence:4.0%}"]


def _term(phrase: PhraseRecord) -> str:
    if not (match := phrase.get("vocabulary")):
        return ""
    sureness = f", {match['confidence']:.0%}" if match["match"] == "meaning" else ""
    return printable(f"→ {match['term']} (by {match['match']}{sureness})")
