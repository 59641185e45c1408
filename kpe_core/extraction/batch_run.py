"""A batch that is kept in memory, so that it can be shown while it grows, and goes on from where it stopped."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from typing import Any, cast

from kpe_core.documents.document import Document
from kpe_core.documents.reading import Problem
from kpe_core.extraction.batch import extract_documents
from kpe_core.extraction.record import ExtractionRecord, record_of
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.progress import Progress
from kpe_core.rankers.selection import Selection
from kpe_core.text.detection import with_languages
from kpe_core.text.languages import language

_FEWEST_KEPT = 20


@dataclass(frozen=True, eq=False)
class BatchRun:
    """`outcomes` has an entry for each of the `documents` so far."""

    documents: Sequence[Document]
    method: str
    selection: Selection
    outcomes: list[ExtractionRecord | Problem] = field(default_factory=list)

    @classmethod
    def restored(
        cls, documents: Sequence[Document], method: str, selection: Selection, stored: Iterable[dict[str, Any]]
    ) -> "BatchRun":
        """The run that gave this `stored`."""
        outcomes = [cast(ExtractionRecord, one) if "keyphrases" in one else Problem(**one) for one in stored]
        return cls(documents, method, selection, outcomes)

    @property
    def stored(self) -> list[Any]:
        """The outcomes as JSON."""
        return [asdict(outcome) if isinstance(outcome, Problem) else outcome for outcome in self.outcomes.copy()]

    def finish(self, progress: Progress) -> None:
        """Extract from the documents that have no outcome yet."""
        request = ExtractionRequest(method=self.method, selection=self.selection)
        remaining = islice(with_languages(self.documents), len(self.outcomes), None)
        progress(len(self.outcomes), len(self.documents), "")
        for outcome in extract_documents(request, remaining):
            self.outcomes.append(outcome if isinstance(outcome, Problem) else record_of(*outcome))
            progress(len(self.outcomes), len(self.documents), "")

    def results(self, top: int) -> list[tuple[Document, ExtractionRecord]]:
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


def with_room(selection: Selection) -> Selection:
    """`selection` with enough phrases that the list can be lengthened without a second run."""
    return replace(selection, top=max(selection.top, _FEWEST_KEPT))


def answers(made: Selection, asked: Selection) -> bool:
    """Whether the lists that were `made`, cut short, are those that are `asked` for."""
    return asked.top <= made.top and replace(asked, top=made.top) == made


def commonest(records: Iterable[ExtractionRecord], count: int) -> list[tuple[str, int]]:
    """The phrases that most documents list, inflections merged, each with its number of documents."""
    documents: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for record in records:
        lemma = language(record.get("language") or "en").lemma
        own = {" ".join(map(lemma, phrase["text"].split())): phrase["text"] for phrase in record["keyphrases"]}
        documents.update(own.keys())
        for key, text in own.items():
            spellings.setdefault(key, text)
    return [(spellings[key], number) for key, number in documents.most_common(count)]
