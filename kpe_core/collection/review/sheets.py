"""The review's workbook, with sheets for documents, themes, phrases and decisions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from kpe_core.collection import records
from kpe_core.collection.screening.report import state_of
from kpe_core.extraction.workbook import InputCell, workbook_of_sheets

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap

_OMITTED = ("x", "y", "years")


def review_workbook(theme_map: "ThemeMap") -> bytes:
    """The content of an XLSX file."""
    sheets = {
        "Documents": records.table_rows(theme_map),
        "Themes": _rows(records.theme_records(theme_map)),
        "Phrases": _rows(records.phrase_records(theme_map)),
        "Decisions": _decision_rows(theme_map),
    }
    if theme_map.evidence:
        sheets["Evidence and gaps"] = theme_map.evidence.table_rows()
    return b"".join(workbook_of_sheets(sheets))


def _rows(items: Sequence[Mapping[str, Any]]) -> Iterator[list[object]]:
    """Records of the map's JSON as a header and rows."""
    flat = [dict(_cells({name: value for name, value in item.items() if name not in _OMITTED})) for item in items]
    header = list(dict.fromkeys(name for cells in flat for name in cells))
    yield list(header)
    for cells in flat:
        yield [cells.get(name) for name in header]


def _cells(item: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in item.items():
        column = f"{prefix}{name.replace('_', ' ')}"
        if isinstance(value, Mapping):
            yield from _cells(value, f"{column} ")
        elif isinstance(value, list):
            yield column, "; ".join(map(str, value))
        elif value is not None:
            yield column, value


def _decision_rows(theme_map: "ThemeMap") -> Iterator[list[object]]:
    """The decided papers, in the order in which they were first decided."""
    papers = theme_map.collection.selection.papers
    yield ["order", "id", "decision", "how", "title", "year", "DOI", "records"]
    for order, (id, decision) in enumerate(state_of(theme_map).decisions.items(), 1):
        how = "proposed by the ranking" if decision.ranked else "chosen by the reviewer"
        if decision.theme:
            how = f"unread, with the theme “{decision.theme}”"
        paper, record_ids = papers.documents[id], "; ".join(record.id for record in papers.records[id])
        verdict = "kept" if decision.kept else "dropped"
        yield [order, id, verdict, how, InputCell(paper.title), paper.year, paper.doi, record_ids]
