"""Results as the rows of a spreadsheet, the header first: a row a phrase, or a row a document."""

import json
import re
import tempfile
from collections.abc import Container, Iterable, Iterator, Sequence

from kpe_core.documents.document import Document, Origin, TypedCell
from kpe_core.documents.duplicates.column_union import ColumnUnion
from kpe_core.documents.readers import columns
from kpe_core.extraction.record import DocumentResult, ExtractionRecord, PhraseRecord
from kpe_core.extraction.workbook import InputCell

_HEADER = ("id", "rank", "text", "score", "spans")
_TERM_COLUMNS = {"term": "term", "term_match": "match", "term_confidence": "confidence", "term_id": "id"}
_BY_SECTION, _DUPLICATE_OF = "keyphrases by section", "duplicate_of"
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}")
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,7})\.([0-9]{1,7})")


def kept(document: Document, names: Sequence[str]) -> dict[str, str]:
    """The cells of the document's row that go by `names`; empty where it has none."""
    cells = dict.fromkeys(names, "")
    for name in names:
        if document.origin and (matches := columns.matching(document.origin.cells, (), name)):
            cells[name] = _input_cell(document.origin, matches[0])
    return cells


def unused(name: str, taken: Container[str], remark: str) -> str:
    """`name`, with `remark` after it if a column has it already. `taken` are in lower case."""
    while name.casefold() in taken:
        name = f"{name} ({remark})"
    return name


def certain_terms(record: ExtractionRecord) -> list[str]:
    """The vocabulary's terms whose labels the document uses, each once."""
    matches = (phrase.get("vocabulary") for phrase in record["keyphrases"])
    return list(dict.fromkeys(match["term"] for match in matches if match and match["match"] != "meaning"))


def guessed_terms(record: ExtractionRecord) -> list[str]:
    """The terms that were matched only by meaning, each with the chance that it is right."""
    certain = certain_terms(record)
    chances: dict[str, float] = {}
    for phrase in record["keyphrases"]:
        if (match := phrase.get("vocabulary")) and match["term"] not in certain:
            chances[match["term"]] = max(match["confidence"], chances.get(match["term"], 0))
    return [f"{term} ({chance:.0%})" for term, chance in chances.items()]


def long_rows(
    results: Iterable[DocumentResult], keep: Sequence[str], extra: Sequence[str], vocabulary: bool, sections: bool
) -> Iterator[list[object]]:
    """A row a phrase, with its `extra` fields. A document without phrases has one row, with no phrase in it.

    With `sections`, each section's rows follow those of the whole document.
    """
    term_columns = _TERM_COLUMNS if vocabulary else {}
    phrase_header = [*_HEADER, *extra, *term_columns]
    last_header = [_DUPLICATE_OF, "section"] if sections else [_DUPLICATE_OF]

    def phrase_rows(id: str, phrases: Sequence[PhraseRecord]) -> Iterator[list[object]]:
        for rank, phrase in enumerate(phrases, 1):
            match = phrase.get("vocabulary") or {}
            fields = [*map(phrase.get, extra), *map(match.get, term_columns.values())]
            yield [id, rank, InputCell(phrase["text"]), phrase["score"], json.dumps(phrase["spans"]), *fields]

    for index, (document, record) in enumerate(results):
        cells = kept(document, keep)
        if not index:
            taken = [*phrase_header, *last_header]
            yield [*phrase_header, *(unused(name, taken, "input") for name in cells), *last_header]
        blank: list[object] = [record["id"], *[""] * (len(phrase_header) - 1)]
        rows = [(row, "") for row in phrase_rows(record["id"], record["keyphrases"])] or [(blank, "")]
        for section in record.get("sections", []) if sections else []:
            rows += [(row, section["heading"]) for row in phrase_rows(record["id"], section["keyphrases"])]
        for row, heading in rows:
            last = [record.get("duplicate_of", ""), InputCell(heading)]
            yield [*row, *cells.values(), *last[: len(last_header)]]


