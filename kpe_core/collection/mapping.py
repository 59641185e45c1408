"""The use case of mapping: from records and a request to a map with its notices."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from kpe_core.collection.encoded import EncodedCollection, Encodings, encode
from kpe_core.collection.request import MOST_DOCUMENTS, MapRequest
from kpe_core.collection.theme_map import ThemeMap
from kpe_core.documents.document import Document
from kpe_core.documents.reading import ReadOptions
from kpe_core.documents.sources import STANDARD_INPUT, load_corpus
from kpe_core.notices import collecting, tell, warn
from kpe_core.progress import Progress, silent

_MOST_WARNINGS = 5


def map_collection(
    request: MapRequest,
    records: Iterable[Document],
    title: str,
    *,
    known: Encodings | None = None,
    progress: Progress = silent,
) -> ThemeMap:
    """The map of `records`. If they are read lazily, its notices include those of their reading."""
    with collecting() as notices:
        documents = list(islice(records, MOST_DOCUMENTS + 1))
        collection = encode_collection(request, documents, title, known=known, progress=progress)
    theme_map = ThemeMap(collection, request, notices=notices)
    for notice in theme_map.edit_notices:
        tell(notice)
    return theme_map


def encode_collection(
    request: MapRequest,
    documents: Sequence[Document],
    title: str,
    *,
    known: Encodings | None = None,
    progress: Progress = silent,
) -> EncodedCollection:
    """The first half of mapping, which the disk of a corpus shares. No model runs on a text that is `known`."""
    request.check(documents)
    encodings = encode(request, documents, known, progress)
    progress(0, 0, "Comparing the documents")
    collection = EncodedCollection.of(documents, encodings, title)
    _warn_of_documents(collection)
    return collection


def _warn_of_documents(collection: EncodedCollection) -> None:
    """Each warning once, with the first document that has it."""
    ids = defaultdict(list)
    for number in collection.places.argsort():
        for warning in (*collection.documents[number].warnings, *collection.listings[number].warnings):
            ids[warning].append(collection.documents[number].id)
    for warning in sorted(ids, key=lambda warning: -len(ids[warning]))[:_MOST_WARNINGS]:
        first, *others = ids[warning]
        warn(f"{first} and {len(others):,} more: {warning}" if others else f"{first}: {warning}")


def read_records(paths: Sequence[str], options: ReadOptions, ignore: Sequence[Path] = ()) -> Iterator[Document]:
    """The records of files, folders or named corpora, lazily. No more is read than shows that they are too many."""
    limit = min(options.limit or MOST_DOCUMENTS + 1, MOST_DOCUMENTS + 1)
    yield from load_corpus(paths, replace(options, limit=limit, labelled=False, whole_rows=True), ignore=ignore)


def title_of(paths: Sequence[str]) -> str:
    """A title for the collection in these files."""
    names = ["standard input" if path == STANDARD_INPUT else Path(path).resolve().name for path in paths]
    return f"{names[0]}, {names[1]} and {len(names) - 2} more" if len(names) > 2 else ", ".join(names)
