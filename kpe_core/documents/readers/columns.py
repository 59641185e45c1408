"""Which of a table's columns holds what."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from kpe_core.documents.readers.databases import DATABASES, Database, of_kind
from kpe_core.documents.readers.databases import plain as plain

Names = tuple[frozenset[str], ...]

_ANY_TABLE = DATABASES["any table"]
_LONGEST_NAME = 200
_LIKE_AN_ID = re.compile(
    r"(?i:(?:.*[\W_])?(?:id|uid|uuid|eid|no|nr|num|number|ref|reference|key|code|accession)\W*|id[\W_].*|.*#|n[°º]|№)"
    r"|.*[a-z]I[dD]"
)


def ranked(*ranks: str) -> Names:
    """Names in order of rank. One of a later rank counts only where there is none of an earlier one."""
    return tuple(frozenset(rank.split()) for rank in ranks)


def _usual_names(field: str) -> Names:
    return tuple(frozenset(map(plain, rank.split("|"))) for rank in _ANY_TABLE.names(field))


TEXT = _usual_names("abstract")
KEYPHRASES = _usual_names("keywords")
AUTHOR_KEYWORDS = _usual_names("author_keywords")
TITLE = _usual_names("title")
PUBLIC_ID = _usual_names("public_id")
ID = _usual_names("id") + PUBLIC_ID
YEAR = _usual_names("year")
DOI = _usual_names("doi")


def is_web_of_science(columns: Iterable[str]) -> bool:
    """Whether these are the tags of a table from Web of Science."""
    tags = {column.strip() for column in columns}
    return "TI" in tags and len(tags & {"PT", "AU", "SO", "AB", "UT"}) > 1


def is_like_an_id(column: str) -> bool:
    """Whether a name is such as "Submission ID" or "No."; its cells must still show that it is one."""
    return bool(_LIKE_AN_ID.fullmatch(column[:_LONGEST_NAME].strip()))


def _databases_of(columns: tuple[str, ...]) -> list[Database]:
    """The databases that a table shows the marks of."""
    if is_web_of_science(columns):
        return [DATABASES["Web of Science"]]
    names = {plain(column[:_LONGEST_NAME]) for column in columns}
    return [database for database in of_kind("table") if names.intersection(map(plain, database.names("marks")))]


def _named(columns: tuple[str, ...], ranks: Iterable[str]) -> list[str]:
    names = [plain(name) for rank in ranks for name in rank.split("|")]
    return [column for name in names for column in columns if plain(column[:_LONGEST_NAME]) == name]


@lru_cache(maxsize=64)
def _meanings(columns: tuple[str, ...]) -> dict[str, str]:
    """Each column's plain name, or the usual one for what its database means by it. Web of Science's ID is no id."""
    meanings = {column: plain(column[:_LONGEST_NAME]) for column in columns}
    for database in _databases_of(columns):
        for field in ("unread", "index_terms", "id", "title", "abstract", "year", "doi", "keywords"):
            for column in _named(columns, database.names(field))[:1]:
                meanings[column] = plain(field)
    return meanings


def matching(columns: Iterable[str], names: Names, chosen: str | None = None) -> list[str]:
    """The columns that go by the `chosen` name if there is one, and otherwise by the best rank of `names`."""
    columns = tuple(columns)
    if chosen is not None:
        return [chosen] if chosen in columns else [c for c in columns if chosen and plain(c[:200]) == plain(chosen)]
    meanings = _meanings(columns)
    for rank in names:
        if not rank.isdisjoint(meanings.values()):
            return [column for column in columns if meanings[column] in rank]
    return []


@lru_cache(maxsize=64)
def by_field(columns: tuple[str, ...]) -> Mapping[str, list[str]]:
    """For each field of a record that the table has, the columns that may hold it, best first."""
    fields: dict[str, list[str]] = {}
    for database in (*_databases_of(columns), _ANY_TABLE):
        for field, names in database.section.items():
            if isinstance(names, list) and field not in ("marks", "by_line") and (named := _named(columns, names)):
                fields.setdefault(field, []).extend(named)
    return fields
