"""Each document's keyphrases, extracted once and then taken from the cache."""

import json
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from kpe_core.collection.remembered import remembered
from kpe_core.documents.document import Document
from kpe_core.encoders import hub
from kpe_core.errors import KpeError, Unavailable
from kpe_core.extraction.batch import ExtractionRequest
from kpe_core.extraction.result import extraction_of
from kpe_core.progress import Progress, silent
from kpe_core.rankers.methods import encoder_of, fingerprint, for_documents, load_ranker
from kpe_core.rankers.ranking import Ranker
from kpe_core.rankers.selection import Selection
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

    def work(missing: Iterable[Document]) -> Generator[bytes, None, None]:
        ranker, settings = load_ranker(method, device=device), ExtractionRequest(method=method, device=device)
        for listing in settings.each(lambda document: _listing(document, ranker, method), missing):
            yield json.dumps(vars(listing)).encode()

    recipe = fingerprint(method), astuple(_SELECTION)
    for content in remembered(documents, work, *recipe, progress=progress, stage="Extracting keyphrases"):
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
