"""Find a table's header, or find that it has none. A row that may be data is never taken for one."""

import re
from collections.abc import Sequence
from statistics import median, multimode

from kpe_core.documents.readers import columns
from kpe_core.documents.reading import HeaderInDoubt, ReadOptions

Line = tuple[int, list[str]]  # A row's number as a spreadsheet shows it, and its cells.

_LONGEST_NAME = 60
_FIGURES = re.compile(r"[\d\s.,:/+%-]*\d[\d\s.,:/+%TZAPM-]*")
_COLUMN_NOUN = re.compile(
    r"(?:^|[ _])(?:text|review|comment|note|answer|response|feedback|message|sentence|post|tweet|question|name|type|"
    r"date|timestamp|category|topic|title|abstract|description|author|label|id|prediction|predicted)s?\W*\d*$",
    re.IGNORECASE,
)
_COLUMN_MODIFIER = re.compile(
    r"(?:customer|user|student|client|patient|employee|participant|survey|product|review|response|comment|feedback|"
    r"message|post|tweet|open|open-ended|free|full|raw|your|additional|general)(?:'?s)?",
    re.IGNORECASE,
)


def header_score(cells: Sequence[str], options: ReadOptions) -> int:
    """How many kinds of column a row names, if one of them is the text or they are several."""
    if columns.is_web_of_science(cells):
        return 5
    text = bool(columns.matching(cells, columns.TEXT, options.text_column))
    others = sum(bool(columns.matching(cells, names)) for names in (columns.ID, columns.TITLE, columns.KEYPHRASES))
    return 2 * text + others if text or others > 1 else 0


def header_of(head: list[Line], options: ReadOptions) -> Line | None:
    """The row that names most known columns; else the first of full width, if it is unlike those under it."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in head]
    scores = [header_score(cells, options) for _, cells in head]
    best = scores.index(max(scores))
    cells = head[best][1]
    if scores[best] > 2 or (scores[best] and options.text_column):
        return head[best]
    # One known word may be a cell of data, such as "Article". A header has only titles above it, which are narrower.
    first_so_wide = max(filled[:best], default=0) < filled[best] or columns.matching(cells, columns.TEXT[:1])
    if scores[best] and first_so_wide and _evidence(cells, head[best + 1 :]) >= 0:
        return head[best]
    if re.fullmatch(r"column \d+", options.text_column or "") and not scores[best]:
        first = next(cells for _, cells in head)
        if all(map(str.strip, first)):
            return None
    first_full = next(index for index, count in enumerate(filled) if count >= max(multimode(filled)) - (count > 1))
    cells = head[first_full][1]
    if _evidence(cells, head[first_full + 1 :]) <= 0:
        return None
    if max(filled) == 1 and not options.text_column and not _is_surely_a_name(name := "".join(cells).strip()):
        raise HeaderInDoubt(name)
    return head[first_full]


def _is_surely_a_name(cell: str) -> bool:
    """In a table of one column, "Excellent" and "No comment" look like a header as much as "Feedback" does."""
    if cell.endswith("?") or "_" in cell or columns.by_field((cell,)) or re.fullmatch(r"[A-Za-z]{1,3}\d+", cell):
        return True
    noun = _COLUMN_NOUN.search(cell)
    return noun is not None and all(map(_COLUMN_MODIFIER.fullmatch, cell[: noun.start()].split()))


def _evidence(cells: list[str], below: list[Line]) -> int:
    """Positive if `cells` look like the names of the columns `below`, and negative if like more of the same."""
    rows = [row for _, row in below if row != cells]
    under = [[row[index].strip() for row in rows if row[index:] and row[index].strip()] for index in range(len(cells))]
    return sum(_vote(cell.strip(), column) for cell, column in zip(cells, under, strict=True) if cell.strip())


def _vote(cell: str, column: list[str]) -> int:
    words = len(cell.split())
    shapes = [re.sub(r"\d+", "0", other) for other in (cell, *column)]
    if cell in column or ("0" in shapes[0] and 2 * shapes[1:].count(shapes[0]) > len(column)):
        return -2
    if column and all(map(_FIGURES.fullmatch, column)):
        return -2 if _FIGURES.fullmatch(cell) else 2
    if cell.endswith("?") and column and not any(other.endswith("?") for other in column):
        return 1  # A survey's question.
    if len(cell) > _LONGEST_NAME or words > 5:
        return -2
    usual = median(len(other.split()) for other in column) if column else 0
    return int(bool(words <= 3 and _COLUMN_NOUN.search(cell)) or (words == 1 and usual > 1))
