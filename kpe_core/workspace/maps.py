"""Maps in a workspace. A collection's edits serve all its maps, whatever the method, and are deleted with it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kpe_core.collection.edit_files import SavedEdits
from kpe_core.collection.request import MapRequest
from kpe_core.documents.document import Document
from kpe_core.documents.sources import report, tell
from kpe_core.errors import KpeError
from kpe_core.workspace import results
from kpe_core.workspace.collections import CorpusChoice

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap

_EDITS = "map edits"


def records_of(corpus: CorpusChoice) -> Iterator[Document]:
    """The records of `corpus`, lazily, after the notices that their reading gave."""
    if corpus.uploaded:
        for note in corpus.reading().notes:
            tell(note)
        for problem in corpus.reading().problems:
            report(problem)
    yield from corpus.load()


def open_map(result: results.StoredResult, request: MapRequest) -> "ThemeMap":
    """The map whose encodings a job has kept."""
    from kpe_core.collection.mapping import map_collection
    from kpe_core.collection.stored import restored

    corpus = CorpusChoice.of(result.workspace, result.arguments["corpus"])
    known = restored(result.value, corpus.load(), corpus.name)
    return map_collection(request, records_of(corpus), corpus.name, known=known)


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
    """Keep these in place of the earlier ones."""
    about = {"kind": _EDITS, "title": corpus.name, "arguments": {"corpus": corpus.reference}, "finished": True}
    results.keep(corpus.workspace, _edits_id(corpus), edits.to_json(), **about)


def _edits_id(corpus: CorpusChoice) -> str:
    return f"edits of {corpus.item or corpus.name}"
