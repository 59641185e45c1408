"""A batch as the Extract page keeps it: it grows while its job runs, and can be taken up again."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from kpe_core.documents.document import Document
from kpe_core.documents.reading import Problem
from kpe_core.extraction.batch import extract_one
from kpe_core.extraction.formats import Record
from kpe_core.rankers.ranking import Ranker
from kpe_core.rankers.selection import Selection
from kpe_core.text.english.stems import variant_key
from kpe_core.ui.upload import Upload

_FEWEST_KEPT = 20  # Phrases a document, so that the list can be lengthened without a second run.


@dataclass(frozen=True, eq=False)
class BatchRun:
    """`outcomes` has an entry for each of the upload's documents so far."""

    upload: Upload
    method: str
    selection: Selection
    outcomes: list[Record | Problem] = field(default_factory=list)

    @classmethod
    def of(cls, upload: Upload, method: str, selection: Selection, earlier: "BatchRun | None") -> "BatchRun":
        """A run that begins with what the `earlier` one has, if that one answers the same question."""
        if earlier and earlier.upload.key == upload.key and earlier.answers(method, selection):
            return replace(earlier, outcomes=earlier.outcomes.copy())
        return cls(upload, method, replace(selection, top=max(selection.top, _FEWEST_KEPT)))

    def answers(self, method: str, selection: Selection) -> bool:
        """Whether its lists, cut short, are those that `method` and `selection` give."""
        longest = self.selection.top
        return method == self.method and selection.top <= longest and replace(selection, top=longest) == self.selection

    def finish(self, ranker: Ranker, report: Callable[[int, int], None]) -> None:
        """Extract from the remaining documents."""
        documents = self.upload.documents
        for document in documents[len(self.outcomes) :]:
            report(len(self.outcomes), len(documents))
            self.outcomes.append(extract_one(ranker, self.selection, document))

    def results(self, top: int) -> list[tuple[Document, Record]]:
        """Each finished document with its `top` phrases."""
        return [
            (document, outcome | {"keyphrases": outcome["keyphrases"][:top]})
            for document, outcome in zip(self.upload.documents, self.outcomes.copy(), strict=False)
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
