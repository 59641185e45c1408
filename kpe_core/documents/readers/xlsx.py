"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import IO, Any

from kpe_core.documents.document import TypedCell
from kpe_core.documents.readers.cells import TypedText
from kpe_core.documents.readers.headers import Line, header_score
from kpe_core.documents.readers.office import MAX_TAGS, chunks_of, opening, too_many_tags
from kpe_core.documents.readers.streams import Allowance
from kpe_core.documents.readers.tables import HEADER_SEARCH, table_rows
from kpe_core.documents.reading import Ambiguous, ReadOptions, Row, Rows
from kpe_core.errors import KpeError

_EXCELS_ROWS = 2**20
_MOST_TAGS_HELD = 500_000  # Of what openpyxl makes objects for all at once: a row, the styles.
_MOST_BYTES_HELD = 2**29
_ROW = re.compile(rb"<(?:\w+:)?row[ />]")
_NOT_READ = re.compile(r"calcChain|pivot|externalLink|drawing|chart|comments|customXml|media/|printerSettings")
_REMEDY = "Save the sheet as CSV."


def _check_size(archive: zipfile.ZipFile) -> None:
    """Refuse a workbook that would fill the memory. Only its sheets are read as streams."""
    for member in archive.infolist():
        if _NOT_READ.search(member.filename) and "sheets/" not in member.filename:
            continue
        is_sheet = "worksheets/" in member.filename
        limit = MAX_TAGS if "sharedStrings" in member.filename else _MOST_TAGS_HELD
        tags = size = rows = 0
        for chunk in chunks_of(archive, member.filename):
            begun = len(_ROW.findall(chunk)) if is_sheet else 0
            tags, size, rows = (0, 0, rows + begun) if begun else (tags + chunk.count(b"<"), size + len(chunk), rows)
            if tags > limit:
                raise too_many_tags(limit, _REMEDY)
            if size > _MOST_BYTES_HELD // (8 if is_sheet else 1) or rows > _EXCELS_ROWS:
                raise KpeError(
                    f"It is past the limit of {_EXCELS_ROWS:,} rows or {_MOST_BYTES_HELD >> 20} MB of text. {_REMEDY}"
                )


def xlsx_rows(file: IO[bytes], name: str, options: ReadOptions, allowance: Allowance | None) -> Rows:
    """The rows of the one sheet that holds documents."""
    rows = table_rows(xlsx_lines(file, name, options, allowance), options)
    return (replace(row, has_types=True) if isinstance(row, Row) else row for row in rows)


def xlsx_lines(file: IO[bytes], name: str, options: ReadOptions, allowance: Allowance | None) -> Iterator[Line]:
    """The same sheet's cells, with its header among them."""
    import openpyxl

    # Its warnings are about styles and validation rules, which are not read.
    warnings.filterwarnings("ignore", module=r"openpyxl\.")
    with opening(file, "XLSX", allowance) as archive:
        _check_size(archive)
        with closing(openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)) as workbook:
            yield from _lines(_sheet(workbook, name, options))


def _lines(sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # Some programs state a wrong size.
    for number, cells in enumerate(islice(sheet.iter_rows(), _EXCELS_ROWS), 1):
        texts = ["" if cell.value is None else _text(cell) for cell in cells]
        if any(map(str.strip, texts)):
            yield number, texts


def _text(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if isinstance(value, str):
        return str(unescape(value))
    text = TypedText(int(value) if isinstance(value, float) and value.is_integer() else value)
    try:
        text.cell = TypedCell(value, cell.number_format)
    except IndexError:  # Some programs write a workbook without styles.
        text.cell = TypedCell(value)
    return text


def _sheet(workbook: Any, name: str, options: ReadOptions) -> Any:
    sheets = {sheet.title: sheet for sheet in workbook.worksheets}
    if options.sheet is not None and len(sheets) > 1:
        for title, sheet in sheets.items():
            if title.strip().casefold() == options.sheet.strip().casefold():
                return sheet
        raise Ambiguous(f"{name} has no sheet {options.sheet!r}. Which one holds the documents?", "sheet", sheets)
    heads = {title: list(islice(_lines(sheet), HEADER_SEARCH)) for title, sheet in sheets.items()}
    filled = [title for title, head in heads.items() if head]
    shown = [title for title in filled if sheets[title].sheet_state == "visible"] or filled
    likely = [title for title in shown if any(header_score(cells, options) for _, cells in heads[title])] or shown
    if len(likely) > 1:
        raise Ambiguous(f"Which sheet of {name} holds the documents?", "sheet", likely)
    return sheets[likely[0]] if likely else workbook.worksheets[0]
