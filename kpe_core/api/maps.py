"""The public way to map a collection."""

import html
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kpe_core.collection import records
from kpe_core.collection.categories import categories_of
from kpe_core.collection.edit_files import SavedEdits, read_edits
from kpe_core.collection.mapping import map_collection
from kpe_core.collection.request import MapRequest
from kpe_core.collection.review.command import python_call
from kpe_core.collection.screening.query import SearchQuery
from kpe_core.collection.screening.report import progress_record, terms_record
from kpe_core.collection.screening.screener import PaperIds, Screener, screened_map
from kpe_core.collection.screening.search_terms import proposed_terms
from kpe_core.collection.sources import CollectionSource, source_of, whole_records
from kpe_core.collection.theme_map import ThemeMap
from kpe_core.documents.checks import Checks
from kpe_core.documents.destination import Destination, format_of
from kpe_core.documents.document import Document, is_missing
from kpe_core.documents.reading import ReadOptions
from kpe_core.documents.sources import is_frame
from kpe_core.errors import KpeError
from kpe_core.extraction.workbook import InputCell
from kpe_core.plotting.map_file import FORMAT_OF_EXTENSION, map_file
from kpe_core.plotting.review import review_destinations, review_files, write_review
from kpe_core.rankers.methods import DEFAULT

if TYPE_CHECKING:
    import pandas as pd

Categories = str | os.PathLike[str] | Iterable[str | Mapping[str, Any]] | Mapping[str, Any]


class CollectionMap:
    """A collection's themes, documents and phrases, as in the JSON of ``kpe map``. An edit returns a new map."""

    def __init__(self, theme_map: ThemeMap, inputs: Sequence[Path] = ()) -> None:
        self._map, self._inputs = theme_map, inputs
        self.themes: list[dict[str, Any]] = records.theme_records(theme_map)
        self.documents: list[dict[str, Any]] = records.document_records(theme_map)
        self.counts = records.counts_of(theme_map)
        self.left_out = records.left_out_records(theme_map)
        self.notices = theme_map.notices
        self.warnings = records.warnings_of(theme_map)

    def __repr__(self) -> str:
        return records.summary(self._map)

    def _repr_html_(self) -> str:
        page = html.escape(map_file(self._map, "html").decode())
        return f'<iframe title="Map" srcdoc="{page}" style="width: 100%; height: 760px; border: 0"></iframe>'

    @property
    def phrases(self) -> list[dict[str, Any]]:
        """Every keyphrase, the most often listed first. Its ``documents`` counts all that mention it."""
        return records.phrase_records(self._map)

    @property
    def proposed_merges(self) -> list[dict[str, Any]]:
        """Pairs of phrases that may be synonyms. `merge_phrases` takes each one's ``phrase`` and ``other``."""
        return records.merge_records(self._map)

    def evidence(self) -> "pd.DataFrame":
        """The number of documents for each theme and each category of the second list. A 0 is a gap."""
        import pandas as pd

        if not (table := self._map.evidence):
            raise KpeError("There is no table of gaps without a second list. Give one with `cross=`.")
        return pd.DataFrame(table.counts, index=list(table.rows), columns=list(table.columns))

    @property
    def groups(self) -> list[dict[str, Any]]:
        """What sets each group of each column apart."""
        return records.group_records(self._map)

    def table(self) -> "pd.DataFrame":
        """A row for every row of the input, in its order: its own columns, its keyphrases and its theme."""
        import pandas as pd

        header, *rows = records.table_rows(self._map)
        has_types = any(record.origin and record.origin.has_types for record in self._map.collection.selection.records)
        return pd.DataFrame(
            [[_value_of(cell, has_types) for cell in row] for row in rows], columns=list(map(str, header))
        )

    def save(self, path: str | os.PathLike[str], *, view: str = "themes") -> None:
        """Write the format that the name's extension stands for. A picture or a page can show the ``vocabulary``."""
        format = format_of(Path(path), None, FORMAT_OF_EXTENSION, "table")
        Destination(Path(path), self._inputs).write(map_file(self._map, format, view))

    def relevance(self, question: str = "", keep: PaperIds = (), drop: PaperIds = ()) -> dict[str, float]:
        """Each document's score by its id; higher is more relevant. `question` may be an abstract.

        `keep` and `drop` are ids or DOIs. They guide the ranking, with the map's own decisions, but change nothing.
        """
        screening = self._map.request.screening
        screening = screening if question == "" else replace(screening, question=question)
        scores = Screener.of(self._map).relevance(screening, keep, drop)
        return {document["id"]: scores[document["id"]] for document in self.documents}

    def screen(
        self,
        *,
        keep: PaperIds = (),
        drop: PaperIds = (),
        restore: PaperIds = (),
        drop_themes: PaperIds = (),
        question: str | None = None,
        query: str | None = None,
        only_kept: bool | None = None,
    ) -> "CollectionMap":
        """The map after these decisions. Dropped papers leave it, and with `only_kept` the undecided ones too."""
        screened = screened_map(
            self._map,
            keep=keep,
            drop=drop,
            restore=restore,
            drop_themes=drop_themes,
            question=question,
            query=query,
            only_kept=only_kept,
        )
        return CollectionMap(screened, self._inputs)

    @property
    def screening(self) -> dict[str, Any]:
        """How many papers are kept, dropped and undecided, and whether the stopping rule is met."""
        return progress_record(self._map)

    def search(self, query: str) -> list[str]:
        """The ids of the documents that match. It takes OR, NOT, brackets, quotes and a trailing ``*``."""
        selection = self._map.collection.selection
        return [id for id in selection.papers.search(SearchQuery(query)) if id not in selection.left_out]

    def search_terms(self, query: str = "") -> dict[str, Any]:
        """Terms of the kept papers that `query` lacks, as a Boolean ``block``, and how many kept papers each adds."""
        screening = self._map.request.screening
        return terms_record(proposed_terms(Screener.of(self._map), replace(screening, query=query or screening.query)))

    def export(self, folder: str | os.PathLike[str], *, title: str = "") -> None:
        """Write the figures, the workbook, the PRISMA counts, the kept records and the methods for a paper."""
        destinations = review_destinations(Path(folder), self._inputs)
        write_review(review_files(self._map, title, python_call(self._map, Path(folder), title)), destinations)

    def rename(self, theme: str | int, name: str) -> "CollectionMap":
        """Give the theme with this id a name."""
        return CollectionMap(self._map.edited("rename", [str(theme)], name=name), self._inputs)

    def merge(self, theme: str | int, other: str | int) -> "CollectionMap":
        """Let `other` join `theme`. Themes are numbered by size, so ids can change."""
        return CollectionMap(self._map.edited("merge", [str(theme), str(other)]), self._inputs)

    def split(self, theme: str | int) -> "CollectionMap":
        """Make two themes of one."""
        return CollectionMap(self._map.edited("split", [str(theme)]), self._inputs)

    def move(self, documents: PaperIds, theme: str | int) -> "CollectionMap":
        """Put one document or several, by their ids, into a theme."""
        ids = [documents] if isinstance(documents, str | int) else documents
        return CollectionMap(self._map.edited("move", [str(theme)], documents=list(map(str, ids))), self._inputs)

    def set_parent(self, phrase: str, parent: str | None) -> "CollectionMap":
        """Hang a phrase from a broader one in the vocabulary, or with None from its theme."""
        if parent is None:
            return CollectionMap(self._map.edited("clear parent", phrases=[phrase]), self._inputs)
        return CollectionMap(self._map.edited("set parent", phrases=[phrase, parent]), self._inputs)

    def merge_phrases(self, phrase: str, other: str) -> "CollectionMap":
        """Make `other` a variant of `phrase`."""
        return CollectionMap(self._map.edited("merge phrases", phrases=[phrase, other]), self._inputs)

    def drop_phrase(self, phrase: str) -> "CollectionMap":
        """Leave a phrase and its variants out."""
        return CollectionMap(self._map.edited("drop phrase", phrases=[phrase]), self._inputs)


