"""TF-IDF: a noun phrase scores the sum of its words' frequency times rarity."""

import gzip
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kpe_core.rankers.baselines.phrases import by_sum_of_words, vocabulary_of, words_to_read
from kpe_core.rankers.ranking import Ranking
from kpe_core.runtime.storage import write_atomically
from kpe_core.text.candidates import noun_phrases
from kpe_core.text.words import Words

SHIPPED = Path(__file__).with_name("frequencies.json.gz")
_FEWEST_DOCUMENTS = 3


@dataclass(frozen=True)
class Frequencies:
    """In how many of `documents` each word occurs. The shipped counts let TF-IDF rank a document on its own."""

    documents: int
    counts: Mapping[str, int]

    @classmethod
    def count(cls, documents: Iterable[Words]) -> "Frequencies":
        """Count over `documents`, leaving out the rarest words."""
        counts: Counter[str] = Counter()
        total = 0
        for words in documents:
            counts.update(vocabulary_of(words)[0])
            total += 1
        return cls(total, {word: count for word, count in sorted(counts.items()) if count >= _FEWEST_DOCUMENTS})

    def save(self, path: Path) -> None:
        """Write the same bytes for the same counts."""
        content = json.dumps({"documents": self.documents, "counts": self.counts})
        write_atomically(path, gzip.compress(content.encode(), mtime=0))

    @classmethod
    def load(cls, path: Path) -> "Frequencies":
        """Read what `save` wrote."""
        return cls(**json.loads(gzip.decompress(path.read_bytes())))


class TfIdf:
    """A word scores tf · ln((N + 1) / (df + 1))."""

    def __init__(self, frequencies: Frequencies | None = None) -> None:
        self._frequencies = frequencies or Frequencies.load(SHIPPED)

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the noun phrases."""
        words = words_to_read(words, first_window)
        vocabulary, numbers = vocabulary_of(words)
        containing = np.array([self._frequencies.counts.get(word, 0) for word in vocabulary])
        weights = np.bincount(numbers) * np.log((self._frequencies.documents + 1) / (containing + 1))
        return by_sum_of_words(noun_phrases(words), weights[numbers])
