"""Each document's keyphrases, extracted once and then taken from the cache."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from kpe_core.documents.document import Document
from kpe_core.encoders import hub
from kpe_core.extraction.result import extraction_of
from kpe_core.maps.meaning import CACHE_GIGABYTES, text_key
from kpe_core.rankers.methods import encoder_of, fingerprint, for_documents, load_ranker
from kpe_core.rankers.ranking import Ranker
from kpe_core.rankers.selection import Selection
from kpe_core.runtime.cache import Cache
from kpe_core.runtime.errors import KpeError, Unavailable
from kpe_core.runtime.progress import Progress, counted, silent
from kpe_core.text.english.abbreviations import definitions
from kpe_core.text.words import words_of

_SELECTION = Selection(top=10)

Spans = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Listing:
    """A document's `phrases`, best first, with their spans; the `abbreviations` that it defines; its `warnings`."""

    phrases: dict[str, Spans]
    abbreviations: dict[str, str]
    warnings: Sequence[str] = ()
    language: str = "en"


def listings(
    documents: Sequence[Document], method: str, *, device: str | None = None, progress: Progress = silent
) -> Iterator[Listing]:
    """One for each document. Work that was stopped goes on where it was."""
    for encoder in filter(None, map(encoder_of, for_documents(method, documents))):
        hub.fetch(*encoder, progress=progress)
    cache = Cache("maps", fingerprint(method), astuple(_SELECTION), gigabytes=CACHE_GIGABYTES)
    ranker = None
    for document in counted(documents, progress, "Extracting keyphrases"):
        if not (content := cache.get(key := text_key(document) + document.language)):
            ranker = ranker or load_ranker(method, device=device)
            content = json.dumps(vars(_listing(document, ranker, method))).encode()
            cache.put(key, content)
        yield Listing(**json.loads(content))


def _listing(document: Document, ranker: Ranker, method: str) -> Listing:
    try:
        ranking = ranker.rank(words_of(document))
    except Unavailable:
        raise
    except KpeError as error:
        return Listing({}, {}, [str(error)])
    extraction, candidates = extraction_of(ranking, _SELECTION, method), ranking.candidates

    def text(phrase: int) -> str:
        return candidates.text(int(np.argmax(candidates.phrases == phrase)))

    abbreviations = {text(short): text(long) for short, long in definitions(candidates).items()}
    phrases: dict[str, Spans] = {phrase.text: phrase.spans for phrase in extraction}
    return Listing(phrases, abbreviations, extraction.warnings, extraction.language)
