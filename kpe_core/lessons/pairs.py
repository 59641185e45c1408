"""A hierarchy as a person types it: a pair of names a line."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from kpe_core.documents.readers.files import File
from kpe_core.documents.readers.term_tables import reading, whole_text, workbook_rows
from kpe_core.errors import KpeError

_Row = tuple[int, list[str]]
_MOST_PAIRS = 50_000
_TITLE_ROWS = 6
_UPPER = re.compile(r"(?:parent|ancestor|hypernym|broader|superclass|superordinate)s?(?:id|name|term|node)?")
_LOWER = re.compile(r"(?:child|children|descendant|hyponym|narrower|subclass|subordinate)s?(?:id|name|term|node)?")
_EITHER = re.compile(r"(?:node|name|term|id|label|item|concept|word|category|class|topic|source|target|from|to)s?\d?")
_NOBODY = frozenset({"", "none", "null", "nil", "nan", "na", "n/a", "#n/a", "-", "–", "—", "(none)", "no parent"})


@dataclass(frozen=True)
class Pairs:
    """Each child with its parent or an ancestor. `first` is which was taken to come first, if no header says."""

    pairs: list[tuple[str, str]]
    first: Literal["child", "parent"] | None


def read_pairs(text: str) -> Pairs:
    """Split at a tab, a comma or a semicolon, or at a space if there is none of these. Case makes no difference.

    A header may say which is the child. If none does, it is the first, unless the other way round leaves fewer roots.
    """
    rows = _rows(text)
    if headed := _under_a_header(rows):
        return Pairs(_named_alike(headed), None)
    if rows and len(first := _plain(filter(None, rows[0][1]))) == 2 and all(map(_EITHER.fullmatch, first)):
        rows = rows[not {name.casefold() for _, cells in rows[1:] for name in cells} & set(first) :]
    lines = [(number, list(filter(None, cells)), len(cells)) for number, cells in rows]
    pairs = _named_alike((names[0], names[1]) for _, names, _ in lines if len(names) == 2)
    known = {name.casefold() for pair in pairs for name in pair}
    for number, names, cells in lines:
        if len(names) > 2 or (cells == 1 and names[0].casefold() not in known):
            raise KpeError(f"Line {number} is not two names. Write a child, a comma, and its parent or an ancestor.")
    firsts, seconds = ({pair[side] for pair in pairs if pair[0] != pair[1]} for side in (0, 1))
    if len(firsts - seconds) < len(seconds - firsts):
        return Pairs([(second, first) for first, second in pairs], "parent")
    return Pairs(pairs, "child")


def text_of(file: File) -> str:
    """A file's lines, or a workbook's rows as lines. It is refused if they are no pairs."""
    with reading(file) as stream:
        rows = workbook_rows(file, stream)
        read_pairs(text := whole_text(stream) if rows is None else "\n".join(map("\t".join, rows)))
        return text


def _under_a_header(rows: list[_Row]) -> list[tuple[str, str]] | None:
    """The columns of child and parent, if one of the first rows names them. Only titles stand above that row."""
    for at, (_, header) in enumerate(rows[:_TITLE_ROWS]):
        upper, lower, either = (
            [column for column, name in enumerate(_plain(header)) if kind.fullmatch(name)]
            for kind in (_UPPER, _LOWER, _EITHER)
        )
        if (upper and (lower or either)) or (lower and either):
            table = [cells + [""] * len(header) for _, cells in rows[at + 1 :] if cells != header]
            parents = [row[(upper or either)[0]] for row in table]
            # Of an id and a name, the one by which the parents go.
            columns = [[row[column] for row in table] for column in lower or either]
            return list(zip(max(columns, key=lambda names: len({*names} & {*parents})), parents, strict=True))
    return None


def _named_alike(pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """Each name in its first spelling, and without the rows that only say who has no parent."""
    spellings: dict[str, str] = {}
    return [
        (spellings.setdefault(first.casefold(), first), spellings.setdefault(second.casefold(), second))
        for first, second in pairs
        if first.lower() not in _NOBODY and second.lower() not in _NOBODY
    ]


def _plain(cells: Iterable[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]


def _rows(text: str) -> list[_Row]:
    """The number and the cells of each line that has a name."""
    lines = text.removeprefix("\ufeff").replace("\0", "").splitlines()
    if len(lines) > _MOST_PAIRS:
        raise KpeError(f"There are more than {_MOST_PAIRS:,} pairs. Give a smaller hierarchy, or parents only.")
    usual = next((mark for mark in "\t,;" if mark in text), " ")
    rows = []
    for number, line in enumerate(lines, start=1):
        separator = next((mark for mark in "\t,;" if mark in line.strip()), usual)
        cells = next(csv.reader([line.strip(" ")[:1_000]], delimiter=separator, skipinitialspace=True), [])
        if any(names := [" ".join(cell.split()) for cell in cells]) and not line.startswith(("```", "sep=")):
            rows.append((number, names))
    return rows
