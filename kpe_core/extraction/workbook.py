"""Rows as an Excel workbook, in which text stays text and the user's own cells keep their types."""

import math
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, datetime, time, timedelta
from typing import Any

from kpe_core.documents.document import TypedCell
from kpe_core.errors import KpeError
from kpe_core.notices import warn
from kpe_core.output.tables import without_controls

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 2**20, 2**14, 32_767
_LARGEST_WHOLE_NUMBER = 10**15 - 1  # Excel keeps 15 digits.
_WHOLE_NUMBER = re.compile(r"0|[1-9][0-9]{0,14}")
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")
_PARSERS: dict[str, Callable[[Any], Any]] = {
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "duration": lambda seconds: timedelta(seconds=seconds),
    "plain": lambda value: value,
}


class InputCell(str):
    """A cell of the user's table. It is its text, and a workbook gets its `typed` value if it has one."""

    typed: TypedCell | None

    def __new__(cls, text: str, typed: TypedCell | None = None) -> "InputCell":
        """Without `typed`, it stays text even if it looks like a number."""
        cell = super().__new__(cls, text)
        cell.typed = typed
        return cell

    def to_json(self) -> list[Any]:
        """Plain data, for a row that waits on disk."""
        if self.typed is None:
            return [str(self)]
        value, number_format = self.typed.value, self.typed.number_format
        if isinstance(value, timedelta):
            return [str(self), "duration", value.total_seconds(), number_format]
        if isinstance(value, date | time):
            kind = next(kind for kind in (datetime, date, time) if isinstance(value, kind))
            return [str(self), kind.__name__, value.isoformat(), number_format]
        return [str(self), "plain", value, number_format]

    @classmethod
    def from_json(cls, stored: list[Any]) -> "InputCell":
        """The inverse of `to_json`."""
        if len(stored) == 1:
            return cls(stored[0])
        text, kind, value, number_format = stored
        return cls(text, TypedCell(_PARSERS[kind](value), number_format))


def workbook(rows: Iterable[list[object]]) -> Iterator[bytes]:
    """An XLSX file with one sheet."""
    return workbook_of_sheets({"Keyphrases": rows})


def workbook_of_sheets(sheets: Mapping[str, Iterable[list[object]]]) -> Iterator[bytes]:
    """An XLSX file. No text becomes a formula. An id such as 104 becomes a number, so that it joins to the user's."""
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    cells_cut = 0
    with tempfile.TemporaryFile() as file:
        try:
            for name, rows in sheets.items():
                cells_cut += _fill(book.create_sheet(name), rows)
        finally:
            book.save(file)  # Nothing else removes the library's own scratch file.
        if cells_cut:
            warn(f"Cells that were cut to Excel's {_LONGEST_CELL:,} characters: {cells_cut:,}. CSV keeps them whole.")
        file.seek(0)
        yield from iter(lambda: file.read(2**20), b"")


def _fill(sheet: Any, rows: Iterable[list[object]]) -> int:
    """Write the rows, and return the number of cells that were too long."""
    sheet.freeze_panes = "A2"
    cells_cut = 0
    for number, row in enumerate(rows, 1):
        if number > _MOST_ROWS or len(row) > _MOST_COLUMNS:
            raise KpeError(
                f"A workbook's limit is {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns. Write CSV, or give "
                "`wide=True` for a row a document."
            )
        cells_cut += sum(isinstance(value, str) and len(value) > _LONGEST_CELL for value in row)
        sheet.append([_cell(sheet, value) for value in row])
    return cells_cut


def _cell(sheet: Any, value: object) -> object:
    from openpyxl.cell import WriteOnlyCell

    if not isinstance(value, str):
        return value
    if isinstance(value, InputCell):
        if value.typed and _fits_excel(value.typed.value):
            cell = WriteOnlyCell(sheet, value.typed.value)
            if value.typed.number_format != "General":
                cell.number_format = value.typed.number_format
            return cell
    elif _WHOLE_NUMBER.fullmatch(value):
        return int(value)
    if not value:
        return None
    cell = WriteOnlyCell(sheet, _NOT_XML.sub(" ", without_controls(value[:_LONGEST_CELL])))
    cell.data_type = "s"
    return cell


def _fits_excel(value: object) -> bool:
    """Excel has no time zones, no infinity and no long whole numbers. Such a value is written as text."""
    if isinstance(value, datetime | time):
        return value.tzinfo is None
    if isinstance(value, int):
        return abs(value) <= _LARGEST_WHOLE_NUMBER
    return not isinstance(value, float) or math.isfinite(value)
