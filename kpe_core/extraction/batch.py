"""The use case of extraction. Each document is ranked alone, so no neighbour changes its phrases."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from kpe_core.corpus.runner import CorpusTask, ValueStore, run_corpus
from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.finder import DuplicateFinder
from kpe_core.documents.reading import Item, Problem
from kpe_core.encoders import hub
from kpe_core.errors import KpeError, Unavailable
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.extraction.result import Extraction, SectionKeyphrases, extraction_of
from kpe_core.notices import inform
from kpe_core.progress import Progress, silent
from kpe_core.rankers import methods
from kpe_core.rankers.ranking import Ranker, Ranking
from kpe_core.rankers.selection import Keyphrase
from kpe_core.text.detection import language_of, with_languages
from kpe_core.text.sections import sections_of
from kpe_core.text.words import words_of

if TYPE_CHECKING:
    from kpe_core.terms.vocabulary.vocabulary import Vocabulary

Rank = Callable[[Document], Ranking]


def extract_document(
    request: ExtractionRequest,
    document: Document,
    *,
    vocabulary: "Vocabulary | None" = None,
    rank: Rank | None = None,
) -> Extraction:
    """The keyphrases of one document, each with its term in any `vocabulary`. Raises KpeError if it is refused.

    A caller that keeps the method's rankings gives a function to `rank` with, so that a new list encodes nothing again.
    """
    rank = rank or partial(_ranking, request.ranker())
    document = request.applied_to(document)
    return _completed(_extract(request, rank, document), document, vocabulary)


def extract_documents(
    request: ExtractionRequest,
    items: Iterable[Item],
    *,
    vocabulary: "Vocabulary | None" = None,
    store: ValueStore | None = None,
    ray: str | None = None,
    progress: Progress = silent,
) -> Iterator[tuple[Document, Extraction] | Problem]:
    """Each document with its keyphrases, lazily and in order. A `store` must be for the request's `recipe`.

    A document that is refused gets no phrases, no method, and the reason as a warning. A reader's problem stays one.
    """
    total = len(items) if isinstance(items, Sized) else 0
    task: CorpusTask[Extraction] = CorpusTask(
        load=partial(_loaded, request),
        on_threads=request.on_threads,
        on_processes=request.on_processes,
        device=request.device,
        encode=lambda extraction: json.dumps(extraction.to_json()).encode(),
        decode=lambda content: Extraction.from_json(json.loads(content)),
    )
    prepared = with_languages(request.applied_to(item) if isinstance(item, Document) else item for item in items)
    outcomes = run_corpus(task, prepared, store=store, ray=ray, progress=lambda done, _, __: progress(done, total, ""))
    left_out: Counter[str] = Counter()
    with closing(DuplicateFinder(request.decisions)) as duplicates:
        for item, outcome in outcomes:
            if isinstance(item, Problem):
                yield item
                continue
            extraction = Extraction((), (outcome.message,), item.language) if isinstance(outcome, Problem) else outcome
            if item.id and not request.keep_duplicates:
                extraction = replace(extraction, duplicate_of=duplicates.add(item))
            left_out.update({omission.kind for omission in extraction.left_out})
            yield item, _completed(extraction, item, vocabulary)
        duplicates.tell_marked()
    if left_out:
        kinds = "; ".join(f"{kind} ({count:,})" for kind, count in sorted(left_out.items()))
        inform(f"Left out of the ranking: {kinds}. The numbers count documents. To rank all text, use `keep_all=True`.")


def _loaded(request: ExtractionRequest) -> Callable[[Document], Extraction]:
    """What extracts from one document.

    The default method has a model for English and one for other languages. If only one of them can be had, as when
    offline, that refuses the other's documents and does not end the batch.
    """
    rank = partial(_ranking, request.ranker())
    missing: dict[str, str] = {}

    def extract(document: Document) -> Extraction:
        model = methods.for_language(request.method, language_of(document))
        if model not in missing:
            try:
                return _extract(request, rank, document)
            except Unavailable as error:
                if request.method != methods.DEFAULT or not _has_other_model(model):
                    raise
                missing[model] = str(error)
        raise KpeError(f"A text in {language_of(document).name} needs {model}. {missing[model]}")

    return extract


def _has_other_model(model: str) -> bool:
    other = methods.MULTILINGUAL_MODEL if model == methods.ENGLISH_MODEL else methods.ENGLISH_MODEL
    return bool((encoder := methods.encoder_of(other)) and hub.locate(*encoder))


def _ranking(ranker: Ranker, document: Document) -> Ranking:
    return ranker.rank(words_of(document))


def _extract(request: ExtractionRequest, rank: Rank, document: Document) -> Extraction:
    extraction = extraction_of(rank(document), request.selection, request.method, request.encoder)
    if not request.by_section:
        return extraction
    sections = []
    for section in sections_of(document):
        phrases = extraction_of(rank(section.document), request.selection, request.method, request.encoder)
        moved = tuple(_shifted(phrase, section.start) for phrase in phrases)
        sections.append(SectionKeyphrases(section.heading, section.start, section.end, moved))
    if not sections:
        no_sections = "No headings divide this text, so it has one list. Put each heading on a line of its own."
        return replace(extraction, warnings=(*extraction.warnings, no_sections))
    return replace(extraction, sections=tuple(sections))


def _shifted(phrase: Keyphrase, offset: int) -> Keyphrase:
    return replace(phrase, spans=tuple((start + offset, end + offset) for start, end in phrase.spans))


def _completed(extraction: Extraction, document: Document, vocabulary: "Vocabulary | None") -> Extraction:
    """With the parts that are never stored: the text, its reader's warnings, and the vocabulary's terms."""
    extraction = replace(extraction, warnings=(*document.warnings, *extraction.warnings), text=document.full_text)
    if vocabulary is None:
        return extraction

    def with_terms(phrases: Iterable[Keyphrase]) -> tuple[Keyphrase, ...]:
        return tuple(replace(phrase, vocabulary=vocabulary.match(phrase.text, document)) for phrase in phrases)

    sections = tuple(replace(section, keyphrases=with_terms(section.keyphrases)) for section in extraction.sections)
    return replace(extraction, keyphrases=with_terms(extraction), sections=sections)
