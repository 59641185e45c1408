"""Maps in a workspace. A collection's edits serve all its maps, whatever the method, and are deleted with it."""

from collections.abc import Iterator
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
from kpe_core.workspace.store import Workspace

if TYPE_CHECKING:
    from kpe_core.collection.encoded import Encodings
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


def encode_for_map(corpus: CorpusChoice, method: str, progress: Progress) -> dict[str, Any]:
    """What a job keeps of a map. It covers the copies too, so that undoing a merge needs no model."""
    from kpe_core.collection.encoded import encode
    from kpe_core.collection.mapping import encode_collection
    from kpe_core.collection.stored import stored

    request = MapRequest(method=method)
    collection = encode_collection(request, source_of(corpus), progress=progress)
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
