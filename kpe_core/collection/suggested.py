"""Subjects for a collection's documents, from the common keywords that ``kpe subjects`` suggests. No model runs."""

from collections import Counter
from functools import cache

import numpy as np

from kpe_core.collection.encoded import EncodedCollection
from kpe_core.encoders import hub
from kpe_core.subjects.keywords import shipped_keywords

_A_DOCUMENT = 4
_LEAST_COSINE = 0.4
_FEWEST_DOCUMENTS = 3
_POPULARITY = 0.02  # Added to a keyword's cosine for each e-fold of its uses, as in a single text's shortlist.
_ROWS_AT_ONCE = 500
_SAME_MEANING = 0.8


def suggested_subjects(collection: EncodedCollection) -> list[list[str]]:
    """For each document, the nearest keywords that others get too, best first. The keywords are English."""
    keywords, _ = shipped_keywords()
    if collection.encoder != hub.MINILM or collection.meanings.shape[1] != keywords.vectors.shape[1]:
        return [[] for _ in collection.documents]
    popularity = _POPULARITY * np.log(keywords.uses)
    nearest = []
    for first in range(0, len(collection.meanings), _ROWS_AT_ONCE):
        for cosines in collection.meanings[first : first + _ROWS_AT_ONCE].astype(np.float32) @ keywords.vectors.T:
            close = np.flatnonzero(cosines >= _LEAST_COSINE)
            order = np.argsort(-cosines[close] - popularity[close], kind="stable")
            nearest.append(close[order[:_A_DOCUMENT]].tolist())
    counts = Counter(term for terms in nearest for term in terms)
    return [[keywords.terms[term] for term in terms if counts[term] >= _FEWEST_DOCUMENTS] for terms in nearest]


def are_synonymous_keywords(text: str, other: str) -> bool:
    """Whether both are common keywords, and so near in meaning that one only repeats the other."""
    numbers = [_keyword_numbers().get(each.lower().removesuffix("s")) for each in (text, other)]
    if numbers[0] is None or numbers[1] is None:
        return False
    vectors = shipped_keywords()[0].vectors
    return bool(vectors[numbers[0]] @ vectors[numbers[1]] >= _SAME_MEANING)


@cache
def _keyword_numbers() -> dict[str, int]:
    return {term.lower().removesuffix("s"): number for number, term in enumerate(shipped_keywords()[0].terms)}
