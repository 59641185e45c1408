"""TF-IDF: a noun phrase scores the sum of its words' frequency times rarity."""

import gzip
import json
from pathlib import Path

import numpy as np

from kpe_core.rankers.baselines.phrases import by_sum_of_words, vocabulary_of, words_to_read
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import noun_phrases
from kpe_core.text.words import Words

SHIPPED = Path(__file__).with_name("frequencies.json.gz")


class TfIdf:
    """A word scores tf · ln((N + 1) / (df + 1)). The shipped N and df let it rank a document on its own."""

    def __init__(self, frequencies: Path = SHIPPED) -> None:
        stored = json.loads(gzip.decompress(frequencies.read_bytes()))
        self._documents, self._counts = stored["documents"], stored["counts"]

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the noun phrases."""
        words = words_to_read(words, first_window)
        vocabulary, numbers = vocabulary_of(words)
        containing = np.array([self._counts.get(word, 0) for word in vocabulary])
        weights = np.bincount(numbers) * np.log((self._documents + 1) / (containing + 1))
        return by_sum_of_words(noun_phrases(words), weights[numbers])
