"""TF-IDF: a noun phrase scores the sum of its words' frequency times rarity."""

import gzip
import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from kpe_core.arrays import Floats
from kpe_core.rankers.baselines.phrases import by_sum_of_words, vocabulary_of, words_to_read
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import noun_phrases
from kpe_core.text.words import Words

SHIPPED = Path(__file__).with_name("frequencies.json.gz")


def document_frequencies(path: Path = SHIPPED) -> tuple[int, dict[str, int]]:
    """How many documents were counted, and in how many of them each word occurs."""
    stored = json.loads(gzip.decompress(path.read_bytes()))
    return stored["documents"], stored["counts"]


class TfIdf:
    """A word scores tf · ln((N + 1) / (df + 1)). The shipped N and df let it rank a document on its own."""

    def __init__(self, frequencies: Path = SHIPPED) -> None:
        self._documents, self._counts = document_frequencies(frequencies)

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the noun phrases."""
        words = words_to_read(words, first_window)
        vocabulary, numbers = vocabulary_of(words)
        weights = np.bincount(numbers) * self.rarity(vocabulary)
        return by_sum_of_words(noun_phrases(words), weights[numbers])

    def rarity(self, vocabulary: Iterable[str]) -> Floats:
        """Each word's ln((N + 1) / (df + 1))."""
        containing = np.array([self._counts.get(word, 0) for word in vocabulary])
        return np.asarray(np.log((self._documents + 1) / (containing + 1)))
