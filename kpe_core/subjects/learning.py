"""Learn an indexer from indexed documents, and find by cross-validation what to expect of it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from kpe_core.corpus.runner import CorpusTask, run_corpus, text_key
from kpe_core.documents.document import Document
from kpe_core.documents.reading import Problem
from kpe_core.encoders import hub
from kpe_core.errors import KpeError
from kpe_core.notices import inform, warn
from kpe_core.progress import Progress, silent
from kpe_core.subjects.embedding import Vectors
from kpe_core.subjects.examples import Examples, example_key, indicator_rows, token_counts
from kpe_core.subjects.features import FEATURES, term_candidates
from kpe_core.subjects.labels import labels_in, with_subject_labels
from kpe_core.subjects.model import THRESHOLD, IndexerReport, Learned, SubjectModel, shipped_network
from kpe_core.subjects.network import SubjectNetwork
from kpe_core.subjects.ranks import best
from kpe_core.subjects.request import MOST_ASSIGNED
from kpe_core.terms.vocabulary.mentions import mentions_in
from kpe_core.terms.vocabulary.vocabulary import Vocabulary, vocabulary_of
from kpe_core.text.detection import language_of, with_languages
from kpe_core.text.words import words_of

Value = TypeVar("Value")

MOST_EXAMPLES = 20_000
_MOST_JUDGED = 500  # The network has few weights, so more examples would only make learning slower.
_FOLDS = 3
_PULL = 150.0
_STEPS = 40
_ENOUGH_TO_JUDGE = 30
_THRESHOLDS = [round(0.05 * step, 2) for step in range(2, 11)]
_STRAYS = 0.02  # So few examples in other languages do not change the encoder.


@dataclass(frozen=True, eq=False)
class JudgedDocument:
    """The `features` of a document's candidate terms, which of them are its subjects, and how many it has in all."""

    features: Vectors
    is_subject: NDArray[np.bool_]
    subjects: int


def learn(
    documents: Sequence[Document], vocabulary: Vocabulary | None = None, progress: Progress = silent
) -> SubjectModel:
    """The model for a catalogue. Without a `vocabulary`, the documents' own subjects are the terms."""
    documents = usable_examples(with_subject_labels(documents, vocabulary))
    model = SubjectModel(vocabulary or vocabulary_of(labels_in(documents)))
    encoders = Counter(model.encoder_for(language_of(document)) for document in documents)
    encoder = hub.MULTILINGUAL if encoders[hub.MULTILINGUAL] > _STRAYS * len(documents) else hub.MINILM
    model.space(encoder, progress)
    examples = examples_of(documents, model, encoder, progress)
    rows = {document.full_text: row for row, document in enumerate(documents[:_MOST_JUDGED])}

    def judge(document: Document) -> JudgedDocument:
        candidates = judged(document, model, encoder, examples, left_out=rows[document.full_text])
        return candidates if vocabulary else _without_own_terms(candidates)

    sample = list(_each(judge, documents[:_MOST_JUDGED], "Weighing the evidence", progress))
    confidences = _cross_validated(sample, progress)
    threshold = THRESHOLD
    if len(sample) >= _ENOUGH_TO_JUDGE:
        threshold = max(_THRESHOLDS, key=lambda least: mean_f1(sample, confidences, MOST_ASSIGNED, least))
    else:
        warn(f"With fewer than {_ENOUGH_TO_JUDGE} examples, the expected F1 is only a rough guess.")
    report = IndexerReport(
        examples=len(examples),
        judged=len(sample),
        terms=len(model.vocabulary.index.terms),
        terms_with_examples=len(np.unique(examples.labels.indices)),
        threshold=threshold,
        expected_f1=mean_f1(sample, confidences, MOST_ASSIGNED, threshold),
        f1_at_5=mean_f1(sample, confidences, 5),
        f1_at_10=mean_f1(sample, confidences, 10),
        margin=_margin(_f1_scores(sample, confidences, MOST_ASSIGNED, threshold)),
    )
    inform(str(report))
    model.learned = Learned(encoder=encoder, examples=examples, network=_fitted(sample), report=report)
    return model


def usable_examples(documents: Sequence[Document]) -> list[Document]:
    """Those with text and subjects, in an order that depends only on their texts.

    Copies become one example with all their subjects. Otherwise each would vouch for the other in cross-validation.
    """
    labelled = [document for document in documents if document.keyphrases and any(map(str.isalnum, document.full_text))]
    if len(labelled) > MOST_EXAMPLES:
        raise KpeError(f"There are {len(labelled):,} examples, and the limit is {MOST_EXAMPLES:,}. Give a sample.")
    by_text: dict[str, Document] = {}
    for document in sorted(labelled, key=lambda document: (text_key(document), document.id)):
        first = by_text.setdefault(text := example_key(document), document)
        by_text[text] = replace(first, keyphrases=tuple(dict.fromkeys(first.keyphrases + document.keyphrases)))
    if left_out := len(documents) - len(by_text):
        inform(f"Documents that are no examples, since they have no text or no subject, or are copies: {left_out:,}.")
    if not by_text:
        raise KpeError("No example has both a text and a subject. Check which columns were read.")
    return list(with_languages(by_text.values()))


