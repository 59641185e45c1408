"""Which of a table's columns holds what."""

import re
from collections.abc import Iterable
from functools import lru_cache

_NOISE = re.compile(r"[\W_]+")
Names = tuple[frozenset[str], ...]


def ranked(*ranks: str) -> Names:
    """Names in order of rank. One of a later rank counts only where there is none of an earlier one."""
    return tuple(frozenset(rank.split()) for rank in ranks)


TEXT = ranked(
    "text abstract body fulltext texts abstracts",
    "content contents document documenttext bodytext abstracttext abstractnote article description summary",
)
KEYPHRASES = ranked(
    "keyphrases keywords keyphrase keyword",
    "authorkeywords",
    "indexkeywords extractivekeyphrases goldkeyphrases keyterms keys tags manualtags labels",
)
TITLE = ranked("title", "articletitle documenttitle headline", "papertitle submissiontitle primarytitle")
ID = ranked("id", "docid documentid paperid articleid identifier", "pmid doi url")
YEAR = ranked("year", "publicationyear pubyear yearpublished yearofpublication")
DOI = ranked("doi")
# Web of Science's tables go by its tags, of which ID is the indexers' keywords.
WEB_OF_SCIENCE = {
    "UT": "id", "TI": "title", "AB": "abstract", "PY": "year", "DI": "doi", "DE": "keywords", "AU": "authors",
    "SO": "journal", "VL": "volume", "IS": "issue", "BP": "page start", "EP": "page end", "ID": "keywords plus",
}  # fmt: skip
_LIKE_AN_ID = re.compile(
    r"(?i:(?:.*[\W_])?(?:id|uid|uuid|eid|no|nr|num|number|ref|reference|key|code|accession)\W*|id[\W_].*|.*#|n[°º]|№)"
    r"|.*[a-z]I[dD]"
)


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return _NOISE.sub("", name.casefold()) or name.strip()


def is_web_of_science(columns: Iterable[str]) -> bool:
    """Whether these are the tags of a table from Web of Science."""
    tags = {column.strip() for column in columns}
    return "TI" in tags and len(tags & {"PT", "AU", "SO", "AB", "UT"}) > 1


def is_like_an_id(column: str) -> bool:
    """Whether a name is such as "Submission ID" or "No."; its cells must still show that it is one."""
    return bool(_LIKE_AN_ID.fullmatch(column[:200].strip()))


def matching(columns: Iterable[str], names: Names, chosen: str | None = None) -> list[str]:
    """The columns that go by the `chosen` name if there is one, and otherwise by the best rank of `names`."""
    columns = list(columns)
    if chosen is not None:
        return [chosen] if chosen in columns else [c for c in columns if chosen and plain(c[:200]) == plain(chosen)]
    meanings = WEB_OF_SCIENCE if "TI" in columns and is_web_of_science(columns) else {}
    for rank in names:
        if found := [column for column in columns if plain(meanings.get(column, column[:200])) in rank]:
            return found
    return []
