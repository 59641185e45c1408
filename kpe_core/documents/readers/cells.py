"""A field of a row as text, and with the type that its file gave it."""

import json
from datetime import date, time, timedelta
from decimal import Decimal

from kpe_core.documents.document import TypedCell


class TypedText(str):
    """The text of a workbook's cell that holds a number, a date or a truth value."""

    cell: TypedCell


def text_of(value: object) -> str:
    """A field as a cell of a table."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return "" if value is None or value != value else str(value)


def typed_cell(value: object) -> TypedCell | None:
    """None for text, and for what a spreadsheet cannot hold, such as a time with its zone."""
    if isinstance(value, TypedText):
        return value.cell
    if isinstance(value, Decimal):
        value = float(value)
    if isinstance(value, int | float) and not abs(value) < 10**15:  # Past Excel's digits, or not finite.
        return None
    if isinstance(value, int | float | date | time | timedelta) and getattr(value, "tzinfo", None) is None:
        return TypedCell(value)
    return None
