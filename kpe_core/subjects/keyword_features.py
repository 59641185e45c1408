"""The common keywords that could suit a text and do not occur in it, and the features by which each is judged."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from kpe_core.arrays import Indices
from kpe_core.subjects.embedding import DocumentEmbedding, Vectors, normalized
from kpe_core.subjects.keywords import CommonKeywords, stems_of
from kpe_core.subjects.ranks import best, log_ranks

_SHORTLIST, _SHORTLIST_BY_COMPANY = 100, 40
_NEAREST, _NEAR = 10, 30
_TITLE_WORDS = 12
_TEMPERATURE = 0.15


@dataclass(frozen=True, eq=False)
class KeywordCandidates:
    """Some keywords by their numbers, and a column for each feature. The shipped network reads them in this order."""

    terms: Indices
    columns: dict[str, Vectors]

    @property
    def features(self) -> Vectors:
        """[terms, features]"""
        return np.array(list(self.columns.values()), dtype=np.float32).T


def keyword_candidates(
    keywords: CommonKeywords, text: str, embedding: DocumentEmbedding, least: int = 0
) -> KeywordCandidates:
    """The evidence is a keyword's meaning, its own words, the words of its documents, and its companions."""
    stems = stems_of(text)
    cosines, overlaps = keywords.vectors @ embedding.vector, keywords.centroid_cosines(stems)
    closeness, popularity = cosines + 2 * overlaps, np.log(keywords.uses)
    present, near = keywords.occurring_in(stems), best(closeness, _NEAR)
    present_weights = _softmax(closeness[present])
    with_present = keywords.chance_beside(present, present_weights)
    with_near = keywords.chance_beside(near, _softmax(closeness[near]))
    word_frequency = keywords.mean_over_words({stem: np.log1p(count) for stem, count in Counter(stems).items()})

    count = max(_SHORTLIST, 2 * least)
    orders = cosines + 0.02 * popularity, closeness, closeness + 0.03 * popularity + 0.2 * word_frequency
    shortlists = [*(best(order, count) for order in orders), best(with_present + with_near, _SHORTLIST_BY_COMPANY)]
    terms = np.setdiff1d(np.concatenate(shortlists), present)

    vectors = keywords.vectors[terms]
    by_passage = vectors @ embedding.passages.T
    by_present = vectors @ keywords.vectors[present[best(closeness[present], _NEAREST)]].T
    coverage = keywords.mean_over_words(dict.fromkeys(stems, 1.0))[terms]
    company = keywords.companions[terms]
    company = company / (company.sum(axis=1)[:, None] + 2)
    company_cosine = normalized(company @ keywords.vectors + 0.3 * vectors) @ embedding.vector
    company_overlap = company @ overlaps
    columns = {
        "cosine": cosines[terms],
        "cosine_gap": cosines[terms] - cosines.max(),
        "cosine_rank": log_ranks(cosines[terms]),
        "best_passage": by_passage.max(axis=1),
        "first_passage": by_passage[:, 0],
        "agreement": vectors @ normalized(keywords.vectors[near[:_NEAREST]].sum(axis=0)),
        "centrality": vectors @ keywords.centre,
        "overlap": overlaps[terms],
        "overlap_gap": overlaps[terms] - overlaps.max(),
        "overlap_rank": log_ranks(overlaps[terms]),
        "popularity": popularity[terms],
        "usually_absent": keywords.absent[terms],
        "words": [min(len(keywords.term_stems[term]), 4) for term in terms],
        "coverage": coverage,
        "full_coverage": coverage > 0.999,
        "word_frequency": word_frequency[terms],
        "title_coverage": keywords.mean_over_words(dict.fromkeys(stems[:_TITLE_WORDS], 1.0))[terms],
        "present_cosine": vectors @ normalized(present_weights @ keywords.vectors[present]),
        "nearest_present": by_present.max(axis=1, initial=0),
        "with_present": np.sqrt(with_present[terms]),
        "with_near": np.sqrt(with_near[terms]),
        "company_rank": log_ranks((with_present + with_near)[terms]),
        "company_cosine": company_cosine,
        "company_cosine_gap": company_cosine - company_cosine.max(),
        "company_overlap": company_overlap,
        "company_overlap_gap": company_overlap - company_overlap.max(),
    }
    return KeywordCandidates(terms, {name: np.asarray(column, np.float32) for name, column in columns.items()})


def _softmax(closeness: Vectors) -> Vectors:
    weights = np.exp(closeness / _TEMPERATURE)
    return np.asarray(weights / weights.sum())
