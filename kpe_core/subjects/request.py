"""What an assignment of subjects is asked to list. All its defaults and checks are here."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral, Real

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.text.languages import code_of

MOST_ASSIGNED = 25
MOST_SUGGESTED = 3


@dataclass(frozen=True, kw_only=True)
class SubjectRequest:
    """`top` gives that many subjects, unless `min_confidence` cuts the list. With neither, a threshold does.

    `language` overrides the detection, and with `keep_all` nothing is cleaned out of a text.
    """

    top: int | None = None
    min_confidence: float | None = None
    language: str = ""
    keep_all: bool = False

    def __post_init__(self) -> None:
        if self.top is not None and not (isinstance(self.top, Integral) and self.top >= 1):
            raise KpeError(f"Cannot list {self.top!r} subjects. Ask for a whole number, at least 1.")
        least = self.min_confidence
        if least is not None and not (isinstance(least, Real) and 0 <= least <= 1):
            raise KpeError(f"The minimum confidence is {least!r}. Choose it from 0 to 1, such as 0.2.")
        object.__setattr__(self, "language", "" if self.language in ("", "auto") else code_of(self.language))

    @property
    def is_usual(self) -> bool:
        """Whether the length of a list is left to the indexer."""
        return self.top is None and self.min_confidence is None

    def applied_to(self, document: Document) -> Document:
        """`document`, to be read in the language and with the cleaning that are asked for."""
        return replace(
            document, language=self.language or document.language, keep_all=self.keep_all or document.keep_all
        )


def without_index_terms(documents: Iterable[Document]) -> list[Document]:
    """The documents, so that their subjects are their `keyphrases`, as when the user has named that column."""
    return [
        replace(document, reference=document.reference and replace(document.reference, index_terms=()))
        for document in documents
    ]
