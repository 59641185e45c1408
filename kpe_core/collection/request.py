"""What a map is asked to be. All its defaults and checks are here, for the command, the library and the app."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from kpe_core.collection.categories import Category
from kpe_core.collection.edit_files import SavedEdits
from kpe_core.collection.screening.record import NO_SCREENING, Screening
from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.decisions import NO_DECISIONS, DuplicateDecisions
from kpe_core.errors import KpeError
from kpe_core.progress import Progress, silent
from kpe_core.rankers import methods

if TYPE_CHECKING:
    from kpe_core.terms.vocabulary.vocabulary import Vocabulary

MOST_DOCUMENTS = 20_000
MOST_CHARACTERS = 80_000_000
MOST_THEMES = 200


@dataclass(frozen=True, kw_only=True)
class MapRequest:
    """`method` lists the keyphrases. Without a number of `themes`, the map has that of its `edits`, or finds one.

    `columns` are the columns of the input that a page made for sharing may hold. Duplicates are merged, as the
    user's `decisions` about pairs say, unless the request or its edits say to keep them.

    With `categories`, those are the themes. `cross` is a second list, for a table of evidence and gaps. The labels of
    each term of a `vocabulary`, whose file is called `vocabulary_name`, are one concept. With `recluster`, the themes
    that the edits have kept are found afresh. What the request leaves open is taken from its edits.
    """

    method: str = methods.DEFAULT
    device: str | None = None
    ray: str | None = None
    themes: int | None = None
    edits: SavedEdits = field(default_factory=SavedEdits)
    columns: Sequence[str] = ()
    keep_duplicates: bool = False
    decisions: DuplicateDecisions = NO_DECISIONS
    screening: Screening = NO_SCREENING
    categories: tuple[Category, ...] = ()
    cross: tuple[Category, ...] = ()
    vocabulary: "Vocabulary | None" = None
    vocabulary_name: str = ""
    recluster: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", (self.columns,) if isinstance(self.columns, str) else tuple(self.columns))
        if self.categories and self.themes is not None:
            raise KpeError("The categories are the themes, so their number is given. Leave out `themes=`.")
        if not self.categories and self.themes is None:
            object.__setattr__(self, "themes", self.edits.theme_count)
            object.__setattr__(self, "categories", () if self.themes else self.edits.categories)
        if not self.cross:
            object.__setattr__(self, "cross", self.edits.cross)
        if not self.screening:
            object.__setattr__(self, "screening", self.edits.screening)
        if self.edits.keep_duplicates:
            object.__setattr__(self, "keep_duplicates", True)
        if not self.decisions:
            object.__setattr__(self, "decisions", self.edits.decisions)

    @property
    def clusters_remaining(self) -> bool:
        """Whether themes are found on only the papers that screening has left."""
        return self.screening.only_kept or (self.recluster and bool(self.screening.steps))

    def with_vocabulary(self, path: str | os.PathLike[str] | None, progress: Progress = silent) -> "MapRequest":
        """This request with the vocabulary in a file, if one is named."""
        if path is None:
            return self
        from kpe_core.terms.vocabulary.vocabulary import load_vocabulary

        return replace(self, vocabulary=load_vocabulary(path, progress=progress), vocabulary_name=os.fspath(path))

    def as_edits(self) -> SavedEdits:
        """Its edits, with the settings that are in force."""
        return replace(
            self.edits,
            theme_count=self.themes,
            keep_duplicates=self.keep_duplicates,
            decisions=self.decisions,
            screening=self.screening,
            categories=self.categories,
            cross=self.cross,
        )

    def check(self, documents: Sequence[Document]) -> None:
        """Refuse what cannot be mapped, before any model runs."""
        check_size(documents)
        self.check_count(documents)
        offered = column_names(documents)
        if unknown := [name for name in self.columns if name not in offered]:
            raise KpeError(f"`columns=` names {unknown[0]!r}, which is no column. Choose from: {', '.join(offered)}.")

    def check_count(self, documents: Sequence[Document]) -> None:
        """Refuse a number of themes that the `documents` cannot have."""
        most = min(MOST_THEMES, len({document.full_text for document in documents}))
        if self.themes is not None and self.themes not in range(1, most + 1):
            why = "the limit" if most == MOST_THEMES else "the number of different texts"
            raise KpeError(f"Cannot find {self.themes!r} themes. Ask for a whole number from 1 to {most}, {why}.")


def check_size(documents: Sequence[Document]) -> None:
    """Refuse no documents, and more than a map takes."""
    if not documents:
        raise KpeError("There are no documents to map. Give a table, an export or a folder of them.")
    if len(documents) > MOST_DOCUMENTS:
        raise KpeError(f"There are more than {MOST_DOCUMENTS:,} documents, a map's limit. Map a part of them.")
    if (characters := sum(len(document.full_text) for document in documents)) > MOST_CHARACTERS:
        raise KpeError(
            f"The documents have {characters:,} characters; a map's limit is {MOST_CHARACTERS:,}. "
            "Map a part of them, or only their abstracts."
        )


def column_names(documents: Sequence[Document]) -> list[str]:
    """The columns that can be chosen for sharing."""
    return list(dict.fromkeys(["id", *(name for document in documents for name in document.columns)]))


def shared_columns(document: Document, chosen: Sequence[str]) -> dict[str, str]:
    """The document's cells in the `chosen` columns."""
    return {name: value for name, value in {"id": document.id, **document.columns}.items() if name in chosen}
