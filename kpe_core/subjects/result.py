"""A document's subjects, each with its confidence and its evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, overload

from kpe_core.notices import Notice

if TYPE_CHECKING:
    from pandas import DataFrame

_LONGEST_PASSAGE = 300


@dataclass(frozen=True)
class SimilarExample:
    """An example that has the subject. Its `title` is its first words if it has none."""

    id: str
    title: str


@dataclass(frozen=True)
class Evidence:
    """Why a subject was assigned. `text` stands in the document, at the character `spans`.

    By `kind`, the text is a label of the term (``words``), a label of a term below it (``narrower``), or the sentence
    nearest to it in meaning (``passage``). The kind is ``examples`` if the text has no label, and `examples` has any.
    """

    kind: Literal["words", "narrower", "passage", "examples"]
    text: str
    spans: tuple[tuple[int, int], ...]
    examples: tuple[SimilarExample, ...] = ()

    def __str__(self) -> str:
        if self.kind == "examples":
            return "Similar examples: " + "; ".join(f"“{example.title}”" for example in self.examples)
        opening = {"words": "In the text", "narrower": "A narrower term in the text", "passage": "Nearest passage"}
        text = " ".join(self.text.split())
        shown = text if len(text) <= _LONGEST_PASSAGE else f"{text[:_LONGEST_PASSAGE]}…"
        return f"{opening[self.kind]}: “{shown}”"


@dataclass(frozen=True)
class Subject:
    """A preferred `term`, the calibrated chance that an indexer would assign it, and its concept's `id` if any."""

    term: str
    confidence: float
    evidence: Evidence
    id: str | None = None


@dataclass(frozen=True)
class Assignment(Sequence[Subject]):
    """A document's subjects, best first. They are only `suggested` if there was no vocabulary and no example."""

    subjects: tuple[Subject, ...]
    suggested: bool = False
    notices: tuple[Notice, ...] = field(default=(), compare=False)

    @overload
    def __getitem__(self, index: int) -> Subject: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Subject]: ...
    def __getitem__(self, index: int | slice) -> Subject | Sequence[Subject]:
        return self.subjects[index]

    def __iter__(self) -> Iterator[Subject]:
        return iter(self.subjects)

    def __len__(self) -> int:
        return len(self.subjects)

    @property
    def warnings(self) -> tuple[str, ...]:
        """The messages of those `notices` that may change how the result should be read."""
        return tuple(notice.message for notice in self.notices if notice.level == "warning")

    def to_frame(self) -> "DataFrame":
        """A row a subject: `rank`, `term`, `confidence`, `evidence` and `id`."""
        from pandas import DataFrame

        rows = [(rank, s.term, s.confidence, str(s.evidence), s.id) for rank, s in enumerate(self, 1)]
        return DataFrame(rows, columns=["rank", "term", "confidence", "evidence", "id"])
