"""Maps in a workspace. A collection's edits serve all its maps, whatever the method, and are deleted with it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from kpe_core.collection.edit_files import SavedEdits
from kpe_core.collection.example import example_encodings, example_source
from kpe_core.collection.request import MapRequest
from kpe_core.collection.screening.record import NO_SCREENING
from kpe_core.collection.sources import CollectionSource
from kpe_core.documents.document import Document
from kpe_core.documents.reading import HeaderInDoubt, ReadOptions
from kpe_core.documents.sources import Gathered, report, tell
from kpe_core.errors import KpeError
from kpe_core.progress import Progress
from kpe_core.rankers import methods
from kpe_core.workspace import library, results
from kpe_core.workspace.collections import CorpusChoice
from kpe_core.workspace.duplicates import decisions_of
from kpe_core.workspace.map_lists import MapLists, keep_lists, kept_vocabulary, lists_of
from kpe_core.workspace.screening import keep_screening, screening_of
from kpe_core.workspace.store import Workspace

if TYPE_CHECKING:
    from kpe_core.collection.encoded import EncodedCollection, Encodings
    from kpe_core.collection.theme_map import ThemeMap

EXAMPLE = "example map"
_EDITS = "map edits"


def source_of(corpus: CorpusChoice) -> CollectionSource:
    """The records of `corpus`, with every row in its place."""
    if not corpus.item:
        return CollectionSource(corpus.load(), corpus.name, published=True)

    def records() -> Iterator[Document]:
        reading = _reading(corpus)
        for note in reading.notes:
            tell(note)
        for problem in reading.problems:
            report(problem)
        yield from reading.documents

    return CollectionSource(records(), corpus.name)


def _reading(corpus: CorpusChoice) -> Gathered:
    options = ReadOptions(labelled=False, whole_rows=True, every_row=True, **corpus.options)  # type: ignore[arg-type]
    return library.read(corpus.workspace, str(corpus.item), options)


def encode_for_map(
    corpus: CorpusChoice, method: str, progress: Progress, on_themes: Callable[["ThemeMap"], None] | None = None
) -> dict[str, Any]:
    """What a job keeps of a map. It covers the copies too, so that undoing a merge needs no model.

    `on_themes` gets a map that has its themes, under provisional names, before any keyphrase is extracted.
    """
    from kpe_core.collection.encoded import encode
    from kpe_core.collection.mapping import encode_collection, map_encoded
    from kpe_core.collection.stored import stored

    request = MapRequest(method=method)
    with suppress(KpeError):  # Opening the map says what is wrong with its edits.
        edits = edits_of(corpus)
        themes = SavedEdits(edits.steps, clustered_unmerged=edits.clustered_unmerged, kept_themes=edits.kept_themes)
        request = replace(request, edits=themes, themes=edits.kept_themes.asked if edits.kept_themes else None)

    def show_themes(collection: "EncodedCollection") -> None:
        kept = request.edits.kept_themes
        are_found_otherwise = request.edits.clustered_unmerged or (kept and kept.categories)
        if on_themes and not are_found_otherwise:
            on_themes(map_encoded(request, collection))

    collection = encode_collection(request, source_of(corpus), progress=progress, on_meaning=show_themes)
    copies = [record for document in collection.documents for record in collection.selection.merged[document.id]]
    return stored(encode(request, copies, collection.encodings, progress))


@dataclass(frozen=True)
class StoredMap:
    """A map whose encodings a job has kept as its `result`. The example has none."""

    id: str
    corpus: CorpusChoice
    method: str
    result: results.StoredResult | None = None

    @classmethod
    def of(cls, result: results.StoredResult) -> "StoredMap":
        """The map of a job's result."""
        corpus = CorpusChoice.of(result.workspace, result.arguments["corpus"])
        try:
            corpus.load()
        except HeaderInDoubt as doubt:  # When the map was made, a first row was always the header.
            corpus = replace(corpus, options={**corpus.options, "text_column": doubt.header})
        except KpeError:
            pass  # Opening the map says what is wrong.
        return cls(result.id, corpus, result.arguments["method"], result)

    @classmethod
    def example(cls, workspace: Workspace) -> "StoredMap":
        """The example, whose edits `workspace` keeps."""
        return cls(EXAMPLE, CorpusChoice(workspace=workspace, name=EXAMPLE), methods.DEFAULT)

    @property
    def title(self) -> str:
        """The collection's present name."""
        return self.corpus.name if self.result else example_source().title

    def records(self) -> list[Document]:
        """Those that have a text."""
        return self.corpus.load() if self.result else list(example_source().records)

    def source(self) -> CollectionSource:
        """All its records, to be read once."""
        return source_of(self.corpus) if self.result else example_source()

    def encodings(self) -> "Encodings":
        """What the models said about its records."""
        from kpe_core.collection.stored import restored

        return restored(self.result.value, self.records(), self.title) if self.result else example_encodings()

    def opened(self, request: MapRequest) -> "ThemeMap":
        """The map itself. One of format 1 keeps the themes that it had with its duplicates."""
        from kpe_core.collection.mapping import map_collection

        edits = request.edits
        if self.result and self.result.value["format_version"] == 1 and not (edits.steps or edits.kept_themes):
            request = replace(request, edits=replace(edits, clustered_unmerged=True))
        return map_collection(request, self.source(), known=self.encodings())


