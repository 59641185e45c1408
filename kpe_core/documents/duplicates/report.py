"""What was found in a collection: PRISMA's counts, the copies, and the doubtful pairs."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from kpe_core.notices import inform, warn

BY_USER = "your decision"

_NAMED = 5


@dataclass(frozen=True)
class RecordLabel:
    """What a person recognizes a record by. A record without a title has the start of its text."""

    id: str
    title: str
    author: str
    year: int | None
    journal: str
    doi: str
    source: str

    @property
    def details(self) -> list[str]:
        """What is known besides the id and the title."""
        return [str(detail) for detail in (self.author, self.year, self.journal, self.doi, self.source) if detail]

    def __str__(self) -> str:
        details = "; ".join(self.details)
        return f"{self.id}: {self.title} ({details})" if details else f"{self.id}: {self.title}"


@dataclass(frozen=True)
class RecordPair:
    """A record, a later one that copies it or may do so, and why."""

    first: RecordLabel
    second: RecordLabel
    reason: str

    @property
    def ids(self) -> tuple[str, str]:
        """What a decision names the pair by."""
        return self.first.id, self.second.id


@dataclass(frozen=True, kw_only=True)
class PrismaCounts:
    """The "identification" step of a PRISMA flow diagram: the records `found` in each source, and those `removed`.

    The other counts are of the works that remain. A work has a placeholder only if none of its records has an abstract.
    """

    found: Mapping[str, int]
    removed: int
    retraction_notices: int = 0
    errata: int = 0
    retracted: int = 0
    placeholder_abstracts: int = 0

    @property
    def total(self) -> int:
        """The records of all sources."""
        return sum(self.found.values())

    @property
    def remaining(self) -> int:
        """The works."""
        return self.total - self.removed

    @property
    def flagged(self) -> dict[str, int]:
        """The kinds of record that need a reviewer's attention, if there are any, with their counts."""
        counts = {
            "Retraction notices": self.retraction_notices,
            "Errata": self.errata,
            "Retracted papers": self.retracted,
            "Placeholder abstracts": self.placeholder_abstracts,
        }
        return {name: count for name, count in counts.items() if count}

    def by_source(self, most: int) -> str:
        """The counts of the first few sources, as a phrase."""
        return _some([f"{count:,} in {source or 'single files'}" for source, count in self.found.items()], most)

    def by_flag(self) -> str:
        """The `flagged` counts as a phrase."""
        return ", ".join(f"{name.lower()}: {count:,}" for name, count in self.flagged.items())

    def to_json(self) -> dict[str, Any]:
        """All counts as plain data."""
        return {**asdict(self), "total": self.total, "remaining": self.remaining}

    def summary(self, verb: str = "removed") -> str:
        """The counts in a few sentences. `verb` says what was done with the duplicates."""
        sources = self.by_source(2 * _NAMED)
        sentences = [
            f"Records found: {self.total:,} ({sources})." if len(self.found) > 1 else f"Records found: {self.total:,}.",
            f"1 duplicate was {verb}." if self.removed == 1 else f"{self.removed:,} duplicates were {verb}.",
            f"Remaining: {self.remaining:,}.",
        ]
        if self.flagged:
            sentences.append(f"Among those, {self.by_flag()}.")
        return " ".join(sentences)


@dataclass(frozen=True)
class DuplicateReport:
    """`copies` pairs the first record of each work with each later one. `doubtful` pairs were left apart.

    The pairs that the user has decided are in `merged_by_user` and `kept_apart`.
    """

    counts: PrismaCounts
    copies: tuple[RecordPair, ...] = ()
    doubtful: tuple[RecordPair, ...] = ()
    merged_by_user: tuple[RecordPair, ...] = ()
    kept_apart: tuple[RecordPair, ...] = ()

    @property
    def automatic(self) -> list[RecordPair]:
        """The copies that the matching found, and not the user."""
        return [pair for pair in self.copies if pair.reason != BY_USER]

    def tell(self, verb: str) -> None:
        """Give the counts as a notice, unless there is one source with nothing to remark on."""
        if self.counts.removed or self.counts.flagged or len(self.counts.found) > 1:
            inform(self.counts.summary(verb))
        if self.doubtful:
            pairs = _some([f"{pair.first.id} and {pair.second.id}" for pair in self.doubtful], _NAMED)
            warn(
                f"Doubtful pairs, which may be the same work and were kept apart: {len(self.doubtful):,} ({pairs}). "
                "Decide them under “Duplicates” in the app, or with `kpe duplicates`."
            )


def _some(names: list[str], most: int) -> str:
    if len(names) > most:
        return f"{'; '.join(names[:most])}; and {len(names) - most:,} more"
    return "; ".join(names)
