"""CSV and TSV, and the search for a table's header, which workbooks share."""

import csv
import io
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import TextIO

from kpe_core.documents.readers import columns
from kpe_core.documents.readers.streams import Peeked
from kpe_core.documents.reading import MAX_ROW_CHARACTERS, Problem, ReadOptions, Row, too_long
from kpe_core.runtime.errors import KpeError

HEADER_SEARCH = 30
Line = tuple[int, list[str]]  # A row's number as a spreadsheet shows it, and its cells.

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_MOST_LINES_REREAD = 200_000
_LONGEST_NAME = 60
_LONGEST_NAME_IN_WORDS = 5

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))


def header_score(cells: Sequence[str], options: ReadOptions) -> int:
    """How many kinds of column a row names, if one of them is the text or they are several."""
    text = bool(columns.matching(cells, columns.TEXT, options.text_column))
    others = sum(bool(columns.matching(cells, names)) for names in (columns.ID, columns.TITLE, columns.KEYPHRASES))
    return 2 * text + others if text or others > 1 else 0


def table_rows(lines: Iterator[Line | Problem], options: ReadOptions) -> Iterator[Row | Problem]:
    """The rows under the header. What stands above it is a title or a note."""
    head = list(islice(lines, HEADER_SEARCH))
    start, header = _header([line for line in head if not isinstance(line, Problem)], options)
    names = _distinct(header)
    for line in chain(head, lines):
        if isinstance(line, Problem):
            yield line
            continue
        number, cells = line
        if number <= start or cells == header:  # Files that were joined repeat their header.
            continue
        if any(map(str.strip, cells[len(names) :])):
            yield Problem(
                f"row {number}",
                f"It has {len(cells)} cells and the header has {len(names)}. Put quotes round a text that contains "
                "the delimiter.",
            )
        else:
            yield Row(f"row {number}", dict(zip(names, chain(cells, [""] * len(names)), strict=False)))


def _header(head: list[Line], options: ReadOptions) -> Line:
    """The row that names most known columns; else the first of full width, if it is made of names; else none."""
    if not head:
        return 0, []
    best = max(head, key=lambda line: (header_score(line[1], options), -line[0]))
    if header_score(best[1], options):
        return best
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in head]
    usual = max(Counter(filled).most_common(), key=lambda pair: (pair[1], pair[0]))[0]
    number, cells = next(line for line, count in zip(head, filled, strict=True) if count >= usual)
    if all(len(cell) <= _LONGEST_NAME and len(cell.split()) <= _LONGEST_NAME_IN_WORDS for cell in cells):
        return number, cells
    return 0, [""] * max(len(cells) for _, cells in head)


def _distinct(header: list[str]) -> list[str]:
    """A name for every column. One that repeats gets a mark that `columns.plain` ignores, so the user is asked."""
    names: dict[str, None] = {}
    for index, cell in enumerate(header, 1):
        name = cell.strip().lstrip("\ufeff") or f"column {index}"
        if name in names:
            name = f"{name}'" if f"{name}'" not in names else f"column {index}"
        names[name] = None
    return list(names)


def delimited_rows(stream: Peeked, options: ReadOptions, usual: str) -> Iterator[Row | Problem]:
    """The rows of a CSV or TSV file. The delimiter is found from the content; `usual` wins a tie."""
    delimiter, width = _dialect(stream.sample, options, usual)
    return table_rows(_lines(stream.text(), delimiter, width), options)


def _dialect(sample: str, options: ReadOptions, usual: str) -> tuple[str, int]:
    """The delimiter that shows the best header, or else the most regular table, and that table's width."""
    trials = []
    for delimiter in dict.fromkeys(usual + _DELIMITERS):
        lines = islice(_lines(io.StringIO(sample, newline=""), delimiter, 0), HEADER_SEARCH)
        rows = [line[1] for line in lines if not isinstance(line, Problem)] or [[""]]
        score, width = max((header_score(cells, options), len(cells)) for cells in rows)
        if not score:
            width = Counter(map(len, rows)).most_common(1)[0][0]
        regular = sum(len(cells) == width for cells in rows) / len(rows) if width > 1 else 0
        trials.append((score, regular, delimiter, width))
    score, regular, delimiter, width = max(trials, key=lambda trial: trial[:2])
    # In a file of one column, commas are the text's own.
    return (delimiter, width) if width > 1 and (score or regular > 0.5) else (_NO_DELIMITER, 1)


def _lines(text: TextIO, delimiter: str, width: int) -> Iterator[Line | Problem]:
    """The rows that are not empty. A quote that is never closed costs its own row, not those that it would swallow."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else bounded_line(text):
            taken.append(line)
            yield line

    number = reread = 0
    while True:
        number += 1
        taken.clear()
        try:
            cells = next(csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"), None)
            if cells is None:
                return
            broken = len(taken) > 1 and 0 < width < len(cells) and any(cells[width:])
        except csv.Error:
            cells, broken = [], True
        if len(taken[0]) > MAX_ROW_CHARACTERS:
            yield overlong(f"row {number}")
            continue
        if broken:
            reread += len(taken)
            if reread > _MOST_LINES_REREAD + 10 * number:
                raise KpeError(f"From row {number} on, its quotes do not pair up. Export it again as CSV.")
            again.extendleft(reversed(taken[1:]))
            cells = _leniently(taken[0].rstrip("\r\n"), delimiter, width)
        if cells is None:
            yield Problem(f"row {number}", "A quote is not closed. Close it, and double any quote inside the text.")
        elif any(cell.strip(" \t\r\n\xa0\x1a\0") for cell in cells):
            yield number, cells


def _leniently(line: str, delimiter: str, width: int) -> list[str] | None:
    """A line whose quotes are not CSV's: the text's own, or not doubled, or followed by a space."""
    paired = line.count('"') % 2 == 0
    literal = line.split(delimiter)
    if len(literal) == width and delimiter in ("\t", _NO_DELIMITER):
        return literal
    if not paired:
        return None
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != "\t"))


def bounded_line(text: TextIO) -> str:
    """The next line. Of one that is over the limit, only enough to show that is held in memory."""
    line = rest = text.readline(MAX_ROW_CHARACTERS + 1)
    while len(line) > MAX_ROW_CHARACTERS and rest and rest[-1] not in "\r\n":
        rest = text.readline(2**20)
    return line


def overlong(place: str) -> Problem:
    """The report of a row that `bounded_line` cut."""
    return Problem(place, str(too_long()))
