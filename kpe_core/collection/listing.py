"""Each document's keyphrases, extracted once and then taken from the cache."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from kpe_core.collection.meaning import CACHE_GIGABYTES
from kpe_core.corpus.runner import CorpusTask, run_corpus
from kpe_core.documents.document import Document
from kpe_core.documents.reading import Problem
from kpe_core.encoders import hub
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.extraction.result import extraction_of
from kpe_core.progress import Progress, silent
from kpe_core.rankers.methods import encoder_of, for_documents
from kpe_core.rankers.ranking import Ranker
from kpe_core.rankers.selection import Selection
from kpe_core.storage.cache import Cache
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

    request = ExtractionRequest(method=method, device=device, selection=_SELECTION)
    task = CorpusTask(
        load=lambda: partial(_listing, request.ranker(), method),
        stage="Extracting keyphrases",
        on_threads=request.on_threads,
        encode=lambda listing: json.dumps(vars(listing)).encode(),
        decode=lambda content: Listing(**json.loads(content)),
    )
    cache = Cache("maps", request.recipe(), gigabytes=CACHE_GIGABYTES)
    for _, listing in run_corpus(task, documents, store=cache, progress=progress):
        yield Listing({}, {}, [listing.message]) if isinstance(listing, Problem) else listing


def _listing(ranker: Ranker, method: str, document: Document) -> Listing:
    ranking = ranker.rank(words_of(document))
    extraction, candidates = extraction_of(ranking, _SELECTION, method), ranking.candidates

    def text(phrase: int) -> str:
        return candidates.text(int(np.argmax(candidates.phrases == phrase)))

    abbreviations = {text(short): text(long) for short, long in definitions(candidates).items()}
    phrases: dict[str, Spans] = {phrase.text: phrase.spans for phrase in extraction}
    return Listing(phrases, abbreviations, extraction.warnings, extraction.language)
