"""Pairs of records as a CSV table, in which the user writes decisions for the command to read back."""

import csv
import os
from collections.abc import Iterator
from pathlib import Path

from kpe_core.documents.duplicates.decisions import DuplicateDecisions
from kpe_core.documents.duplicates.report import DuplicateReport, RecordLabel, RecordPair
from kpe_core.documents.readers.files import on_disk, opened
from kpe_core.errors import KpeError
from kpe_core.output.tables import csv_bytes

_MERGE, _KEEP_APART = "merge", "keep apart"
_FIRST, _SECOND = "first id", "second id"
_SHOWN = ("title", "author", "year", "journal", "doi", "source")
_HEADER = (
    *("decision", "status", "reason", _FIRST, _SECOND),
    *(f"{record} {field}" for field in _SHOWN for record in ("first", "second")),
)


def pair_table(report: DuplicateReport) -> bytes:
    """A row a pair: the doubtful ones, then those that the user has decided, then those that were merged."""
    rows = [
        *(_row(pair, "", "doubtful") for pair in report.doubtful),
        *(_row(pair, _MERGE, "merged") for pair in report.merged_by_user),
        *(_row(pair, _KEEP_APART, "apart") for pair in report.kept_apart),
        *(_row(pair, "", "merged") for pair in report.automatic),
    ]
    return csv_bytes(_HEADER, rows)


def _row(pair: RecordPair, decision: str, status: str) -> list[object]:
    shown = (getattr(record, field) for field in _SHOWN for record in (pair.first, pair.second))
    return [decision, status, pair.reason, _written_id(pair.first), _written_id(pair.second), *shown]


def _written_id(record: RecordLabel) -> str:
    """In brackets, an id such as 007 or 1-2 survives a spreadsheet, which would make a number or a date of it."""
    return f"[{record.id}]"


def read_decisions(path: str | os.PathLike[str]) -> DuplicateDecisions:
    """The decisions in a `pair_table` that the user has filled in. A row without one is ignored."""
    pairs: dict[str, set[tuple[str, str]]] = {_MERGE: set(), _KEEP_APART: set()}
    for number, row in enumerate(_rows(path), 2):
        decision = " ".join(row["decision"].casefold().split())
        if not decision:
            continue
        if decision not in pairs:
            raise KpeError(
                f"{path}, row {number}: the decision is {row['decision'][:40]!r}. "
                f"Write {_MERGE!r} or {_KEEP_APART!r}, or leave it empty."
            )
        first, second = sorted(_read_id(row[column]) for column in (_FIRST, _SECOND))
        if not first or first == second:
            raise KpeError(f"{path}, row {number}: a decision needs the ids of two records. Fill in both.")
        pairs[decision].add((first, second))
    if both := pairs[_MERGE] & pairs[_KEEP_APART]:
        first, second = min(both)
        raise KpeError(f"{path} says both to merge {first} and {second} and to keep them apart. Delete one row.")
    return DuplicateDecisions(frozenset(pairs[_MERGE]), frozenset(pairs[_KEEP_APART]))


def _read_id(cell: str) -> str:
    id = cell.strip()
    return id[1:-1] if id.startswith("[") and id.endswith("]") else id


def _rows(path: str | os.PathLike[str]) -> Iterator[dict[str, str]]:
    import pandas as pd

    remedy = "Write one with `kpe duplicates`, fill in its decision column, and save it as CSV."
    try:
        with opened(on_disk(Path(path))) as stream:
            table = pd.read_csv(stream.text(), sep=None, engine="python", dtype=str, na_filter=False)
    except KpeError as error:
        raise KpeError(f"{path}: {error}") from error
    except (ValueError, csv.Error):
        raise KpeError(f"{path} is not a CSV table. {remedy}") from None
    table = table.rename(columns=lambda name: name.strip().casefold()).fillna("")
    if not {"decision", _FIRST, _SECOND} <= set(table.columns):
        raise KpeError(f"{path} lacks one of the columns 'decision', {_FIRST!r} and {_SECOND!r}. {remedy}")
    yield from table.to_dict("records")
