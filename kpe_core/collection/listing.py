"""Each document's keyphrases, extracted once and then taken from the cache."""

import json
from collections.abc import Callable, Iterator, Sequence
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
from kpe_core.text.words import Words, words_of

_SELECTION = Selection(top=10)
_TERMS = Selection(top=10, style="terms")
_LISTING_VERSION = 2  # Raise it with any change to what a listing holds.

Spans = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Listing:
    """A document's `phrases`, best first, with their spans; the `abbreviations` that it defines; its `warnings`.

    `terms` are its best phrases in the specific style, if the method has one. The `omitted` spans are not its own
    prose, as a copyright notice is not.
    """

    phrases: dict[str, Spans]
    abbreviations: dict[str, str]
    warnings: Sequence[str] = ()
    language: str = "en"
    terms: Sequence[str] = ()
    omitted: Spans = ()


def listings(
    documents: Sequence[Document],
    method: str,
    *,
    device: str | None = None,
    ray: str | None = None,
    prepare: Callable[[Document], Words] = words_of,
    progress: Progress = silent,
) -> Iterator[Listing]:
    """One for each document. Work that was stopped goes on where it was."""
    for encoder in filter(None, map(encoder_of, for_documents(method, documents))):
        hub.fetch(*encoder, progress=progress)

    request = ExtractionRequest(method=method, device=device, selection=_SELECTION)
    task = CorpusTask(
        load=partial(_loaded, request, words_of if request.on_processes else prepare),
        stage="Extracting keyphrases",
        on_threads=request.on_threads,
        on_processes=request.on_processes,
        device=device,
        encode=lambda listing: json.dumps(vars(listing)).encode(),
        decode=lambda content: Listing(**json.loads(content)),
    )
    cache = Cache("maps", request.recipe(), _LISTING_VERSION, gigabytes=CACHE_GIGABYTES)
    for _, listing in run_corpus(task, documents, store=cache, ray=ray, progress=progress):
        yield Listing({}, {}, [listing.message]) if isinstance(listing, Problem) else listing


def _loaded(request: ExtractionRequest, prepare: Callable[[Document], Words]) -> Callable[[Document], Listing]:
    return partial(_listing, request.ranker(), request.method, prepare)


def _listing(ranker: Ranker, method: str, prepare: Callable[[Document], Words], document: Document) -> Listing:
    ranking = ranker.rank(prepare(document))
    extraction, candidates = extraction_of(ranking, _SELECTION, method), ranking.candidates

    def text(phrase: int) -> str:
        return candidates.text(int(np.argmax(candidates.phrases == phrase)))

    abbreviations = {text(short): text(long) for short, long in definitions(candidates).items()}
    phrases: dict[str, Spans] = {phrase.text: phrase.spans for phrase in extraction}
    terms = [phrase.text for phrase in extraction_of(ranking, _TERMS, method)] if ranking.restyle else []
    omitted = [(omission.start, omission.end) for omission in candidates.words.omissions]
    return Listing(phrases, abbreviations, extraction.warnings, extraction.language, terms, omitted)
