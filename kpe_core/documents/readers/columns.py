"""Which of a table's columns holds what."""

import re
from collections.abc import Iterable

_NOISE = re.compile(r"[\W_]+")
Names = tuple[frozenset[str], ...]


def _names(*ranks: str) -> Names:
    return tuple(frozenset(rank.split()) for rank in ranks)


# A name of a later rank counts only where there is none of an earlier one.
TEXT = _names(
    "text abstract body fulltext texts abstracts",
    "content contents document documenttext bodytext abstracttext abstractnote article description summary",
)
KEYPHRASES = _names(
    "keyphrases keywords keyphrase keyword",
    "authorkeywords indexkeywords extractivekeyphrases goldkeyphrases keyterms keys tags manualtags labels",
)
TITLE = _names("title", "articletitle documenttitle headline")
ID = _names("id", "docid documentid paperid articleid identifier", "pmid doi url")


def plain(name: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return _NOISE.sub("", name.casefold()) or name.strip()


def matching(columns: Iterable[str], names: Names, chosen: str | None = None) -> list[str]:
    """The columns that go by the `chosen` name if there is one, and otherwise by the best rank of `names`."""
    columns = list(columns)
    if chosen in columns:
        return [chosen]
    for rank in names if chosen is None else ({plain(chosen)},):
        if found := [column for column in columns if plain(column[:200]) in rank]:
            return found
    return []