def wide_rows(
    results: Iterable[DocumentResult], vocabulary: bool = False, keyphrases: bool = True
) -> Iterator[list[object]]:
    """A row a document: its own columns and then its results. Files that name a field differently share its column.

    An id comes first unless one of their columns is the id. `duplicate_of` comes last if any row is a copy.
    The rows wait on disk, since the last of them may bring a new column.
    """
    union, ids = ColumnUnion(), _IdColumns()
    added = dict.fromkeys(["keyphrases", "terms", "guessed terms"] if vocabulary else ["keyphrases"])
    with tempfile.TemporaryFile("w+", encoding="ascii") as waiting:
        for document, record in results:
            origin = document.origin or Origin({})
            places = union.places(origin)
            is_blank = bool(document.origin) and not any(origin.cells.values())
            id = "" if is_blank else record["id"]
            ids.add(id, origin, places)
            cells = [(place, _input_cell(origin, column).to_json()) for column, place in places.items()]
            result_cells = _result_cells(record, vocabulary)
            added |= dict.fromkeys(result_cells)
            waiting.write(json.dumps([id, cells, result_cells]) + "\n")
        names = union.names()
        taken = {name.casefold() for name in names}
        id_place = ids.place_for_all(names, is_referred_to=_DUPLICATE_OF in added)
        id_header = [unused("id", taken, "given")] if id_place is None else []
        if not keyphrases:
            del added["keyphrases"]
        results_header = sorted(added, key=lambda name: name == _DUPLICATE_OF)
        yield [*id_header, *map(InputCell, names), *(unused(name, taken, "extracted") for name in results_header)]
        waiting.seek(0)
        for id, cells, result_cells in map(json.loads, waiting):
            filled = {id_place: id} | {place: InputCell.from_json(cell) for place, cell in cells}
            row = [filled.get(place, "") for place in range(len(names))]
            row += [result_cells.get(name, "") for name in results_header]
            yield [id, *row] if id_header else row


class _IdColumns:
    """Learns from the rows whether a column of the input can stand for the documents' ids."""

    def __init__(self) -> None:
        self._places: set[int | None] = set()
        self._with_other_values: set[int] = set()

    def add(self, id: str, origin: Origin, places: dict[str, int]) -> None:
        """Take note of a row. A cell differs from the id if it is empty, or if it repeats and the id was numbered."""
        if id:
            self._places.add(places.get(origin.id_column or ""))
            self._with_other_values.update(place for name, place in places.items() if origin.cells[name] != id)

    def place_for_all(self, names: list[str], *, is_referred_to: bool) -> int | None:
        """The id column of all files; or else a column called id, which the rows of other files can share."""
        if len(self._places) == 1:
            (place,) = self._places
            return None if is_referred_to and place in self._with_other_values else place
        if "id" in names and names.index("id") not in self._with_other_values:
            return names.index("id")
        return None


def _result_cells(record: ExtractionRecord, vocabulary: bool) -> dict[str, str]:
    cells = {"keyphrases": _listed(record["keyphrases"])}
    if vocabulary:
        cells["terms"] = "; ".join(certain_terms(record))
        cells["guessed terms"] = "; ".join(guessed_terms(record))
    if "subjects" in record:
        suggested = [subject["term"] for subject in record["subjects"] if subject["status"] == "suggested"]
        assigned = [subject["term"] for subject in record["subjects"] if subject["status"] != "suggested"]
        cells["assigned subjects"] = "; ".join(assigned)
        if suggested:
            cells["suggested subjects"] = "; ".join(suggested)
    if "sections" in record:
        lines = (f"{section['heading']}: {_listed(section['keyphrases'])}" for section in record["sections"])
        cells[_BY_SECTION] = "\n".join(lines)
    if "duplicate_of" in record:
        cells[_DUPLICATE_OF] = record["duplicate_of"]
    return cells


def _listed(phrases: Iterable[PhraseRecord]) -> str:
    return "; ".join(phrase["text"] for phrase in phrases)


def _input_cell(origin: Origin, column: str) -> InputCell:
    """A file without types, such as CSV, has a number wherever a workbook would show that number with the same digits.

    Only a column that is no field of the record can hold decimals: an id or an arXiv number may just look like one.
    """
    text = origin.cells[column]
    if origin.has_types:
        return InputCell(text, origin.typed.get(column))
    if _WHOLE_NUMBER.fullmatch(text):
        return InputCell(text, TypedCell(int(text)))
    if (decimal := _DECIMAL.fullmatch(text)) and column not in origin.roles and column != origin.id_column:
        return InputCell(text, TypedCell(float(text), f"0.{'0' * len(decimal[1])}"))
    return InputCell(text)
