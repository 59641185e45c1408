"""Lists and narrow tables of terms, as people type or save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import fmean

from kpe_core.documents.readers.files import File, opened
from kpe_core.documents.readers.streams import Peeked
from kpe_core.documents.readers.xlsx import xlsx_lines
from kpe_core.documents.reading import MAX_UNPACKED_BYTES, ReadOptions
from kpe_core.errors import KpeError

Cells = list[str]
TERM_COLUMN = re.compile(
    r"(?:entry|alt|alternative|alternate|nonpreferred)?(?:term|label|name)s?|(?:key)?(?:word|phrase)s?"
    r"|synonyms?|variants?|alias(?:es)?"
)
PREFERRED_COLUMN = re.compile(
    r"(?:pref(?:erred)?|canonical|standard|normali[sz]ed)(?:term|label|name|form)?|descriptor|concept|(?:main)?heading"
    r"|use(?:instead)?|replace(?:by|with|ment)|maps?to"
)
_TABLES = {"csv": ",", "tsv": "\t", "tab": "\t"}
_NOT_TEXT = (b"%PDF-", b"\xd0\xcf\x11\xe0")
_BULLET = re.compile(r"(?:[-*•–·]|\d{1,5}[.)])\s+")
_FENCE = re.compile(r"^```\w*\s*$", re.MULTILINE)
_BLANK = " \t\r\n\xa0\ufeff\u200b\x1a\0"
_TITLE_ROWS = 6


@contextmanager
def reading(file: File) -> Iterator[Peeked]:
    """The open file. What goes wrong with it is told under its name."""
    try:
        with opened(file) as stream:
            yield stream
    except KpeError as error:
        raise KpeError(f"{file.name}: {error}") from error


def whole_text(stream: Peeked) -> str:
    """All of a text file."""
    if len(text := stream.text().read(MAX_UNPACKED_BYTES + 1)) > MAX_UNPACKED_BYTES:
        raise KpeError(f"It is larger than the limit of {MAX_UNPACKED_BYTES >> 20} MB. Keep the part that you need.")
    return text


def columns_named(cells: Cells, names: re.Pattern[str]) -> list[int]:
    """The columns of a header that go by one of `names`, whatever their case, spaces and marks."""
    plain = (re.sub(r"^skos:|[\W_]", "", cell.lower()) for cell in cells)
    return [column for column, cell in enumerate(plain) if names.fullmatch(cell)]


def _is_header(cells: Cells) -> bool:
    return bool(columns_named(cells, TERM_COLUMN) or columns_named(cells, PREFERRED_COLUMN))


def workbook_rows(file: File, stream: Peeked) -> list[Cells] | None:
    """None if the file is text. What is neither is refused."""
    zipped = stream.head.startswith(b"PK\x03\x04")
    if stream.head.startswith(_NOT_TEXT) or (zipped and b"xl/" not in stream.head and file.extension != "xlsx"):
        raise KpeError("It is not a list of terms. Save it as text with a term a line, or as CSV or XLSX.")
    return [row for _, row in xlsx_lines(stream.whole(), file.name, ReadOptions(), file.allowance)] if zipped else None


def term_table(file: File, stream: Peeked) -> tuple[Cells, list[Cells]]:
    """The header, which is empty if there is none, and the rows under it, all of one width."""
    workbook = workbook_rows(file, stream)
    rows = _split(whole_text(stream), _TABLES.get(file.extension)) if workbook is None else workbook
    rows = [cells for row in rows if any(cells := [_tidied(cell) for cell in row])]
    width = max(map(len, rows), default=0)
    rows = [row + [""] * (width - len(row)) for row in rows]
    filled = [column for column in range(width) if any(row[column] for row in rows)]
    if len(filled) < width:
        rows = [[row[column] for column in filled] for row in rows]
    if len(filled) > 1 and re.fullmatch(r"(?i:(?:grand )?total|sum):?,+[\d.,]*\d,*", ",".join(rows[-1])):
        rows.pop()  # The sum under a column of counts.
    # In a plain list, "label" or "name" may well be a term.
    is_table = len(filled) > 1 or workbook or file.extension in _TABLES
    for number, row in enumerate(rows[:_TITLE_ROWS] if is_table else []):
        if _is_header(row) and (number == 0 or _heads_the_rest(rows, number)):
            return row, [cells for cells in rows[number + 1 :] if cells != row]
    return [], rows


def _tidied(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip(_BLANK))


def _heads_the_rest(rows: list[Cells], number: int) -> bool:
    """Whether a later row of column names is the header, and not a term such as "name" among the others."""
    row = rows[number]
    if sum(map(bool, row)) < 2:
        return False
    under_titles = all(sum(map(bool, above)) == 1 for above in rows[:number])
    all_names = all(_is_header([cell]) for cell in row if cell)
    over_numbers = text_columns(rows[number + 1 :]) != text_columns([row])
    return under_titles or all_names or over_numbers


def _split(text: str, usual: str | None) -> list[Cells]:
    """Commas are the terms' own, unless a header shows columns, or most lines of a file named as a table have one."""
    text = _FENCE.sub("", text)
    lines = [line for line in text.splitlines() if line.strip(_BLANK)]
    if lines and re.fullmatch(r'"?sep=."?', lines[0]):
        lines, text = lines[1:], text.partition(lines[0])[2]
    sample = lines[:200] or [""]
    shares = {mark: fmean(mark in line.strip(_BLANK) for line in sample) for mark in "\t;,|"}
    headed = (
        mark
        for line in sample[:_TITLE_ROWS]
        for mark in shares
        if mark in line and all(len(cell.split()) < 4 for cell in line.split(mark)) and _is_header(line.split(mark))
    )
    common = (mark for mark, share in shares.items() if share > 0.5 and (usual or mark == "\t"))
    delimiter = next(headed, None) if usual or max(shares.values()) > 0.5 else None
    if not (delimiter := delimiter or (None if _is_header(sample[:1]) else next(common, None))):
        lines = [_unquoted(line.strip(_BLANK)) for line in lines]
        bulleted = all(map(_BULLET.match, lines))
        return [[_BULLET.sub("", line, count=1) if bulleted else line] for line in lines]
    if delimiter == "\t":
        return [[_unquoted(cell.strip(_BLANK)) for cell in line.split("\t")] for line in lines]
    try:
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise KpeError(f"Its quotes do not pair up ({error}). Export it again as CSV.") from error


def _unquoted(cell: str) -> str:
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell)
    return quoted[1].replace('""', '"') if quoted else cell


def text_columns(rows: list[Cells]) -> list[int]:
    """The columns that hold more than numbers, such as counts or ids."""
    columns = range(len(rows[0]) if rows else 0)
    worded = [column for column in columns if any(re.search(r"[^\W\d]", row[column]) for row in rows)]
    return worded or list(columns[:1])


def read_terms(file: File) -> list[str]:
    """A term a line, or a table's column of terms."""
    with reading(file) as stream:
        header, rows = term_table(file, stream)
        named = columns_named(header, TERM_COLUMN) or columns_named(header, PREFERRED_COLUMN)
        if len(columns := named[:1] or text_columns(rows)) > 1:
            raise KpeError('It has several columns. Keep a term a line, or head the column of terms "term".')
        if not (terms := [row[column] for row in rows for column in columns if row[column]]):
            raise KpeError("It holds no term. Give a term a line.")
        return terms
