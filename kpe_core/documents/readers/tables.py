"""CSV and TSV, and the naming of a table's cells, which workbooks share."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import TextIO

from kpe_core.documents.readers.headers import Line, header_of, header_score
from kpe_core.documents.readers.streams import Peeked
from kpe_core.documents.reading import MAX_COLUMNS, MAX_ROW_CHARACTERS, Note, Problem, ReadOptions, Row, Rows
from kpe_core.errors import KpeError

HEADER_SEARCH = 30

_DELIMITERS = ",;\t|"
_FENCE = re.compile(r"```\w*\s*")  # A table that was copied out of Markdown brings them along.
_NO_DELIMITER = "\x1f"
_MOST_LINES_REREAD = 200_000

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))


def table_rows(lines: Iterator[Line | Problem], options: ReadOptions) -> Rows:
    """The rows under the header. What stands above it is a title or a note."""
    head: list[Line | Problem] = []
    size = 0
    for line in islice(lines, HEADER_SEARCH):
        head.append(line)
        if not isinstance(line, Problem) and (size := size + sum(map(len, line[1]))) > MAX_ROW_CHARACTERS:
            break
    good = [line for line in head if not isinstance(line, Problem)]
    found = header_of(good, options) if good else None
    start, header = found or (0, [""] * max((len(cells) for _, cells in good), default=0))
    if good and not found:
        yield Note("", "No row looks like a header, so all are read. If one is, give its name for the text's column.")
    elif good and start > good[0][0] and not good[0][1][0].startswith("sep"):
        yield Note("", f"The header is row {start}. What stands above it is not read.")
    names = distinct_names(header)
    previous = start
    for line in chain(head, lines):
        if isinstance(line, Problem):
            previous += 1
            yield line
            continue
        number, cells = line
        if options.every_row and number > start:
            for blank in range(previous + 1, number):
                yield Row(f"row {blank}", dict.fromkeys(names, ""), is_blank=True)
            previous = number
        if number <= start or cells == header:  # Joined files repeat their header.
            continue
        if any(map(str.strip, cells[len(names) :])):
            yield Problem(
                f"row {number}",
                f"It has {len(cells)} cells and the header has {len(names)}. Put quotes round a text that contains "
                "the delimiter.",
            )
        else:
            yield Row(f"row {number}", dict(zip(names, chain(cells, [""] * len(names)), strict=False)))


def distinct_names(header: list[str]) -> list[str]:
    """A name for every column. One that repeats gets a mark that `columns.plain` ignores, so the user is asked."""
    names: dict[str, None] = {}
    for index, cell in enumerate(header, 1):
        name = cell.strip().lstrip("\ufeff") or f"column {index}"
        if name in names:
            name = f"{name}'" if f"{name}'" not in names else f"column {index}"
        names[name] = None
    return list(names)


def delimited_rows(stream: Peeked, options: ReadOptions, usual: str) -> Rows:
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
            yield line.lstrip("\ufeff")  # Files that were joined each bring their mark.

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
        elif len(cells) > MAX_COLUMNS:
            yield Problem(f"row {number}", f"It has more than the limit of {MAX_COLUMNS:,} cells. Delete some columns.")
        elif _FENCE.fullmatch(taken[0]):
            continue
        elif any(cell.strip(" \t\r\n\xa0\x1a\0") for cell in cells):
            yield number, cells


def _leniently(line: str, delimiter: str, width: int) -> list[str] | None:
    """A line whose quotes are not CSV's: the text's own, or not doubled, or followed by a space."""
    paired = line.count('"') % 2 == 0
    literal = line.split(delimiter)
    if len(literal) >= width > 0 and not any(literal[width:]) and delimiter in ("\t", _NO_DELIMITER):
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
    return Problem(place, f"It is longer than the limit of {MAX_ROW_CHARACTERS:,} characters for a row. Split it.")
