"""All that models say about a collection. It is the slow part of a map, and no edit changes it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from kpe_core.arrays import Floats, Indices
from kpe_core.collection.clusters import nearest_others
from kpe_core.collection.listing import Listing, listings
from kpe_core.collection.meaning import encoded, encoder_for, unit, with_words
from kpe_core.collection.phrases import agreed_abbreviations, phrase_keys
from kpe_core.collection.request import MapRequest
from kpe_core.collection.selection import RecordSelection
from kpe_core.corpus.runner import text_key
from kpe_core.documents.document import Document
from kpe_core.notices import inform
from kpe_core.progress import Progress, silent
from kpe_core.rankers import methods
from kpe_core.text.detection import language_of, with_languages
from kpe_core.text.language import ENGLISH
from kpe_core.text.words import words_of

NEIGHBOURS = 5
FEWEST_FOR_FAST_MODEL = 500  # With so many documents, the themes' names are as good.
_MOST_SHARED_CHARACTERS = 3_000_000  # Up to here, the words of the first pass are kept in memory for the second.


@dataclass(frozen=True, eq=False)
class Encodings:
    """Each text's listing and encoder's vector, by its `text_key`. `model` names what listed the phrases.

    With the phrases' `broader` terms and their pairs of `synonyms` at hand too, a map needs no model at all.
    """

    model: str = ""
    by_text: Mapping[str, tuple[Listing, Floats]] = field(default_factory=dict)
    broader: Mapping[str, Sequence[Any]] | None = None
    synonyms: Sequence[Sequence[str]] | None = None


def short_digest(record: Document) -> str:
    """What an edit keeps of a record."""
    return text_key(record)[:8]


def encode(
    request: MapRequest,
    documents: Sequence[Document],
    known: Encodings | None = None,
    progress: Progress = silent,
    on_meaning: Callable[[Encodings], None] | None = None,
) -> Encodings:
    """Encode and extract the texts that are not `known`. Those that were mapped before come from the cache.

    The vectors come first, and the themes need no more. So `on_meaning` gets encodings that still list no phrase.
    """
    known = known or Encodings()
    if not (missing := [document for document in documents if text_key(document) not in known.by_text]):
        return known
    missing = list(with_languages(missing))
    keys, codes = list(map(text_key, missing)), [language_of(document).code for document in missing]
    by_method = _by_method(request, missing, known)
    model = known.model or " and ".join(methods.label_for(method, group) for method, group in by_method.items())
    prepare = words_of
    if request.ray is None and sum(len(document.full_text) for document in missing) <= _MOST_SHARED_CHARACTERS:
        prepare = cache(words_of)
    options: dict[str, Any] = {"device": request.device, "ray": request.ray, "prepare": prepare, "progress": progress}

    def with_listings(listed: Iterable[Listing]) -> Encodings:
        return Encodings(model, {**known.by_text, **dict(zip(keys, zip(listed, vectors, strict=True), strict=True))})

    encoder = encoder_for([listing.language for listing, _ in known.by_text.values()] or codes)
    # Edits of format 1 find their themes by clustering the very vectors that they were made on.
    precision = "float32" if request.edits.clustered_unmerged else None
    vectors = encoded(missing, encoder, precision=precision, **options)
    if on_meaning:
        on_meaning(with_listings(Listing({}, {}, language=code) for code in codes))
    listed: dict[str, Listing] = {}
    for method, group in by_method.items():
        listed.update(zip(map(text_key, group), listings(group, method, **options), strict=True))
    return with_listings(listed[key] for key in keys)


def _by_method(request: MapRequest, documents: list[Document], known: Encodings) -> dict[str, list[Document]]:
    """The documents that each method lists. By default, a large collection's English ones go to the fast model.

    Later documents get the model of the `known` ones. Edits of format 1 name the phrases of the default model.
    """
    english = [document for document in documents if language_of(document) is ENGLISH]
    if request.method != methods.DEFAULT or not english:
        return {request.method: documents}
    if known.model:
        is_fast = methods.label(methods.FAST_MODEL) in known.model
    else:
        is_fast = len(english) >= FEWEST_FOR_FAST_MODEL and not request.edits.clustered_unmerged
    if not is_fast:
        return {request.method: documents}
    inform(
        f"With {FEWEST_FOR_FAST_MODEL} English documents or more, {methods.FAST_MODEL} lists their keyphrases. "
        f'For better ones in about twice the time, use `method="{methods.ENGLISH_MODEL}"`.'
    )
    others = [document for document in documents if language_of(document) is not ENGLISH]
    return {methods.FAST_MODEL: english, request.method: others} if others else {methods.FAST_MODEL: english}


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

    def narrowed(self, selection: RecordSelection) -> tuple["EncodedCollection", Indices]:
        """The collection of only those documents that `selection` has, with the same vectors; and their numbers."""
        ids = {document.id for document in selection.documents}
        numbers = np.flatnonzero([document.id in ids for document in self.documents])
        if selection is self.selection:
            return self, numbers
        narrowed = replace(
            self,
            selection=selection,
            documents=tuple(self.documents[number] for number in numbers),
            keys=tuple(self.keys[number] for number in numbers),
            places=self.places[numbers].argsort().argsort(),
            listings=tuple(self.listings[number] for number in numbers),
            vectors=self.vectors[numbers],
        )
        return narrowed, numbers

    @cached_property
    def encoder(self) -> str:
        """The name of the encoder of meaning."""
        return encoder_for([listing.language for listing, _ in self.encodings.by_text.values()])

    @cached_property
    def meanings(self) -> Floats:
        """The encoder's own unit vectors, which can be compared with those of phrases."""
        return unit(np.array([self.encodings.by_text[key][1] for key in self.keys], dtype=np.float64))

    @cached_property
    def agreed_abbreviations(self) -> dict[str, str]:
        """From an abbreviation's key to that of its meaning."""
        return agreed_abbreviations(self.listings)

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
