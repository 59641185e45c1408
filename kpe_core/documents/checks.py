"""What shows only across all the documents of a run: ids that repeat, records that repeat, abstracts that lack."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from kpe_core.documents.document import Document
from kpe_core.documents.reading import Note

_NAMED = 5
_REPEATS_NAMED = 50
_SHORTEST_TELLING_TITLE = 20  # Letters. Many papers are called "Editorial".
_NOT_LETTERS = re.compile(r"[\W_]+")
_LOST = "It has characters that could not be decoded (\ufffd). If they matter, give `encoding=`, or save it as UTF-8."


class _Count:
    """How many there are of something, and the first few."""

    def __init__(self, named: int = _NAMED) -> None:
        self.total, self._named = 0, named
        self._first: list[str] = []

    def add(self, name: str) -> None:
        self.total += 1
        if self.total <= self._named:
            self._first.append(name)

    def __str__(self) -> str:
        return ", ".join(self._first) + (f" and {self.total - self._named:,} more" if self.total > self._named else "")


class Checks:
    """Sees each document once, and must be closed."""

    def __init__(self) -> None:
        self.documents = 0
        self._uses: Counter[str] = Counter()  # Only of the ids that repeat.
        # A dict would take four times the memory, and that of a long export would grow with it.
        self._seen = sqlite3.connect(":memory:", check_same_thread=False)
        self._seen.execute("CREATE TABLE seen (hash INTEGER PRIMARY KEY, id BLOB, has_doi INTEGER)")
        self._renamed, self._untexted, self._repeats = _Count(), _Count(), _Count(_REPEATS_NAMED)

    def close(self) -> None:
        """Forget the documents."""
        self._seen.close()

    def _first(self, kind: str, key: str, id: str = "", has_doi: bool = False) -> tuple[bytes, bool] | None:
        """The id of the first document that had `key`, and whether it had a DOI. None if this is the first."""
        row = hash((kind, key)), id.encode(errors="replace"), has_doi
        if self._seen.execute("INSERT OR IGNORE INTO seen VALUES (?, ?, ?)", row).rowcount:
            return None
        return tuple(self._seen.execute("SELECT id, has_doi FROM seen WHERE hash = ?", row[:1]).fetchone())

    def passed(self, document: Document) -> Document:
        """`document`, with a number after its id if that repeats (``7#2``)."""
        self.documents += 1
        id = document.id
        while self._first("id", id):
            self._uses[document.id] += 1
            id = f"{document.id}#{self._uses[document.id] + 1}"
        if id != document.id:
            self._renamed.add(id)
            document = replace(document, id=id)
        if document.title and not document.text.strip():
            self._untexted.add(id)
        if (document.doi or document.year) and (earlier := self._earlier(document)):
            self._repeats.add(f"{id} (as {earlier})")
        lost = "\ufffd" in document.text or "\ufffd" in document.title
        return replace(document, warnings=(*document.warnings, _LOST)) if lost else document

    def _earlier(self, document: Document) -> str | None:
        """The id of a record with the same DOI; or, unless both have a DOI, with the same title."""
        title = _NOT_LETTERS.sub("", document.title.casefold())
        first = self._first("doi", document.doi.casefold(), document.id) if document.doi else None
        if len(title) >= _SHORTEST_TELLING_TITLE:
            namesake = self._first("title", title, document.id, bool(document.doi))
            first = first or (None if namesake and namesake[1] and document.doi else namesake)
        return first[0].decode() if first else None

    def notes(self, where: str) -> Iterator[Note]:
        """What was found."""
        if count := self._untexted.total:
            have = (
                "has no abstract, and is ranked on its" if count == 1 else "have no abstract, and are ranked on their"
            )
            yield Note(where, f"{count:,} of {self.documents:,} records {have} title: {self._untexted}.")
        if count := self._repeats.total:
            are = "record is a duplicate" if count == 1 else "records are duplicates"
            yield Note(where, f"{count:,} {are}, by DOI or title; all are kept: {self._repeats}.")
        if self._renamed.total:
            yield Note(where, f"An id that repeats is given a number: {self._renamed}.")
