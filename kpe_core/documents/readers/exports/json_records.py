"""The JSON records of Zotero, OpenAlex, Crossref, Semantic Scholar and Europe PMC."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from kpe_core.documents.readers import columns
from kpe_core.documents.readers.databases import DATABASES, Database, of_kind
from kpe_core.documents.readers.exports.rows import export_row
from kpe_core.documents.reading import Row

INVERTED_ABSTRACT = "abstract_inverted_index"

_MARKS = [(database, mark.partition(".")[0], mark) for database in of_kind("json") for mark in database.names("marks")]
_REPLACED = ("author", "container-title", "issued", "page", "DOI", "keyword", "keywordList", INVERTED_ABSTRACT)


def database_of(record: dict[str, object]) -> Database | None:
    """The database that wrote a JSON object. None for a document that only shares a key with one."""
    if any(key in record for key in ("text", "body", "keyphrases")):
        return None
    for database, key, mark in _MARKS:
        if key in record and (key == mark or _at(record, mark)):
            # Someone's own table may have a "paperId", and call its other columns as it likes.
            names = [name for field in ("title", "abstract") for name in database.names(field)]
            usual = columns.matching(record, columns.TEXT) + columns.matching(record, columns.TITLE)
            if all(name in names for name in usual) and any(name in record for name in names):
                return database
    # Zotero leaves out the date and the container of a record that has none.
    is_item = record.get("type") == "article-journal" or isinstance(record.get("accessed"), dict)
    has_names = isinstance(record.get("type"), str) and bool(_at(record, "author.family"))
    return DATABASES["CSL-JSON"] if is_item or has_names else None


def json_row(database: Database, record: dict[str, object], place: str) -> Row:
    """A record's row, which keeps its other fields too."""

    def values(path: str) -> Sequence[object]:
        if path == INVERTED_ABSTRACT:
            return [uninverted(record.get(path))]
        return _at(record, path)

    row = export_row(database, values, place)
    others = {key: value for key, value in record.items() if key not in row.fields and key not in _REPLACED}
    return replace(row, fields=row.fields | others)


def _at(record: dict[str, object], path: str) -> list[object]:
    """The values at a dotted path, through any lists on the way."""
    values: list[object] = [record]
    for key in path.split("."):
        values = [value[key] for value in values if isinstance(value, dict) and value.get(key) is not None]
        while any(isinstance(value, list) for value in values):
            values = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return values


def uninverted(index: object) -> str:
    """The abstract that OpenAlex gives as the positions of each word. A table's cell has them as JSON."""
    if isinstance(index, str):
        with suppress(ValueError, RecursionError):
            index = json.loads(index)
    if not isinstance(index, dict):
        return index if isinstance(index, str) else ""
    if isinstance(index.get("InvertedIndex"), dict):  # Its snapshots once had this wrapper.
        index = index["InvertedIndex"]
    words = {
        int(number[1]): word
        for word, positions in index.items()
        if isinstance(positions, list)
        for position in positions
        if (number := re.fullmatch(r"(\d{1,9})(?:\.0)?", str(position)))
    }
    return " ".join(words[position] for position in sorted(words))
