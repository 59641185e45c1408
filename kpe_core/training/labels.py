"""How many of a corpus's labels a model could learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import Gold


@dataclass(frozen=True)
class LabelCount:
    """Of `labels` in `documents`, `present` occur in their text; `usable` are the documents that have such a label."""

    documents: int
    labels: int
    present: int
    usable: tuple[Document, ...]

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "LabelCount":
        """Count distinct labels, matched as the ``present`` protocol matches them."""
        present = [len(Gold.of(document, "present").keys) for document in documents]
        labels = sum(len(Gold.of(document, "standard").keys) for document in documents)
        usable = tuple(document for document, count in zip(documents, present, strict=True) if count)
        return cls(len(documents), labels, sum(present), usable)

    def require(self, fewest: int, what: str) -> tuple[Document, ...]:
        """The usable documents, if there are enough of them. `what` names the corpus in the message."""
        if not self.labels:
            raise KpeError(f"{what} has no labels. Give each document its keyphrases, in a column of that name.")
        if not self.present:
            raise KpeError(
                f"None of the {self.labels:,} labels of {what} occurs in its document's text. The model learns to pick "
                "phrases out of a text, so label with phrases that it contains rather than with categories."
            )
        if len(self.usable) < fewest:
            raise KpeError(
                f"Too few labels: only {len(self.usable)} of the {self.documents:,} documents of {what} have a label "
                f"that occurs in their text. Label at least {fewest}."
            )
        return self.usable
