"""Results as the rows of a spreadsheet, the header first: a row a phrase, or a row a document."""

import json
import re
import tempfile
from collections.abc import Container, Iterable, Iterator, Sequence

from kpe_core.documents.document import Document
from kpe_core.documents.readers import columns
from kpe_core.errors import KpeError
from kpe_core.extraction.record import DocumentResult, ExtractionRecord
from kpe_core.notices import warn
from kpe_core.output.tables import without_controls

_HEADER = ("id", "rank", "text", "score", "spans")
_TERM_COLUMNS = {"term": "term", "term_match": "match", "term_confidence": "confidence", "term_id": "id"}

_EXCELS_ROWS, _EXCELS_CELL = 2**20, 32_767
_WHOLE_NUMBER = re.compile(r"0|[1-9][0-9]{0,14}")
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


def kept(document: Document, names: Sequence[str]) -> dict[str, str]:
    """The cells of the document's row that go by `names`; empty where it has none."""
    cells = document.origin.cells if document.origin else {}
    return {name: next((cells[found] for found in columns.matching(cells, (), name)), "") for name in names}


def unused(name: str, taken: Container[str], remark: str) -> str:
    """`name`, with `remark` after it if a column has it already. `taken` are in lower case."""
    while name.casefold() in taken:
        name = f"{name} ({remark})"
    return name


def certain_terms(record: ExtractionRecord) -> list[str]:
    """The vocabulary's terms whose labels the document uses, each once."""
    matches = (phrase.get("vocabulary") for phrase in record["keyphrases"])
    return list(dict.fromkeys(match["term"] for match in matches if match and match["match"] != "meaning"))


def guessed_terms(record: ExtractionRecord) -> list[str]:
    """The terms that were matched only by meaning, each with the chance that it is right."""
    certain = certain_terms(record)
    chances: dict[str, float] = {}
    for phrase in record["keyphrases"]:
        if (match := phrase.get("vocabulary")) and match["term"] not in certain:
            chances[match["term"]] = max(match["confidence"], chances.get(match["term"], 0))
    return [f"{term} ({chance:.0%})" for term, chance in chances.items()]


def long_rows(
    results: Iterable[DocumentResult], keep: Sequence[str], extra: Sequence[str], vocabulary: bool
) -> Iterator[list[object]]:
    """A row a phrase, with its `extra` fields. A document without phrases has one row, with no phrase in it."""
    term_columns = _TERM_COLUMNS if vocabulary else {}
    own = [*_HEADER, *extra, *term_columns]
    for index, (document, record) in enumerate(results):
        cells = kept(document, keep)
        if not index:
            yield [*own, *(unused(name, own, "input") for name in cells)]
        rows: list[list[object]] = [
            [record["id"], rank, phrase["text"], phrase["score"], json.dumps(phrase["spans"]), *map(phrase.get, extra)]
            + [(phrase.get("vocabulary") or {}).get(name) for name in term_columns.values()]
            for rank, phrase in enumerate(record["keyphrases"], 1)
        ]
        for row in rows or [[record["id"], *[""] * (len(own) - 1)]]:
            yield [*row, *cells.values()]


def wide_rows(results: Iterable[DocumentResult], vocabulary: bool = False) -> Iterator[list[object]]:
    """A row a document: its own columns, after an id if they have none, its keyphrases, and any vocabulary's terms.

    The rows wait on disk, since the last of them may bring a new column.
    """
    names: dict[str, None] = {}
    needs_id = False
    with tempfile.TemporaryFile("w+", encoding="ascii") as waiting:
        for document, record in results:
            cells = dict(document.origin.cells) if document.origin else {}
            names |= dict.fromkeys(cells)
            needs_id |= not (document.origin and document.origin.id_column)
            phrases = "; ".join(phrase["text"] for phrase in record["keyphrases"])
            terms = ["; ".join(certain_terms(record)), "; ".join(guessed_terms(record))] if vocabulary else []
            waiting.write(json.dumps([record["id"], cells, [phrases, *terms]]) + "\n")
        taken = {name.casefold() for name in names}
        results_header = ["keyphrases", "terms", "guessed terms"] if vocabulary else ["keyphrases"]
        added = [unused(name, taken, "extracted") for name in results_header]
        yield [*[unused("id", taken, "given")] * needs_id, *names, *added]
        waiting.seek(0)
        for id, cells, phrases in map(json.loads, waiting):
            yield [*[id] * needs_id, *(cells.get(name, "") for name in names), *phrases]


def workbook(rows: Iterable[list[object]]) -> Iterator[bytes]:
    """An XLSX file. No text becomes a formula; a plain whole number becomes one, so that it joins to the user's own."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Keyphrases")
    sheet.freeze_panes = "A2"
    cut = 0

    def cell(value: object) -> object:
        nonlocal cut
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        if _WHOLE_NUMBER.fullmatch(value):
            return int(value)
        cut += len(value) > _EXCELS_CELL
        text = WriteOnlyCell(sheet, _NOT_XML.sub(" ", without_controls(value[:_EXCELS_CELL])))
        text.data_type = "s"
        return text

    with tempfile.TemporaryFile() as file:
        try:
            for number, row in enumerate(rows, 1):
                if number > _EXCELS_ROWS:
                    raise KpeError(f"A workbook's limit is {_EXCELS_ROWS:,} rows. Give --wide, or write CSV.")
                sheet.append(list(map(cell, row)))
        finally:
            book.save(file)  # Nothing else removes the library's own scratch file.
        if cut:
            warn(f"Cells that were cut to Excel's {_EXCELS_CELL} characters: {cut}. CSV keeps them whole.")
        file.seek(0)
        yield from iter(lambda: file.read(2**20), b"")
