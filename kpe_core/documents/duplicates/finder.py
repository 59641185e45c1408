"""Group records by the work that they describe, one record at a time."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.decisions import NO_DECISIONS, DuplicateDecisions
from kpe_core.documents.duplicates.fingerprint import RecordFingerprint, blocking_keys, fingerprint_of
from kpe_core.documents.duplicates.matching import compare
from kpe_core.documents.duplicates.report import BY_USER, DuplicateReport, PrismaCounts, RecordPair
from kpe_core.notices import warn

# These bound the comparisons for one record, so that the time is linear even if all records share a key.
_CANDIDATES_PER_KEY = 8
_MEMBERS_COMPARED = 8
_DOUBTS_PER_RECORD = 2

# A record's `work` is the number of the first record of its group.
_SCHEMA = """
PRAGMA cache_size = -8000; -- Kilobytes.
PRAGMA journal_mode = OFF;
CREATE TABLE records (
    number INTEGER PRIMARY KEY, work INTEGER, reason TEXT, status TEXT, has_text INTEGER, is_placeholder INTEGER,
    fingerprint TEXT
);
CREATE INDEX by_work ON records (work);
CREATE TABLE keys (hash INTEGER, number INTEGER, PRIMARY KEY (hash, number)) WITHOUT ROWID;
CREATE TABLE doubts (first INTEGER, second INTEGER, reason TEXT);
"""


class DuplicateFinder:
    """Sees each record once, and must be closed. What it keeps is in a temporary file, so its memory does not grow.

    Without `joins_groups`, no answer of `add` is ever revised, which suits output that is written as it comes.
    With it, a record that matches two earlier works makes them one.
    """

    def __init__(self, decisions: DuplicateDecisions = NO_DECISIONS, *, joins_groups: bool = False) -> None:
        self._decisions = decisions
        self._joins_groups = joins_groups
        self._found: Counter[str] = Counter()
        self._merge_with = _partners(decisions.merged)
        self._apart_from = _partners(decisions.apart)
        self._decided_numbers: dict[str, int] = {}
        self._decided_in_work: dict[int, set[str]] = defaultdict(set)
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        """Delete what was kept."""
        self._database.close()

    def add(self, document: Document) -> str | None:
        """The id of the first earlier record of the same work, if there is one. An empty row is no record."""
        if not document.title.strip() and not document.text.strip():
            return None
        record = fingerprint_of(document)
        number = self._store(document, record)
        hashes = [hash(key) for key in blocking_keys(record)]
        work = number
        for partner in sorted(self._merge_with.get(record.id, set()) & self._decided_numbers.keys()):
            work = self._join(self._work_of(self._decided_numbers[partner]), work, number, BY_USER)
        doubts = []
        for candidate in self._candidates(hashes):
            other_work = self._work_of(candidate)
            if other_work == work:
                continue
            verdict = compare(self._fingerprint(candidate), record)
            if verdict.outcome == "same" and self._are_compatible(other_work, work):
                work = self._join(other_work, work, number, verdict.reason)
            if verdict.outcome in ("same", "doubtful") and self._work_of(candidate) != work:
                doubts.append((candidate, number, verdict.reason))
        self._database.executemany("INSERT INTO doubts VALUES (?, ?, ?)", doubts[:_DOUBTS_PER_RECORD])
        self._database.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?)", [(key, number) for key in hashes])
        return None if work == number else self._fingerprint(work).id

    def works(self) -> list[int]:
        """For each record, the number of its work's first record, counted from 0."""
        return [work for (work,) in self._database.execute("SELECT work FROM records ORDER BY number")]

    def report(self, *, with_copies: bool = True) -> DuplicateReport:
        """What was found so far. Decisions about records that were not seen give a warning."""
        if unknown := sorted((self._merge_with.keys() | self._apart_from.keys()) - self._decided_numbers.keys()):
            warn(f"Decisions about duplicates were ignored, since no record has these ids: {', '.join(unknown[:5])}.")
        copies = self._database.execute("SELECT work, number, reason FROM records WHERE work != number ORDER BY 1, 2")
        pairs = tuple(self._pair(*copy) for copy in copies) if with_copies else ()
        return DuplicateReport(
            counts=self._counts(),
            copies=pairs,
            doubtful=tuple(self._doubtful_pairs()),
            merged_by_user=self._decided_pairs(self._decisions.merged),
            kept_apart=self._decided_pairs(self._decisions.apart),
        )

    def tell_marked(self) -> None:
        """Tell the counts of a run that marks its copies and keeps them."""
        self.report(with_copies=False).tell("marked with duplicate_of")

    def _store(self, document: Document, record: RecordFingerprint) -> int:
        number = self._found.total()
        self._found[record.source] += 1
        status = document.reference.status if document.reference else ""
        is_placeholder = bool(document.reference and document.reference.placeholder_abstract)
        row = (number, number, "", status, bool(document.text.strip()), is_placeholder, json.dumps(record))
        self._database.execute("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        if record.id in self._merge_with or record.id in self._apart_from:
            self._decided_numbers[record.id] = number
            self._decided_in_work[number].add(record.id)
        return number

    def _candidates(self, hashes: list[int]) -> list[int]:
        """The latest records under each key. Those that share an identifier come first."""
        query = "SELECT number FROM keys WHERE hash = ? ORDER BY number DESC LIMIT ?"
        candidates: list[int] = []
        for key in hashes:
            candidates += sorted(number for (number,) in self._database.execute(query, (key, _CANDIDATES_PER_KEY)))
        return list(dict.fromkeys(candidates))

    def _work_of(self, number: int) -> int:
        return int(self._database.execute("SELECT work FROM records WHERE number = ?", (number,)).fetchone()[0])

    def _fingerprint(self, number: int) -> RecordFingerprint:
        (stored,) = self._database.execute("SELECT fingerprint FROM records WHERE number = ?", (number,)).fetchone()
        return RecordFingerprint(*json.loads(stored))

    def _members(self, work: int) -> list[RecordFingerprint]:
        query = "SELECT fingerprint FROM records WHERE work = ? ORDER BY number LIMIT ?"
        rows = self._database.execute(query, (work, _MEMBERS_COMPARED))
        return [RecordFingerprint(*json.loads(stored)) for (stored,) in rows]

    def _are_compatible(self, work: int, other_work: int) -> bool:
        """A record that lacks a DOI must not make one work of two records whose DOIs differ."""
        others = self._members(other_work)
        return not any(compare(member, other).keeps_apart for member in self._members(work) for other in others)

    def _are_kept_apart(self, work: int, other_work: int) -> bool:
        others = self._decided_in_work.get(other_work, set())
        return any(self._apart_from.get(id, set()) & others for id in self._decided_in_work.get(work, ()))

    def _join(self, other_work: int, work: int, number: int, reason: str) -> int:
        """Join the `work` of record `number` to another, if that is allowed, and return the work that it is then in."""
        is_revision = work != number
        if other_work == work or (is_revision and not self._joins_groups) or self._are_kept_apart(work, other_work):
            return work
        earlier, later = sorted([work, other_work])
        self._database.execute("UPDATE records SET reason = ? WHERE number = ?", (reason, later))
        self._database.execute("UPDATE records SET work = ? WHERE work = ?", (earlier, later))
        if later in self._decided_in_work:
            self._decided_in_work[earlier] |= self._decided_in_work.pop(later)
        return earlier

    def _doubtful_pairs(self) -> Iterator[RecordPair]:
        """One pair for any two works, unless the user has decided about them."""
        listed = set()
        for first, second, reason in self._database.execute("SELECT * FROM doubts"):
            works = frozenset([self._work_of(first), self._work_of(second)])
            if len(works) == 2 and works not in listed and not self._are_kept_apart(*works):
                listed.add(works)
                yield self._pair(first, second, reason)

    def _decided_pairs(self, pairs: Iterable[tuple[str, str]]) -> tuple[RecordPair, ...]:
        numbers = self._decided_numbers
        seen = [
            sorted([numbers[first], numbers[second]]) for first, second in pairs if {first, second} <= numbers.keys()
        ]
        return tuple(self._pair(first, second, BY_USER) for first, second in sorted(seen))

    def _pair(self, first: int, second: int, reason: str) -> RecordPair:
        return RecordPair(self._fingerprint(first).label, self._fingerprint(second).label, reason)

    def _counts(self) -> PrismaCounts:
        statuses: Counter[str] = Counter()
        placeholders = 0
        query = "SELECT max(status), max(is_placeholder) AND NOT max(has_text) FROM records GROUP BY work"
        for status, is_placeholder in self._database.execute(query):
            statuses[status] += 1
            placeholders += is_placeholder
        return PrismaCounts(
            found=dict(self._found),
            removed=self._found.total() - statuses.total(),
            retraction_notices=statuses["retraction"],
            errata=statuses["erratum"],
            retracted=statuses["retracted"],
            placeholder_abstracts=placeholders,
        )


def _partners(pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    partners: dict[str, set[str]] = {}
    for first, second in pairs:
        partners.setdefault(first, set()).add(second)
        partners.setdefault(second, set()).add(first)
    return partners
