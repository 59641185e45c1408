"""What shows only across all the documents of a run: ids that repeat, records that repeat, abstracts that lack."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from kpe_core.documents.document import Document
from kpe_core.documents.reading import Note

_NAMED = 5
_REPEATS_NAMED = 50
_SHORTEST_TELLING_TITLE = 20  # Letters. Many papers are called "Editorial".
_NOT_LETTERS = re.compile(r"[\W_]+")
_LOST = "It has characters that could not be decoded (\ufffd). If they matter, save the file again, all in UTF-8."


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
    """Sees each document once. It keeps a few numbers of each, so that a long export still streams."""

    def __init__(self) -> None:
        self.documents = 0
        self._uses: Counter[str] = Counter()
        self._by_doi: dict[int, str] = {}
        self._by_title: dict[int, tuple[str] | str] = {}  # In a tuple if that record has a DOI.
        self._renamed, self._untexted, self._repeats = _Count(), _Count(), _Count(_REPEATS_NAMED)

    def passed(self, document: Document) -> Document:
        """`document`, with a number after its id if that repeats (``7#2``)."""
        self.documents += 1
        id = document.id
        while id in self._uses:
            self._uses[document.id] += 1
            id = f"{document.id}#{self._uses[document.id]}"
        self._uses[id] = 1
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
        id, title = document.id, _NOT_LETTERS.sub("", document.title.casefold())
        first = self._by_doi.setdefault(hash(document.doi.casefold()), id) if document.doi else id
        if len(title) >= _SHORTEST_TELLING_TITLE:
            namesake = self._by_title.setdefault(hash(title), (id,) if document.doi else id)
            if first == id and not (document.doi and isinstance(namesake, tuple)):
                first = namesake[0] if isinstance(namesake, tuple) else namesake
        return None if first == id else first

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