def examples_of(
    documents: Sequence[Document], model: SubjectModel, encoder: str, progress: Progress = silent
) -> Examples:
    """The documents as the `encoder` reads them, with their subjects as terms of the model's vocabulary."""
    vocabulary = model.vocabulary
    concept_named = cache(vocabulary.concept_named)

    def read(document: Document) -> tuple[Counter[str], Vectors, set[int]]:
        words = words_of(document)
        mentions = mentions_in(words, vocabulary)
        vector = model.reader.embedding(document, words, encoder).vector
        return token_counts(words, mentions, vocabulary), vector, {mention.concept for mention in mentions}

    counts, vectors, mentioned = zip(*_each(read, documents, "Reading the examples", progress), strict=True)
    labels = [[term for term in map(concept_named, d.keyphrases) if term is not None] for d in documents]
    width = len(vocabulary.index.terms)
    return Examples.of(
        documents, counts, np.array(vectors), indicator_rows(labels, width), indicator_rows(mentioned, width)
    )


def judged(
    document: Document, model: SubjectModel, encoder: str, examples: Examples | None, left_out: int | None = None
) -> JudgedDocument:
    """A labelled document's candidates. If it is one of the `examples`, its row must be `left_out`."""
    words = words_of(document)
    if not any(words.in_phrase):  # Cleaning has left nothing.
        return JudgedDocument(np.zeros((0, len(FEATURES)), np.float32), np.zeros(0, np.bool_), len(document.keyphrases))
    embedding, keyphrases = model.reader.embedding(document, words, encoder), model.reader.keyphrases(document, words)
    candidates = term_candidates(words, embedding, keyphrases, model.space(encoder), examples, left_out=left_out)
    subjects = {term for term in map(model.vocabulary.concept_named, document.keyphrases) if term is not None}
    return JudgedDocument(candidates.features, np.isin(candidates.terms, list(subjects)), len(subjects))


def _without_own_terms(document: JudgedDocument) -> JudgedDocument:
    """Where the labels are the vocabulary, a term that no other example has would not exist without this one."""
    exists = document.features[:, FEATURES.index("uses")] > 0
    return JudgedDocument(document.features[exists], document.is_subject[exists], document.subjects)


def mean_f1(sample: Sequence[JudgedDocument], confidences: Sequence[Vectors], top: int, least: float = 0.0) -> float:
    """Of each document's `top` terms that reach the confidence `least`, in percent."""
    return round(float(np.mean(_f1_scores(sample, confidences, top, least))), 1)


def _f1_scores(sample: Sequence[JudgedDocument], confidences: Sequence[Vectors], top: int, least: float) -> list[float]:
    scores = []
    for document, chances in zip(sample, confidences, strict=True):
        listed = [place for place in best(chances, top) if chances[place] >= least]
        scores.append(200 * document.is_subject[listed].sum() / max(1, len(listed) + document.subjects))
    return scores


def _margin(scores: Sequence[float]) -> float:
    """Half the 95% interval of the mean, by the normal approximation."""
    return round(float(1.96 * np.std(scores) / np.sqrt(len(scores))), 1)


def _cross_validated(sample: Sequence[JudgedDocument], progress: Progress) -> list[Vectors]:
    """Each document's confidences, from a network that was fitted without it."""
    networks = []
    for fold in range(_FOLDS):
        progress(fold, _FOLDS, "Cross-validating")
        networks.append(_fitted([document for row, document in enumerate(sample) if row % _FOLDS != fold]))
    return [networks[row % _FOLDS].confidences(document.features) for row, document in enumerate(sample)]


def _fitted(sample: Sequence[JudgedDocument]) -> SubjectNetwork:
    if not sample:
        return shipped_network()
    features = np.concatenate([document.features for document in sample])
    is_subject = np.concatenate([document.is_subject for document in sample])
    return shipped_network().fitted(features, is_subject, pull=_PULL, steps=_STEPS)


def _each(
    work: Callable[[Document], Value], documents: Sequence[Document], stage: str, progress: Progress
) -> Iterator[Value]:
    for _, value in run_corpus(
        CorpusTask(load=lambda: work, stage=stage, on_threads=True), documents, progress=progress
    ):
        if isinstance(value, Problem):
            raise KpeError(f"An example cannot be read: {value}")
        yield value
