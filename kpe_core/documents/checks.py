"""What shows only across all the documents of a run: ids that repeat, missing abstracts, retractions."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from kpe_core.documents.document import Document
from kpe_core.documents.reading import WHOLE_ARTICLE, Note

_NAMED = 5
_STATUSES = {
    "retraction": ("a retraction notice", "retraction notices"),
    "erratum": ("an erratum", "errata"),
    "retracted": ("a retracted paper", "retracted papers"),
}
_LOST = "It has characters that could not be decoded (\ufffd). If they matter, give `encoding=`, or save it as UTF-8."


class _Count:
    """How many there are of something, and the first few."""

    def __init__(self) -> None:
        self.total = 0
        self._first: list[str] = []

    def add(self, name: str) -> None:
        self.total += 1
        if self.total <= _NAMED:
            self._first.append(name)

    def __str__(self) -> str:
        return ", ".join(self._first) + (f" and {self.total - _NAMED:,} more" if self.total > _NAMED else "")


class Checks:
    """Sees each document once, and must be closed."""

    def __init__(self) -> None:
        self.documents = 0
        self._uses: Counter[str] = Counter()  # Only of the ids that repeat.
        # A dict would take four times the memory, and that of a long export would grow with it.
        self._seen = sqlite3.connect(":memory:", check_same_thread=False)
        self._seen.execute("CREATE TABLE seen (hash INTEGER PRIMARY KEY)")
        self._renamed, self._untexted, self._unread_bodies = _Count(), _Count(), _Count()
        self._placeholders = 0
        self._by_status = {status: _Count() for status in _STATUSES}

    def close(self) -> None:
        """Forget the documents."""
        self._seen.close()

    def _is_new(self, id: str) -> bool:
        return bool(self._seen.execute("INSERT OR IGNORE INTO seen VALUES (?)", (hash(id),)).rowcount)

    def passed(self, document: Document) -> Document:
        """`document`, with a number after its id if that repeats (``7#2``)."""
        if document.full_text or not document.origin:  # An empty row only holds its place.
            self.documents += 1
        id = document.id
        while not self._is_new(id):
            self._uses[document.id] += 1
            id = f"{document.id}#{self._uses[document.id] + 1}"
        if id != document.id:
            self._renamed.add(id)
            document = replace(document, id=id)
        if document.title and not document.text.strip():
            self._untexted.add(id)
        if reference := document.reference:
            self._placeholders += reference.placeholder_abstract
            if reference.unread_body:
                self._unread_bodies.add(id)
            if reference.status:
                self._by_status[reference.status].add(id)
        lost = "\ufffd" in document.text or "\ufffd" in document.title
        return replace(document, warnings=(*document.warnings, _LOST)) if lost else document

    def notes(self, where: str) -> Iterator[Note]:
        """What was found."""
        if count := self._untexted.total:
            have = (
                "has no abstract, and is ranked on its" if count == 1 else "have no abstract, and are ranked on their"
            )
            message = f"{count:,} of {self.documents:,} records {have} title: {self._untexted}."
            if self._placeholders:
                message += f' In {self._placeholders:,} of them, a placeholder such as "NA" stands for it.'
            if count == self.documents:
                message += " If you can, export them again with abstracts. In PubMed, that is the format PubMed."
            yield Note(where, message)
        if self._unread_bodies.total:
            remedy = f'To rank the body too, give `text_column="{WHOLE_ARTICLE}"`.'
            yield Note(where, f"Of a whole article, only the abstract was read: {self._unread_bodies}. {remedy}")
        for status, (singular, plural) in _STATUSES.items():
            if count := self._by_status[status].total:
                records = f"1 record is {singular}" if count == 1 else f"{count:,} records are {plural}"
                yield Note(where, f"{records}: {self._by_status[status]}.")
        if self._renamed.total:
            yield Note(where, f"An id that repeats is given a number: {self._renamed}.")