def edits_of(corpus: CorpusChoice) -> SavedEdits:
    """The edits that were last kept for `corpus`. If they cannot be read, they stay as they are."""
    for result in results.of_kind(corpus.workspace, _EDITS):
        if result.id == _edits_id(corpus):
            try:
                return SavedEdits.from_json(result.value, "The workspace")
            except KpeError as error:
                raise KpeError(f"This map's edits cannot be read now, and are kept as they are. {error}") from error
    return SavedEdits()


def keep_edits(corpus: CorpusChoice, edits: SavedEdits) -> None:
    """Keep these in place of the earlier ones. The screening is kept apart, since it changes far more often."""
    arguments = {"corpus": corpus.reference}
    results.keep(
        corpus.workspace,
        _edits_id(corpus),
        replace(edits, screening=NO_SCREENING).to_json(),
        kind=_EDITS,
        title=corpus.name,
        arguments=arguments,
        finished=True,
    )


def _edits_id(corpus: CorpusChoice) -> str:
    return f"edits of {corpus.item or corpus.name}"


def request_of(
    corpus: CorpusChoice,
    method: str,
    *,
    themes: int | None = None,
    by_categories: bool = False,
    keep_duplicates: bool = False,
    recluster: bool = False,
) -> MapRequest:
    """These options, with all that is kept for `corpus`. They decide, and not those under which the edits were made."""
    edits, lists = edits_of(corpus), lists_of(corpus)
    return MapRequest(
        method=method,
        themes=themes,
        edits=SavedEdits(edits.steps, clustered_unmerged=edits.clustered_unmerged, kept_themes=edits.kept_themes),
        keep_duplicates=keep_duplicates,
        decisions=decisions_of(corpus),
        screening=screening_of(corpus),
        categories=lists.categories if by_categories else (),
        cross=lists.cross,
        vocabulary=kept_vocabulary(corpus.workspace, lists),
        vocabulary_name=lists.vocabulary_name,
        recluster=recluster,
    )


def carry_over(theme_map: "ThemeMap", earlier: CorpusChoice, updated: CorpusChoice) -> None:
    """Give an `updated` search the themes, edits, lists and screening of the map of an `earlier` one."""
    from kpe_core.collection.sorting import with_lasting_examples

    if _edits_id(updated) == _edits_id(earlier):
        raise KpeError(
            "That is the collection of the earlier map. Upload the updated search, with its old records too."
        )
    if edits_of(updated).steps or screening_of(updated) or lists_of(updated) != MapLists():
        raise KpeError(
            f"{updated.name} has edits or decisions of its own, which would be lost. Map it as a new search."
        )
    lists = lists_of(earlier)
    categories, cross = (with_lasting_examples(each, theme_map.whole) for each in (lists.categories, lists.cross))
    with updated.workspace.transaction():
        keep_edits(updated, replace(theme_map.saved_edits, clustered_unmerged=False))
        keep_lists(updated, replace(lists, categories=categories, cross=cross))
        keep_screening(updated, screening_of(earlier))
