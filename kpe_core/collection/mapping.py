"""The use case of mapping: from records and a request to a map with its notices."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from kpe_core.collection.concepts import ConceptIndex
from kpe_core.collection.consensus import Consensus
from kpe_core.collection.earlier_themes import as_first_read, earlier_count
from kpe_core.collection.encoded import EncodedCollection, Encodings, encode
from kpe_core.collection.first_themes import first_themes
from kpe_core.collection.request import MOST_DOCUMENTS, MapRequest, check_size
from kpe_core.collection.selection import RecordSelection, select_records
from kpe_core.collection.sorting import sorted_into
from kpe_core.collection.sources import CollectionSource
from kpe_core.collection.theme_map import MapBasis, ThemeMap
from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.merging import merged_quietly
from kpe_core.notices import Notice, collecting, tell, warn
from kpe_core.progress import Progress, silent

_MOST_WARNINGS = 5


def map_collection(
    request: MapRequest, source: CollectionSource, *, known: Encodings | None = None, progress: Progress = silent
) -> ThemeMap:
    """The map of a collection. No model runs on a text that is `known`."""
    with collecting() as notices:
        collection = encode_collection(request, source, known=known, progress=progress)
    theme_map = map_encoded(request, collection, notices, progress)
    with collecting():  # The map carries these too.
        for notice in theme_map.edit_notices:
            tell(notice)
    return theme_map


def map_encoded(
    request: MapRequest, collection: EncodedCollection, notices: Sequence[Notice] = (), progress: Progress = silent
) -> ThemeMap:
    """The second half of mapping. `notices` are those of the first."""
    earlier = None
    if earlier_documents := _clustered_before(request, collection.selection):
        encodings = encode(request, earlier_documents, collection.encodings, progress)
        earlier = EncodedCollection.of(RecordSelection.of_all(earlier_documents), encodings, collection.title)
        if request.themes is None and request.edits.theme_sizes:
            request = replace(request, themes=earlier_count(earlier, request.edits))
        if request.edits.clustered_unmerged:
            collection = replace(collection, sampled_as={record.id: record for record in earlier_documents})
    consensus = Consensus(collection)
    with collecting() as later_notices:
        basis = MapBasis(
            collection=collection,
            consensus=consensus,
            first=first_themes(request, collection, consensus, earlier),
            index=ConceptIndex(collection, request.vocabulary),
            crossed=sorted_into(request.cross, collection, strictly=True) if request.cross else None,
        )
    return ThemeMap(basis, request, notices=[*notices, *later_notices])


def encode_collection(
    request: MapRequest,
    source: CollectionSource,
    *,
    known: Encodings | None = None,
    check: Callable[[Sequence[Document]], None] = lambda documents: None,
    progress: Progress = silent,
    on_meaning: Callable[[EncodedCollection], None] | None = None,
) -> EncodedCollection:
    """The first half of mapping, which the disk of a corpus shares. Its own `check` runs before any model.

    `on_meaning` gets the collection as soon as its themes can be found, while it still lists no keyphrase.
    """
    check_size(records := list(islice(source.records, MOST_DOCUMENTS + 1)))
    selection = select_records(request, records, published=source.published)
    request.check(selection.documents)
    check(selection.documents)

    def hand_over(encodings: Encodings) -> None:
        if on_meaning:
            on_meaning(EncodedCollection.of(selection, encodings, source.title))

    encodings = encode(request, selection.documents, known, progress, hand_over)
    progress(0, 0, "Comparing the documents")
    collection = EncodedCollection.of(selection, encodings, source.title)
    _warn_of_documents(collection)
    return collection


def _clustered_before(request: MapRequest, selection: RecordSelection) -> Sequence[Document]:
    """The documents to find the themes on, if those are not the ones to map. A decision about a pair moves no theme."""
    if request.categories:
        return []
    if request.edits.clustered_unmerged:
        return as_first_read(selection.records, request.edits)
    if not request.decisions or request.keep_duplicates:
        return []
    mapped = {id for document in selection.documents for id in selection.ids_of(document.id)}
    works = [work for work in merged_quietly(selection.records).documents if work.id in mapped]
    return works if len({work.full_text for work in works}) >= (request.themes or 1) else []


def _warn_of_documents(collection: EncodedCollection) -> None:
    """Each warning once, with the first document that has it."""
    ids = defaultdict(list)
    for number in collection.places.argsort():
        for warning in (*collection.documents[number].warnings, *collection.listings[number].warnings):
            ids[warning].append(collection.documents[number].id)
    for warning in sorted(ids, key=lambda warning: -len(ids[warning]))[:_MOST_WARNINGS]:
        first, *others = ids[warning]
        warn(f"{first} and {len(others):,} more: {warning}" if others else f"{first}: {warning}")
