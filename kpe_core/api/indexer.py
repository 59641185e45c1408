"""The public way from a text to its subjects."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from kpe_core.documents.destination import Destination
from kpe_core.documents.document import Document, is_missing
from kpe_core.documents.reading import Item, Problem
from kpe_core.documents.sources import load_corpus
from kpe_core.errors import KpeError
from kpe_core.extraction.extractor import as_document
from kpe_core.notices import Notice, collecting
from kpe_core.progress import progress_bar, silent
from kpe_core.subjects.assignment import assign_subjects, assign_to_all, prepare_assigner
from kpe_core.subjects.request import SubjectRequest
from kpe_core.subjects.result import Assignment
from kpe_core.subjects.suggester import Suggester

if TYPE_CHECKING:
    from pandas import DataFrame

    from kpe_core.subjects.model import IndexerReport

FilePath = str | os.PathLike[str]


class Indexer:
    """Assigns the terms that a text is about, whether or not it uses them. Threads may share it.

    `vocabulary` is a file: a list of terms, a table or SKOS. `examples` are indexed documents: a file, a folder, a
    DataFrame, the documents of `read`, or pairs of a text and its subjects. Without a vocabulary, their subjects are
    the terms. With neither, common keywords are suggested. `notices` has what there was to say while it learned.
    """

    def __init__(
        self,
        vocabulary: FilePath | None = None,
        examples: "FilePath | DataFrame | Iterable[Document | tuple[str, Iterable[str]]] | None" = None,
    ) -> None:
        if not isinstance(vocabulary, str | os.PathLike | None):
            raise KpeError("The vocabulary must be a file's path. Write the terms to a file, a term a line.")
        self._inputs = [source for source in (vocabulary, examples) if isinstance(source, str | os.PathLike)]
        with collecting() as notices, progress_bar() as progress:
            documents = None if examples is None else _examples(examples)
            self._assigner = prepare_assigner(vocabulary, documents, progress=progress)
        self.notices = tuple(notices)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """An indexer that `save`, ``kpe subjects --save`` or the app wrote."""
        indexer = cls()
        indexer._assigner = prepare_assigner(saved=path)
        return indexer

    def save(self, path: FilePath) -> None:
        """Write the vocabulary and all that was learned to one file."""
        if isinstance(self._assigner, Suggester):
            raise KpeError("There is nothing to save. Give the indexer a vocabulary or examples.")
        from kpe_core.subjects.saved import indexer_bytes

        Destination(Path(path), self._inputs).write(indexer_bytes(self._assigner))

    @property
    def report(self) -> "IndexerReport | None":
        """With examples: the `expected_f1` by cross-validation, the `threshold` of the usual list, and more."""
        learned = None if isinstance(self._assigner, Suggester) else self._assigner.learned
        return learned.report if learned else None

    def assign(
        self,
        text: str | Document,
        top: int | None = None,
        *,
        title: str | None = "",
        min_confidence: float | None = None,
        language: str | None = None,
    ) -> Assignment:
        """The subjects of `text`, best first: `top` of them unless `min_confidence` cuts, or else the likely ones."""
        if not isinstance(text, str | Document):
            raise KpeError(f"The text must be one str, not {type(text).__name__}. For several, call assign_many.")
        if not isinstance(title, str) and not is_missing(title):
            raise KpeError(f"The title must be a str, not {type(title).__name__}. Convert it, or leave it out.")
        if isinstance(text, str):
            text = Document(text=text, title=title if isinstance(title, str) else "")
        request = SubjectRequest(top=top, min_confidence=min_confidence, language=language or "")
        return assign_subjects(self._assigner, request, text)

    def assign_many(
        self,
        texts: Iterable[str | Document | None],
        top: int | None = None,
        *,
        min_confidence: float | None = None,
        language: str | None = None,
        progress: bool | None = None,
    ) -> Iterator[Assignment]:
        """What `assign` gives for each of `texts`: lazily, in order, on all cores. An empty cell gets a warning."""
        if isinstance(texts, str | bytes | Mapping) or hasattr(texts, "columns") or not isinstance(texts, Iterable):
            raise KpeError(f"assign_many takes texts, such as a list or one column, and not a {type(texts).__name__}.")
        request = SubjectRequest(top=top, min_confidence=min_confidence, language=language or "")
        total = len(texts) if isinstance(texts, Sized) else 0
        items: Iterator[Item] = (as_document(text, number) for number, text in enumerate(texts, 1))

        def assignments() -> Iterator[Assignment]:
            with nullcontext(silent) if progress is False else progress_bar(always=bool(progress)) as show:
                for done, outcome in enumerate(assign_to_all(self._assigner, request, items), 1):
                    show(done, total, "")
                    if isinstance(outcome, Problem):
                        yield Assignment((), self._assigner.suggests, (Notice(outcome.message),))
                    else:
                        yield outcome[1]

        return assignments()


def _examples(examples: object) -> list[Document]:
    if isinstance(examples, str | os.PathLike) or hasattr(examples, "columns"):
        return load_corpus(cast(Any, examples))
    if not isinstance(examples, Iterable):
        raise KpeError(f"The examples are a {type(examples).__name__}. Give a file, a DataFrame or documents.")
    documents = []
    for number, example in enumerate(examples, 1):
        match example:
            case Document():
                documents.append(example)
            case (str() as text, str() as subject):
                documents.append(Document(id=str(number), text=text, keyphrases=(subject,)))
            case (str() as text, Iterable() as subjects):
                documents.append(Document(id=str(number), text=text, keyphrases=tuple(map(str, subjects))))
            case _:
                raise KpeError(f"Example {number} is neither a document of read() nor a text with its subjects.")
    return documents
