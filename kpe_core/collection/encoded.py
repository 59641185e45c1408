"""All that models say about a collection. It is the slow part of a map, and no edit changes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from kpe_core.arrays import Floats, Indices
from kpe_core.collection.clusters import nearest_others
from kpe_core.collection.listing import Listing, listings
from kpe_core.collection.meaning import encoded, encoder_for, with_words
from kpe_core.collection.phrases import phrase_keys
from kpe_core.collection.request import MapRequest
from kpe_core.collection.selection import RecordSelection
from kpe_core.corpus.runner import text_key
from kpe_core.documents.document import Document
from kpe_core.progress import Progress, silent
from kpe_core.rankers import methods
from kpe_core.text.detection import language_of, with_languages

NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Encodings:
    """Each text's listing and encoder's vector, by its `text_key`. `model` names what listed the phrases.

    With the phrases' `broader` terms at hand too, a map needs no model at all.
    """

    model: str = ""
    by_text: Mapping[str, tuple[Listing, Floats]] = field(default_factory=dict)
    broader: Mapping[str, tuple[str, float]] | None = None


def short_digest(record: Document) -> str:
    """What an edit keeps of a record."""
    return text_key(record)[:8]


def encode(
    request: MapRequest, documents: Sequence[Document], known: Encodings | None = None, progress: Progress = silent
) -> Encodings:
    """Extract and encode the texts that are not `known`. Those that were mapped before come from the cache."""
    known = known or Encodings()
    if not (missing := [document for document in documents if text_key(document) not in known.by_text]):
        return known
    missing = list(with_languages(missing))
    listed = list(listings(missing, request.method, device=request.device, progress=progress))
    languages = [listing.language for listing, _ in known.by_text.values()]
    encoder = encoder_for(languages or [language_of(document).code for document in missing])
    vectors = encoded(missing, encoder, device=request.device, progress=progress)
    added = dict(zip(map(text_key, missing), zip(listed, vectors, strict=True), strict=True))
    return Encodings(known.model or methods.label_for(request.method, missing), {**known.by_text, **added})


@dataclass(frozen=True, eq=False, kw_only=True)
class EncodedCollection:
    """`documents` in the order of their `keys`, so that no result depends on the order of the input.

    `places` has each one's place in the input. `vectors` are of unit length. `sampled_as` has, by id, the records
    as stored edits know them, if they are now read differently.
    """

    title: str
    selection: RecordSelection
    encodings: Encodings
    documents: tuple[Document, ...]
    keys: tuple[str, ...]
    places: Indices
    listings: tuple[Listing, ...]
    vectors: Floats
    sampled_as: Mapping[str, Document] = field(default_factory=dict)

    @classmethod
    def of(cls, selection: RecordSelection, encodings: Encodings, title: str) -> "EncodedCollection":
        """The selected documents, all of which have `encodings`."""
        documents = selection.documents
        keys = [text_key(document) for document in documents]
        order = sorted(range(len(documents)), key=lambda place: (keys[place], documents[place].id))
        listed, vectors = zip(*(encodings.by_text[keys[place]] for place in order), strict=True)
        texts = [documents[place].full_text for place in order]
        return cls(
            title=title,
            selection=selection,
            encodings=encodings,
            documents=tuple(documents[place] for place in order),
            keys=tuple(keys[place] for place in order),
            places=np.array(order),
            listings=listed,
            vectors=with_words(np.array(vectors, dtype=np.float64), texts, [listing.language for listing in listed]),
        )

    @cached_property
    def digests(self) -> list[list[str]]:
        """For each document, those of its records. Edits know a theme by them, however its records are merged."""
        works = (self.selection.merged[document.id] for document in self.documents)
        return [[short_digest(self.sampled_as.get(record.id, record)) for record in records] for records in works]

    @cached_property
    def originals(self) -> Indices:
        """For each document, the first that has the same text."""
        return np.searchsorted(keys := np.array(self.keys), keys)

    @cached_property
    def phrase_keys(self) -> list[list[str]]:
        """For each document, the key that each of its phrases shares with its variants."""
        return phrase_keys(self.listings)

    @cached_property
    def neighbours(self) -> Indices:
        """Each document's nearest others in meaning."""
        return nearest_others(self.vectors, NEIGHBOURS)
