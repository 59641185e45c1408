"""Subjects for a text that comes with neither a vocabulary nor examples."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kpe_core.documents.document import Document
from kpe_core.encoders import hub
from kpe_core.notices import inform
from kpe_core.subjects.embedding import Vectors
from kpe_core.subjects.keyword_features import KeywordCandidates, keyword_candidates
from kpe_core.subjects.keywords import shipped_keywords
from kpe_core.subjects.ranks import best
from kpe_core.subjects.reading import DocumentReader, passage_evidence
from kpe_core.subjects.request import MOST_ASSIGNED, MOST_SUGGESTED, SubjectRequest
from kpe_core.subjects.result import Subject
from kpe_core.text.language import ENGLISH
from kpe_core.text.words import Words, words_of

# What a suggestion needs to be shown unasked. They were set by reading the suggestions for ordinary texts.
_LEAST_CONFIDENCE = 0.05
_LARGEST_GAP = 0.1  # From its cosine to that of the nearest keyword.
_LEAST_AGREEMENT = 0.5  # Below it lie other senses of a word, as "molecular docking" for a docking station.
_CLOSE_AGREEMENT, _LARGEST_GAP_IF_AGREED = 0.75, 0.15  # A keyword amid the nearest ones may lie further from the text.
_FEWEST_USES = 6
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
        if request.is_usual and sum(words.in_phrase) < _FEWEST_WORDS:
            return []
        keywords, network = shipped_keywords()
        embedding = self._reader.embedding(document, words, hub.MINILM)
        candidates = keyword_candidates(keywords, words.text, embedding, request.top or 0)
        terms, confidences = candidates.terms, network.confidences(candidates.features)
        places = best(confidences, request.top or MOST_ASSIGNED)
        if request.is_usual:
            places = places[_are_to_the_point(candidates, confidences)[places]]
            places = places[[not _is_name(keywords.terms[term]) for term in terms[places]]]
            vectors = keywords.vectors[terms[places]]
            repeats = np.tril(vectors @ vectors.T > _SAME_MEANING, -1).any(axis=1)
            places = places[~repeats][:MOST_SUGGESTED]
        subjects = []
        for place in places:
            passage = int((embedding.passages @ keywords.vectors[terms[place]]).argmax())
            evidence = passage_evidence(words, embedding, passage)
            subjects.append(Subject(keywords.terms[terms[place]], round(float(confidences[place]), 4), evidence))
        return [subject for subject in subjects if subject.confidence >= (request.min_confidence or 0)]

    def usual_list(self, document: Document, ranked: Sequence[Subject]) -> list[Subject]:
        """Those of a document's `ranked` suggestions that are shown when no number is asked for."""
        return self.subjects(document, words_of(document), SubjectRequest()) if ranked else []


def _is_name(keyword: str) -> bool:
    """Such as "National Football League". A text that is about a name mentions it."""
    return " " in keyword and keyword.istitle()


def _are_to_the_point(candidates: KeywordCandidates, confidences: Vectors) -> NDArray[np.bool_]:
    """A keyword that authors often add may be likely and still beside the point."""
    columns = candidates.columns
    largest_gap = np.where(columns["agreement"] >= _CLOSE_AGREEMENT, _LARGEST_GAP_IF_AGREED, _LARGEST_GAP)
    is_near = (columns["cosine_gap"] >= -largest_gap) & (columns["agreement"] >= _LEAST_AGREEMENT)
    is_common = np.exp(columns["popularity"]).round() >= _FEWEST_USES
    return np.asarray((confidences >= _LEAST_CONFIDENCE) & is_near & is_common)
