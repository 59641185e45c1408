"""What the models say about one document. It does not depend on the terms, so it is cached for any vocabulary."""

import json
from collections.abc import Callable
from functools import cached_property

from kpe_core.corpus.runner import document_key
from kpe_core.documents.document import Document
from kpe_core.encoders.encoder import Encoder
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.extraction.result import Extraction, extraction_of
from kpe_core.rankers.selection import Selection
from kpe_core.storage.cache import Cache
from kpe_core.subjects.embedding import DocumentEmbedding, embed, embedding_cache, sentence_encoder
from kpe_core.subjects.result import Evidence
from kpe_core.text.words import Words

KEYPHRASES = 20


class DocumentReader:
    """Loads each model when it is first needed, and keeps it. Threads may share it."""

    def __init__(self) -> None:
        self._encoders: dict[str, Encoder] = {}
        self._caches: dict[str, Cache] = {}

    def embedding(self, document: Document, words: Words, encoder: str) -> DocumentEmbedding:
        """The vectors of the document, which has these `words`."""
        if encoder not in self._encoders:
            loaded = sentence_encoder(encoder)  # It may download, and the cache is named after the files.
            self._caches[encoder] = embedding_cache(encoder)
            self._encoders[encoder] = loaded
        content = _cached(self._caches[encoder], document, lambda: embed(self._encoders[encoder], words).stored())
        return DocumentEmbedding.restored(content)

    def keyphrases(self, document: Document, words: Words) -> Extraction:
        """HyperMatch's best phrases, with its confidence in each."""

        def extract() -> bytes:
            extraction = extraction_of(self._request.ranker().rank(words), self._request.selection)
            return json.dumps(extraction.to_json()).encode()

        return Extraction.from_json(json.loads(_cached(self._keyphrase_cache, document, extract)))

    @cached_property
    def _request(self) -> ExtractionRequest:
        return ExtractionRequest(selection=Selection(top=KEYPHRASES))

    @cached_property
    def _keyphrase_cache(self) -> Cache:
        return Cache("subjects", self._request.recipe(), gigabytes=1)


def _cached(cache: Cache, document: Document, make: Callable[[], bytes]) -> bytes:
    key = document_key(document)
    if (content := cache.get(key)) is None:
        cache.put(key, content := make())
    return content


def passage_evidence(words: Words, embedding: DocumentEmbedding, passage: int) -> Evidence:
    """One of the passages that were embedded, as evidence."""
    start, end = embedding.spans[passage].tolist()
    return Evidence("passage", words.text[start:end], ((start, end),))