def collection_map(
    source: "str | os.PathLike[str] | pd.DataFrame | Iterable[str | Document]",
    *,
    themes: int | None = None,
    edits: str | os.PathLike[str] | CollectionMap | None = None,
    method: str | os.PathLike[str] = DEFAULT,
    device: str | None = None,
    columns: Sequence[str] = (),
    keep_duplicates: bool = False,
    categories: Categories | None = None,
    cross: Categories | None = None,
    vocabulary: str | os.PathLike[str] | None = None,
    recluster: bool = False,
    ray: str | None = None,
) -> CollectionMap:
    """The map of a path, a named corpus, a DataFrame, the documents of `read`, or texts, which are numbered from 1.

    `edits` is an earlier map, its JSON or the Map page's file. Its themes stay, unless they are to be found afresh with
    `recluster`, and new documents are placed in them. `categories` and `cross` are each a file, a list of names, or a
    dict from names to descriptions. An HTML file and a notebook hold each document's title, text, year and DOI, and of
    its other columns only those that `columns` names.
    """
    if isinstance(edits, CollectionMap):
        saved = edits._map.saved_edits
    else:
        saved = SavedEdits() if edits is None else read_edits(Path(edits))
    request = MapRequest(
        method=os.fspath(method),
        device=device,
        themes=themes,
        edits=saved,
        columns=columns,
        keep_duplicates=keep_duplicates,
        categories=() if categories is None else categories_of(categories),
        cross=() if cross is None else categories_of(cross),
        recluster=recluster,
        ray=ray,
    ).with_vocabulary(vocabulary)
    if isinstance(source, str | os.PathLike):
        paths = [os.fspath(source)]
        theme_map = map_collection(request, source_of(paths, ReadOptions()))
    elif is_frame(source):
        paths = []
        theme_map = map_collection(request, CollectionSource(whole_records(source, ReadOptions()), "Collection"))
    else:
        theme_map = map_collection(request, CollectionSource(_documents_of(source), "Collection"))
        references = (document.reference for document in theme_map.collection.selection.records)
        paths = list({reference.source_file for reference in references if reference and reference.source_file})
    paths += [os.fspath(path) for path in (categories, cross, vocabulary) if isinstance(path, str | os.PathLike)]
    return CollectionMap(theme_map, [Path(path).absolute() for path in paths])


def _value_of(cell: object, has_types: bool) -> object:
    """A cell of a workbook or a DataFrame keeps its type, and one of a text file stays text."""
    if isinstance(cell, InputCell):
        return cell.typed.value if cell.typed and has_types else str(cell)
    return cell


def _documents_of(given: Iterable[object]) -> Iterator[Document]:
    """Texts and documents as documents with distinct ids. An empty cell of pandas is an empty text."""
    if isinstance(given, Mapping) or not isinstance(given, Iterable):
        raise KpeError(f"Cannot map a {type(given).__name__}. Give texts, a DataFrame or a file's path.")
    with closing(Checks()) as checks:
        for number, item in enumerate(given, 1):
            if not isinstance(item, str | Document) and not is_missing(item):
                raise KpeError(f"Item {number} is a {type(item).__name__}. Give texts, or the documents of read().")
            document = item if isinstance(item, Document) else Document(text=item if isinstance(item, str) else "")
            yield checks.passed(replace(document, id=document.id or str(number)))
