"""How relevant each paper is, given a question and the papers that were kept and dropped.

With papers of both kinds, the score is that of a linear support vector machine. Before that it is the similarity to
the question and to the kept papers. The question counts for less with every paper that is kept.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from kpe_core.arrays import Floats
from kpe_core.collection.meaning import encoded, unit
from kpe_core.documents.document import Document

# A word, or one character of a script that puts no spaces between words.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = rf"[{_UNSPACED}]|[^\W{_UNSPACED}]{{2,}}"
_MOST_CHARACTERS = 10_000
_MOST_FEATURES = 200_000
_TOPIC_AXES = 32
_DENSE_WEIGHT = 0.5  # The length of the encoder's vector and of the topics' vector, beside 1 for the words.
# These two are the defaults of ASReview, whose authors tuned them on many reviews.
_PENALTY = 0.11
_KEPT_WEIGHT = 9.8  # Of all kept papers together, against all dropped ones.
_QUESTION_WEIGHT = 4.0
_QUESTION_WORDS_WEIGHT = 3.0  # Cosines in words are much smaller than those in meaning.
_DROPPED_WEIGHT = 0.25


class RelevanceRanker:
    """For `documents` with the `vectors` that `encoder` gave them. The features are computed once, when first used."""

    def __init__(self, documents: Sequence[Document], vectors: Floats, encoder: str) -> None:
        self._texts = [document.full_text[:_MOST_CHARACTERS] for document in documents]
        self._vectors, self._encoder = unit(vectors), encoder
        self._last_scores: tuple[object, Floats] = (None, np.zeros(len(documents)))
        self._last_question: tuple[str, Floats] = ("", np.zeros(len(documents)))

    def prepare(self) -> None:
        """Compute the features now."""
        _ = self._features

    def scores(self, question: str = "", kept: Sequence[int] = (), dropped: Sequence[int] = ()) -> Floats:
        """One for each document, and higher for a more relevant one. With nothing to go by, all are 0."""
        given = question, sorted(kept), sorted(dropped)
        last_given, scores = self._last_scores
        if given != last_given:
            scores = self._combined(*given)
            self._last_scores = given, scores
        return scores.copy()

    def _combined(self, question: str, kept: list[int], dropped: list[int]) -> Floats:
        scores = _QUESTION_WEIGHT / (1 + len(kept)) * self._similarity_to_question(question)
        if kept and dropped:
            return scores + _standardized(self._margins(kept, dropped))
        if kept:
            return scores + _standardized(self._similarity_to(kept))
        if dropped and question:
            return scores - _QUESTION_WEIGHT * _DROPPED_WEIGHT * _standardized(self._similarity_to(dropped))
        if dropped:  # Against the whole search, or the papers that are like no other would come first.
            return _standardized(self._similarity_to(list(range(len(scores)))) - self._similarity_to(dropped))
        return scores

    @cached_property
    def _words(self) -> tuple[Any, sparse.csr_array]:
        """The vectorizer, and the TF-IDF of the words and word pairs that two documents share."""
        from sklearn.feature_extraction.text import TfidfVectorizer

        vectorizer = TfidfVectorizer(
            token_pattern=_TOKEN, ngram_range=(1, 2), sublinear_tf=True, min_df=2, max_features=_MOST_FEATURES
        )
        try:
            return vectorizer, sparse.csr_array(vectorizer.fit_transform(self._texts))
        except ValueError:  # No two texts share a word.
            return None, sparse.csr_array((len(self._texts), 1))

    @cached_property
    def _features(self) -> sparse.csr_array:
        """The words, the encoder's vector, and a latent semantic analysis of the single words."""
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
        from sklearn.utils.extmath import randomized_svd

        vectorizer, words = self._words
        dense = [self._vectors]
        terms = vectorizer.get_feature_names_out() if vectorizer else []
        if single := [
            number for number, term in enumerate(terms) if " " not in term and term not in ENGLISH_STOP_WORDS
        ]:
            weights = words[:, single]
            lengths = np.sqrt((weights * weights).sum(axis=1)).clip(1e-12)
            weights = sparse.csr_array(weights / lengths[:, None])
            _, _, axes = randomized_svd(weights, min(_TOPIC_AXES, *weights.shape), n_iter=4, random_state=0)
            dense.append(unit(weights @ axes.T))
        return sparse.hstack([words, sparse.csr_array(_DENSE_WEIGHT * np.hstack(dense))], format="csr")

    def _margins(self, kept: list[int], dropped: list[int]) -> Floats:
        from sklearn.svm import LinearSVC

        rows = np.array(kept + dropped)
        is_kept = np.arange(len(rows)) < len(kept)
        weights = np.where(is_kept, _KEPT_WEIGHT / len(kept), 1 / len(dropped))
        machine = LinearSVC(C=_PENALTY, dual=True, tol=0.01, random_state=0)
        machine.fit(self._features[rows], is_kept, sample_weight=weights / weights.mean())
        return np.asarray(self._features @ machine.coef_[0])

    def _similarity_to(self, documents: list[int]) -> Floats:
        return np.asarray(self._features @ self._features[documents].mean(axis=0))

    def _similarity_to_question(self, question: str) -> Floats:
        """A weighted sum of the cosines in meaning and in words, standardized."""
        if not question:
            return np.zeros(len(self._texts))
        asked, similarity = self._last_question
        if asked != question:
            similarity = self._vectors @ unit(encoded([Document(text=question)], self._encoder)[0])
            vectorizer, words = self._words
            if vectorizer:
                similarity += _QUESTION_WORDS_WEIGHT * (words @ vectorizer.transform([question]).toarray()[0])
            similarity = _standardized(similarity)
            self._last_question = question, similarity
        return similarity


def _standardized(scores: Floats) -> Floats:
    return np.asarray((scores - scores.mean()) / max(scores.std(), 1e-12))
