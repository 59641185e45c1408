"""A batch that is kept in memory, so that it can be shown while it grows. Nothing of it is written to disk."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from kpe_core.documents.document import Document
from kpe_core.documents.reading import Problem
from kpe_core.extraction.batch import Outcome, extract_one
from kpe_core.extraction.journal import Journal
from kpe_core.extraction.record import Record
from kpe_core.rankers.ranking import Ranker
from kpe_core.rankers.selection import Selection
from kpe_core.runtime.progress import Progress, counted
from kpe_core.text.english.stems import variant_key

_FEWEST_KEPT = 20  # Phrases a document, so that the list can be lengthened without a second run.


@dataclass(frozen=True, eq=False)
class BatchRun:
    """`outcomes` has an entry for each of the `documents` so far."""

    documents: Sequence[Document]
    method: str
    selection: Selection
    outcomes: list[Outcome] = field(default_factory=list)
    journal: io.BytesIO = field(default_factory=io.BytesIO)

    @classmethod
    def of(
        cls, documents: Sequence[Document], method: str, selection: Selection, earlier: "BatchRun | None"
    ) -> "BatchRun":
        """A run that begins with the journal of the `earlier` one, if that one answers the same question."""
        if earlier and earlier.answers(method, selection):
            return cls(documents, method, earlier.selection, journal=io.BytesIO(earlier.journal.getvalue()))
        return cls(documents, method, replace(selection, top=max(selection.top, _FEWEST_KEPT)))

    def answers(self, method: str, selection: Selection) -> bool:
        """Whether its lists, cut short, are those that `method` and `selection` give."""
        longest = self.selection.top
        return method == self.method and selection.top <= longest and replace(selection, top=longest) == self.selection

    def finish(self, ranker: Ranker, progress: Progress) -> None:
        """Extract from the documents that the journal lacks."""
        extract = partial(map, partial(extract_one, ranker, self.selection))
        for outcome in Journal(self.journal).resume(counted(self.documents, progress, ""), extract):
            self.outcomes.append(outcome)

    def results(self, top: int) -> list[tuple[Document, Record]]:
        """Each finished document with its `top` phrases."""
        return [
            (document, outcome | {"keyphrases": outcome["keyphrases"][:top]})
            for document, outcome in zip(self.documents, self.outcomes.copy(), strict=False)
            if not isinstance(outcome, Problem)
        ]

    @property
    def problems(self) -> list[Problem]:
        """The documents that the method refused."""
        return [outcome for outcome in self.outcomes.copy() if isinstance(outcome, Problem)]


def commonest(records: Iterable[Record], count: int) -> list[tuple[str, int]]:
    """The phrases that most documents list, inflections merged, each with its number of documents."""
    documents: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for record in records:
        own = {" ".join(map(variant_key, phrase["text"].split())): phrase["text"] for phrase in record["keyphrases"]}
        documents.update(own.keys())
        for key, text in own.items():
            spellings.setdefault(key, text)
    return [(spellings[key], number) for key, number in documents.most_common(count)]
