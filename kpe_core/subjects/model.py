"""Ranks the terms of a vocabulary for a document, with or without examples."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import safetensors.numpy

from kpe_core.documents.document import Document
from kpe_core.encoders import hub
from kpe_core.errors import KpeError
from kpe_core.notices import warn
from kpe_core.progress import Progress, silent
from kpe_core.storage.files import SHIPPED
from kpe_core.subjects.embedding import DocumentEmbedding
from kpe_core.subjects.examples import Examples, example_key
from kpe_core.subjects.features import TermCandidates, term_candidates
from kpe_core.subjects.network import SubjectNetwork
from kpe_core.subjects.ranks import best
from kpe_core.subjects.reading import DocumentReader, passage_evidence
from kpe_core.subjects.request import MOST_ASSIGNED, SubjectRequest
from kpe_core.subjects.result import Evidence, Subject
from kpe_core.subjects.term_space import TermSpace, is_english
from kpe_core.terms.vocabulary.vocabulary import Vocabulary
from kpe_core.text.detection import language_of
from kpe_core.text.language import ENGLISH, Language
from kpe_core.text.words import Words

NETWORK_FILE = SHIPPED / "subjects" / "network.safetensors"
THRESHOLD = 0.15
MOST_TERMS = 100_000


@cache
def shipped_network() -> SubjectNetwork:
    """Fitted on several catalogues. It serves a vocabulary with no examples, and is where learning starts."""
    return SubjectNetwork.of_arrays(safetensors.numpy.load_file(NETWORK_FILE))


@dataclass(frozen=True, kw_only=True)
class IndexerReport:
    """What cross-validation on `judged` of the examples leads one to expect. F1 is in percent, a document's mean.

    `expected_f1` is that of the usual list, which has the subjects whose confidence reaches `threshold`.
    `margin` is half its 95% interval, for documents that are drawn as the examples were.
    """

    examples: int
    judged: int
    terms: int
    terms_with_examples: int
    threshold: float
    expected_f1: float
    f1_at_5: float
    f1_at_10: float
    margin: float = 0.0

    def __str__(self) -> str:
        margin = f" ± {self.margin:.1f}" if self.margin else ""
        return (
            f"Examples: {self.examples:,}, with {self.terms_with_examples:,} of the {self.terms:,} terms. Expected F1 "
            f"on documents like them: {self.expected_f1:.1f}{margin} for the subjects above {self.threshold:.0%}, "
            f"{self.f1_at_5:.1f} for the best five and {self.f1_at_10:.1f} for the best ten "
            f"(cross-validated on {self.judged:,}). Expect less on documents of another source or period."
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Learned:
    """The `examples` as the `encoder` read them, and the `network` that was fitted to them."""

    encoder: str
    examples: Examples
    network: SubjectNetwork
    report: IndexerReport


class SubjectModel:
    """A vocabulary, and what was `learned` from any examples. Threads may share it."""

    suggests = False

    def __init__(self, vocabulary: Vocabulary, learned: Learned | None = None) -> None:
        if (count := len(vocabulary.index.terms)) > MOST_TERMS:
            raise KpeError(
                f"The vocabulary has {count:,} preferred terms, and subjects are assigned from at most {MOST_TERMS:,}. "
                "Keep the branches that you need."
            )
        self.vocabulary, self.learned = vocabulary, learned
        self.reader = DocumentReader()
        self._spaces: dict[str, TermSpace] = {}
        self._lock = threading.Lock()

    def encoder_for(self, language: Language) -> str:
        """The encoder that can read both the vocabulary and a text in `language`."""
        if self.learned and self.learned.encoder == hub.MULTILINGUAL:
            return hub.MULTILINGUAL
        return hub.MINILM if language is ENGLISH and self._is_english else hub.MULTILINGUAL

    def space(self, encoder: str, progress: Progress = silent) -> TermSpace:
        """The terms' vectors. The first call for a vocabulary of 30,000 terms takes about a minute."""
        with self._lock:
            if encoder not in self._spaces:
                self._spaces[encoder] = TermSpace(self.vocabulary, encoder, progress)
            return self._spaces[encoder]

    def subjects(self, document: Document, words: Words, request: SubjectRequest) -> list[Subject]:
        """The subjects of a document that has these `words`."""
        space = self.space(self.encoder_for(words.language))
        learned = self.learned
        if learned and learned.encoder != space.encoder:
            warn(f"The examples are in English, so a text in {words.language.name} is indexed without them.")
            learned = None
        examples = learned.examples if learned else None
        embedding = self.reader.embedding(document, words, space.encoder)
        keyphrases = self.reader.keyphrases(document, words)
        candidates = term_candidates(words, embedding, keyphrases, space, examples, least=request.top or 0)
        confidences = (learned.network if learned else shipped_network()).confidences(candidates.features)
        least = self._threshold(words.language) if request.is_usual else request.min_confidence or 0.0
        index, subjects = self.vocabulary.index, []
        for place in best(confidences, request.top or MOST_ASSIGNED):
            term, confidence = int(candidates.terms[place]), round(float(confidences[place]), 4)
            if confidence >= least:
                evidence = _evidence(term, candidates, words, embedding, space)
                if examples is not None and candidates.votes and (similar := examples.similar(candidates.votes, term)):
                    evidence = replace(evidence, examples=similar)
                    if evidence.kind == "passage":
                        evidence = replace(evidence, kind="examples")
                subjects.append(Subject(index.terms[term], confidence, evidence, index.ids[term] or None))
        return subjects

    def usual_list(self, document: Document, ranked: Sequence[Subject]) -> list[Subject]:
        """Those of a document's `ranked` subjects that are listed when no number is asked for."""
        threshold = self._threshold(language_of(document))
        return [subject for subject in ranked[:MOST_ASSIGNED] if subject.confidence >= threshold]

    def has_example(self, document: Document) -> bool:
        """Whether it has learned from this text."""
        return self.learned is not None and example_key(document) in self._example_keys

    @cached_property
    def _example_keys(self) -> frozenset[str]:
        return frozenset(self.learned.examples.keys if self.learned else ())

    def _threshold(self, language: Language) -> float:
        if self.learned and self.learned.encoder == self.encoder_for(language):
            return self.learned.report.threshold
        return THRESHOLD

    @cached_property
    def _is_english(self) -> bool:
        return is_english(self.vocabulary)


def _evidence(
    term: int, candidates: TermCandidates, words: Words, embedding: DocumentEmbedding, space: TermSpace
) -> Evidence:
    if mentions := candidates.mentions.get(term) or candidates.narrower.get(term):
        first = mentions[0]
        spans = tuple(words.span(place.start, place.end) for place in mentions if place.concept == first.concept)
        return Evidence("words" if first.concept == term else "narrower", words.text[slice(*spans[0])], spans)
    return passage_evidence(words, embedding, int((embedding.passages @ space.vectors[term]).argmax()))
