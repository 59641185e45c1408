"""Subjects for a text that comes with neither a vocabulary nor examples."""

from collections.abc import Sequence

from kpe_core.documents.document import Document
from kpe_core.encoders import hub
from kpe_core.notices import inform
from kpe_core.subjects.embedding import Vectors
from kpe_core.subjects.keywords import shipped_keywords
from kpe_core.subjects.ranks import best
from kpe_core.subjects.reading import DocumentReader, passage_evidence
from kpe_core.subjects.request import MOST_ASSIGNED, MOST_SUGGESTED, SubjectRequest
from kpe_core.subjects.result import Subject
from kpe_core.text.language import ENGLISH
from kpe_core.text.words import Words, words_of

_LEAST_CONFIDENCE = 0.015
_LEAST_FIT = 0.015  # The confidence times the cosine with the document. The likeliest keyword needs half as much.
_FEWEST_WORDS = 12
_SAME_MEANING = 0.8  # The cosine above which a suggestion only repeats a better one.


class Suggester:
    """Suggests common keywords that are not in the text. A confidence is the chance that an author would add one."""

    suggests = True

    def __init__(self) -> None:
        self._reader = DocumentReader()

    def subjects(self, document: Document, words: Words, request: SubjectRequest) -> list[Subject]:
        """The suggestions for a document that has these `words`."""
        if words.language is not ENGLISH:
            inform("The common keywords are English, so other texts get no suggestions. Give a vocabulary for those.")
            return []
        keywords, network = shipped_keywords()
        embedding = self._reader.embedding(document, words, hub.MINILM)
        terms, features = keywords.candidates(words.text, embedding, request.top or 0)
        confidences = network.confidences(features)
        subjects = []
        for place in best(confidences, request.top or MOST_ASSIGNED):
            passage = int((embedding.passages @ keywords.vectors[terms[place]]).argmax())
            evidence = passage_evidence(words, embedding, passage)
            subjects.append(Subject(keywords.terms[terms[place]], round(float(confidences[place]), 4), evidence))
        if request.is_usual:
            return _worth_showing(subjects, words, embedding.vector)
        return [subject for subject in subjects if subject.confidence >= (request.min_confidence or 0)]

    def usual_list(self, document: Document, ranked: Sequence[Subject]) -> list[Subject]:
        """Those of a document's `ranked` suggestions that are shown when no number is asked for."""
        if not ranked:
            return []
        words = words_of(document)
        return _worth_showing(ranked, words, self._reader.embedding(document, words, hub.MINILM).vector)


def _worth_showing(ranked: Sequence[Subject], words: Words, document_vector: Vectors) -> list[Subject]:
    """A keyword that authors often add may be likely and still beside the point, so its meaning must fit too."""
    if sum(words.in_phrase) < _FEWEST_WORDS:
        return []
    keywords, _ = shipped_keywords()
    shown: list[Subject] = []
    shown_vectors: list[Vectors] = []
    for rank, subject in enumerate(ranked):
        if subject.confidence < _LEAST_CONFIDENCE or len(shown) == MOST_SUGGESTED:
            break
        vector = keywords.vectors[keywords.terms.index(subject.term)]
        fits = subject.confidence * (vector @ document_vector) >= (_LEAST_FIT if rank else _LEAST_FIT / 2)
        if fits and not any(vector @ other > _SAME_MEANING for other in shown_vectors):
            shown.append(subject)
            shown_vectors.append(vector)
    return shown
