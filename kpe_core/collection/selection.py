"""Which of the input's records a map counts: each work once, and no notice about another paper."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from kpe_core.collection.request import MapRequest
from kpe_core.collection.screening.papers import Papers
from kpe_core.collection.screening.record import Screening
from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.merging import merged_quietly
from kpe_core.documents.duplicates.report import PrismaCounts
from kpe_core.errors import KpeError
from kpe_core.notices import warn

_REASONS = {"retraction": "retraction notice", "erratum": "erratum", "retracted": "retracted paper"}
_NAMED = 3
DROPPED, NOT_SCREENED = "dropped in screening", "not screened"


@dataclass(frozen=True)
class RecordSelection:
    """The `records` as they were read, and the `documents` to map.

    `merged` has the records of each work, by its id. `left_out` has the reason for each work that is not mapped.
    After screening, `unscreened` is the selection as it was before.
    """

    records: Sequence[Document]
    documents: Sequence[Document]
    merged: Mapping[str, Sequence[Document]]
    left_out: Mapping[str, str]
    counts: PrismaCounts | None = None
    unscreened: "RecordSelection | None" = None

    @classmethod
    def of_all(cls, records: Sequence[Document]) -> "RecordSelection":
        """Every record as a document."""
        return cls(records, records, {record.id: [record] for record in records}, {})

    def ids_of(self, id: str) -> list[str]:
        """The ids of a work's records, its own first."""
        return [record.id for record in self.merged[id]]

    @property
    def candidates(self) -> Sequence[Document]:
        """The works that can be screened, whatever has been decided about them."""
        return (self.unscreened or self).documents

    @cached_property
    def papers(self) -> Papers:
        """The `candidates`, as screening knows them. All screenings of one selection share this."""
        return self.unscreened.papers if self.unscreened else Papers(self.documents, self.merged)

    def screened(self, screening: Screening) -> "RecordSelection":
        """The selection without the papers that `screening` takes out, in place of any earlier screening."""
        unscreened = self.unscreened or self
        if not screening.steps and not screening.only_kept:
            return unscreened
        state = self.papers.state(screening)
        taken_out = dict.fromkeys(state.dropped, DROPPED)
        if screening.only_kept:
            taken_out |= {id: NOT_SCREENED for id in self.papers.documents if id not in state.decisions}
        documents = [work for work in unscreened.documents if work.id not in taken_out]
        if not documents:
            raise KpeError("Screening has left no paper to map. Keep or restore at least one.")
        left_out = {**unscreened.left_out, **taken_out}
        return replace(unscreened, documents=documents, left_out=left_out, unscreened=unscreened)


def select_records(request: MapRequest, records: Sequence[Document], *, published: bool = False) -> RecordSelection:
    """Merge duplicates, unless the corpus is a `published` benchmark. The counts are told as notices."""
    selection = RecordSelection.of_all(records)
    if not published:
        works = merged_quietly(records, request.decisions)
        counts = works.report.counts
        if request.keep_duplicates:
            if counts.removed:
                warn(f"Duplicates that are kept, and count as documents of their own: {counts.removed:,}.")
            selection = replace(selection, counts=replace(counts, removed=0))
        else:
            works.report.tell("removed")
            selection = RecordSelection(records, works.documents, works.records, {}, counts)
    left_out = {work.id: reason for work in selection.documents if (reason := _reason_to_leave_out(work))}
    _warn_of(left_out.items())
    documents = [work for work in selection.documents if work.id not in left_out]
    return replace(selection, documents=documents, left_out=left_out)


def _reason_to_leave_out(work: Document) -> str:
    """Notices are alike whatever their subject, so they would form a theme. A retracted paper is no evidence."""
    if work.reference and work.reference.status:
        return _REASONS[work.reference.status]
    return "" if work.full_text.strip() else "no text"


def _warn_of(left_out: Iterable[tuple[str, str]]) -> None:
    ids_by_reason = defaultdict(list)
    for id, reason in left_out:
        ids_by_reason[reason].append(id)
    for reason, ids in ids_by_reason.items():
        named = ", ".join([*ids[:_NAMED], "…"] if len(ids) > _NAMED else ids)
        warn(f"Left out ({reason}): {len(ids):,} ({named}).")
