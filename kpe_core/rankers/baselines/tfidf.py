"""TF-IDF: a noun phrase scores its own frequency times the weight of its words."""

import gzip
import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from kpe_core.arrays import Floats
from kpe_core.rankers.baselines.phrases import by_sum_of_words, vocabulary_of, words_to_read
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import Candidates, noun_phrases
from kpe_core.text.words import Words

SHIPPED = Path(__file__).with_name("frequencies.json.gz")
_SINGLE_WORD_WEIGHT = 0.5  # Chosen on validation abstracts and papers.


def document_frequencies(path: Path = SHIPPED) -> tuple[int, dict[str, int]]:
    """How many documents were counted, and in how many of them each word occurs."""
    stored = json.loads(gzip.decompress(path.read_bytes()))
    return stored["documents"], stored["counts"]


class TfIdf:
    """Score = the phrase's count × Σ over its words of (1 + ln tf) · ln((N + 1) / (df + 1)), halved for a single word.

    The sum alone would favour the longest runs of a long text, which occur once. The shipped N and df let it rank a
    document on its own.
    """

    def __init__(self, frequencies: Path = SHIPPED) -> None:
        self._documents, self._counts = document_frequencies(frequencies)

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the noun phrases."""
        candidates = noun_phrases(words_to_read(words, first_window))
        vocabulary, numbers = vocabulary_of(candidates.words)
        weights = (1 + np.log(np.bincount(numbers))) * self.rarity(vocabulary)
        counts = np.bincount(candidates.phrases)[candidates.phrases]
        scores = counts * by_sum_of_words(candidates, weights[numbers]).scores
        scores[candidates.lengths == 1] *= _SINGLE_WORD_WEIGHT
        return Ranking(candidates=candidates, scores=scores)

    def word_sums(self, candidates: Candidates) -> Floats:
        """[occurrences]: the plain sum of its words' tf · idf."""
        vocabulary, numbers = vocabulary_of(candidates.words)
        weights = np.bincount(numbers) * self.rarity(vocabulary)
        return by_sum_of_words(candidates, weights[numbers]).scores

    def rarity(self, vocabulary: Iterable[str]) -> Floats:
        """Each word's ln((N + 1) / (df + 1))."""
        containing = np.array([self._counts.get(word, 0) for word in vocabulary])
        return np.asarray(np.log((self._documents + 1) / (containing + 1)))
