"""Fit a table's columns to a printed page, from an estimate of their widths in LaTeX's own font. Sizes are points."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

PAGE = 340  # The text of LaTeX's article class is 345 wide, and that of the common two-column classes is wider.
SMALL_GAP = 3  # On each side of a cell, in small print.
_GAP = 6
_LINE, _SMALL_LINE = 12, 9.5
_ROWS_HEIGHT = 440  # Of the page's 550, which leaves room for a caption of seven lines.
_SMALL = 0.86  # \footnotesize, whose letters are wider than eight tenths of the usual ones.
_UNWRAPPED = 82  # A cell up to this width, such as a mean with its interval, stays on one line.
_WIDTHS = [(re.compile(r"[MWm%@&]"), 9.2), (re.compile(r"[ .,:;'()\[\]fijlt-]"), 3.5), (re.compile(r"[\da-vx-z]"), 5.1)]
_OTHER = 7.8

Column = Sequence[str]


def width(text: str) -> float:
    """The width of `text` on one line, at ten points."""
    return sum(next((size for kind, size in _WIDTHS if kind.match(character)), _OTHER) for character in text)


def fits(columns: Sequence[Column]) -> bool:
    """Whether `columns`, each a heading and then its cells, fit in the usual print with nothing wrapped."""
    return sum(max(map(width, column)) + 2 * _GAP for column in columns) <= PAGE


def breakable(text: str) -> list[str]:
    """`text` in parts, between which a line may break as it does at a space. Only a very long word is cut."""
    parts = [""]
    for word in re.split("(?<= )", text):
        if _SMALL * width(word) <= _UNWRAPPED:
            parts[-1] += word
        else:
            parts += [word[start : start + 6] for start in range(0, len(word), 6)]
    return [part for part in parts if part]


def wrapped(columns: Sequence[Column]) -> list[dict[int, int]]:
    """The width of each column in small print, by its number, in as many tables as it takes.

    Each table begins with the column that names the rows, or with two if one does not tell them apart.
    """
    least, most = list(map(_least, columns)), [_SMALL * max(map(width, column)) + 1 for column in columns]
    names = [0] if len(set(columns[0])) == len(columns[0]) or len(columns) < 3 else [0, 1]

    def spare(table: list[int]) -> float:
        return PAGE - sum(least[column] + 2 * SMALL_GAP for column in table)

    tables = [[*names]]
    for column in range(len(names), len(columns)):
        if spare([*tables[-1], column]) < 0 and tables[-1] != names:
            tables.append([*names])
        tables[-1].append(column)
    widths = []
    for table in tables:
        wanted = {column: max(0, most[column] - least[column]) for column in table}
        share = min(1, max(0, spare(table)) / max(1, sum(wanted.values())))
        widths.append({column: int(least[column] + share * wanted[column]) for column in table})
    return widths


def pages(rows: Sequence[Sequence[str]], widths: Mapping[int, int] | None) -> list[range]:
    """The numbers of the rows on each page. With `widths` they wrap, in small print. The first row is the heading."""

    def height(row: Sequence[str]) -> float:
        if widths is None:
            return _LINE
        return _SMALL_LINE * max(_lines(row[column], room) for column, room in widths.items())

    starts, used = [1], 0.0
    for number, own in enumerate(map(height, rows[1:]), 1):
        if used and used + own + height(rows[0]) > _ROWS_HEIGHT:
            starts, used = [*starts, number], 0.0
        used += own
    return [range(*ends) for ends in pairwise([*starts, len(rows)])]


def _lines(text: str, room: float) -> int:
    lines, used = 1, 0.0
    for size in (_SMALL * width(word) for part in breakable(text) for word in re.split("(?<= )", part)):
        lines, used = (lines + 1, size) if used and used + size > room else (lines, used + size)
    return lines


def _least(column: Column) -> float:
    heading, *cells = column
    widest = max(map(width, [*heading.split(), *cells]), default=0)
    return min(_SMALL * widest, _UNWRAPPED) + 2
