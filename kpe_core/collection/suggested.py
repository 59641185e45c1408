"""Subjects for a collection's documents, from the common keywords that ``kpe subjects`` suggests. No model runs."""

from collections import Counter
from functools import cache

import numpy as np

from kpe_core.arrays import Indices
from kpe_core.collection.encoded import EncodedCollection
from kpe_core.encoders import hub
from kpe_core.subjects.keywords import shipped_keywords

_A_DOCUMENT = 4
_LEAST_COSINE = 0.4
_FEWEST_DOCUMENTS = 3
_POPULARITY = 0.02  # Added to a keyword's cosine for each e-fold of its uses, as in a single text's shortlist.
_ROWS_AT_ONCE = 500
_SAME_MEANING = 0.8
_SHORTLIST = 200
_BROAD_COSINE = 0.15  # Three in four of a theme's documents must be so near to its broad subject,
_BROAD_LEAD = 0.12  # and so much nearer than the other documents are on average.


def suggested_subjects(collection: EncodedCollection) -> list[list[str]]:
    """For each document, the nearest keywords that others get too, best first. The keywords are English."""
    keywords, _ = shipped_keywords()
    if not _has_their_space(collection):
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


def broad_subject(collection: EncodedCollection, members: Indices, others: Indices) -> tuple[str, float]:
    """A keyword that suits most of the `members` and not the `others`, with the share that it suits; or none."""
    keywords, _ = shipped_keywords()
    if not len(others) or not _has_their_space(collection):
        return "", 0.0
    meanings = collection.meanings[members]
    shortlist = np.argsort(-keywords.vectors @ meanings.mean(axis=0).astype(np.float32), kind="stable")[:_SHORTLIST]
    cosines = meanings @ keywords.vectors[shortlist].T
    lower_quartiles = np.quantile(cosines, 0.25, axis=0)
    leads = lower_quartiles - keywords.vectors[shortlist] @ collection.meanings[others].mean(axis=0)
    best = int(np.argmax(leads + lower_quartiles + _POPULARITY * np.log(keywords.uses[shortlist])))
    if lower_quartiles[best] < _BROAD_COSINE or leads[best] < _BROAD_LEAD:
        return "", 0.0
    return keywords.terms[shortlist[best]], float((cosines[:, best] >= _BROAD_COSINE).mean())


def _has_their_space(collection: EncodedCollection) -> bool:
    return collection.encoder == hub.MINILM and collection.meanings.shape[1] == shipped_keywords()[0].vectors.shape[1]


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
