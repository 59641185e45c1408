"""The public way to map a collection."""

import html
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kpe_core.documents.document import Document
from kpe_core.documents.reading import ReadOptions
from kpe_core.errors import KpeError
from kpe_core.plotting.map_file import FORMAT_OF_EXTENSION, map_file
from kpe_core.rankers.methods import DEFAULT
from kpe_core.storage.files import write_atomically

if TYPE_CHECKING:
    import pandas as pd

    from kpe_core.collection.theme_map import ThemeMap


class CollectionMap:
    """A collection's themes, documents and phrases, as in the JSON of ``kpe map``. An edit returns a new map."""

    def __init__(self, found: "ThemeMap") -> None:
        from kpe_core.collection import records

        self._found, self._records = found, records
        self.themes: list[dict[str, Any]] = records.theme_records(found)
        self.documents: list[dict[str, Any]] = records.document_records(found)
        self.warnings: list[str] = found.warnings

    def __repr__(self) -> str:
        return self._records.summary(self._found)

    def _repr_html_(self) -> str:
        page = html.escape(map_file(self._found, "html").decode())
        return f'<iframe title="Map" srcdoc="{page}" style="width: 100%; height: 760px; border: 0"></iframe>'

    @property
    def phrases(self) -> list[dict[str, Any]]:
        """Every keyphrase, the commonest first."""
        return self._records.phrase_records(self._found)

    @property
    def groups(self) -> list[dict[str, Any]]:
        """What sets each group of each column apart."""
        return self._records.group_records(self._found)

    def table(self) -> "pd.DataFrame":
        """A row a document, in the order of the input: its own columns, its keyphrases and its theme."""
        import pandas as pd

        header, *rows = self._records.table_rows(self._found)
        return pd.DataFrame(rows, columns=header)

    def save(self, path: str | os.PathLike[str], *, view: str = "themes") -> None:
        """Write the format that the name's extension stands for. A picture or a page can show the ``vocabulary``."""
        if not (format := FORMAT_OF_EXTENSION.get(Path(path).suffix[1:].lower())):
            raise KpeError(f"A map cannot be saved as {path}. End the name in .{', .'.join(FORMAT_OF_EXTENSION)}.")
        write_atomically(Path(path), map_file(self._found, format, view))

    def rename(self, theme: str | int, name: str) -> "CollectionMap":
        """Give the theme with this id a name."""
        return CollectionMap(self._found.edited("rename", [str(theme)], name=name))

    def merge(self, theme: str | int, other: str | int) -> "CollectionMap":
        """Let `other` join `theme`. Themes are numbered by size, so ids can change."""
        return CollectionMap(self._found.edited("merge", [str(theme), str(other)]))

    def split(self, theme: str | int) -> "CollectionMap":
        """Make two themes of one."""
        return CollectionMap(self._found.edited("split", [str(theme)]))

    def merge_phrases(self, phrase: str, other: str) -> "CollectionMap":
        """Make `other` a variant of `phrase`."""
        return CollectionMap(self._found.edited("merge phrases", phrases=[phrase, other]))

    def drop_phrase(self, phrase: str) -> "CollectionMap":
        """Leave a phrase and its variants out."""
        return CollectionMap(self._found.edited("drop phrase", phrases=[phrase]))


def collection_map(
    source: str | os.PathLike[str] | Iterable[str | Document],
    *,
    themes: int | None = None,
    edits: str | os.PathLike[str] | None = None,
    method: str | os.PathLike[str] = DEFAULT,
    device: str | None = None,
) -> CollectionMap:
    """The map of a path or a named corpus, of the documents that `read` gives, or of texts, which are numbered from 1.

    `edits` is the Map page's file of them, or a map that was saved as JSON.
    """
    from kpe_core.collection.edits import read_edits
    from kpe_core.collection.encoded import check_size, documents_of, read_collection, surveyed
    from kpe_core.collection.theme_map import ThemeMap

    earlier = () if edits is None else read_edits(Path(edits))
    if isinstance(source, str | os.PathLike):
        documents, title = read_collection([os.fspath(source)], ReadOptions(labelled=False, whole_rows=True))
    else:
        documents, title = documents_of(source), "Collection"
    check_size(documents, themes)
    survey = surveyed(documents, title=title, method=os.fspath(method), device=device)
    return CollectionMap(ThemeMap(survey, themes, earlier))
