"""TextRank, SingleRank and PositionRank: PageRank over a graph of nouns and adjectives that occur near each other."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from kpe_core.arrays import Floats, Indices
from kpe_core.rankers.baselines.pagerank import pagerank
from kpe_core.rankers.baselines.phrases import by_sum_of_words, vocabulary_of, words_to_read
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import noun_phrases
from kpe_core.text.words import Words


@dataclass(frozen=True, kw_only=True)
class WordGraph:
    """Words are joined within a `window` of words; a noun phrase scores the sum of its words' ranks.

    With `weighted`, an edge weighs as many times as its words meet. With `positional`, the walk restarts at a word
    in proportion to the sum of 1 / position over its occurrences.
    """

    window: int
    weighted: bool
    positional: bool = False

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the noun phrases."""
        words = words_to_read(words, first_window)
        candidates = noun_phrases(words)
        return by_sum_of_words(candidates, self.word_ranks(words) if len(candidates) else np.zeros(len(words)))

    def word_ranks(self, words: Words) -> Floats:
        """[words]: the PageRank of each noun and adjective, and 0 for every other word."""
        positions = np.flatnonzero([tag.startswith(("NN", "JJ")) for tag in words.tags])
        distinct, nodes = np.unique(vocabulary_of(words)[1][positions], return_inverse=True)
        restart = np.bincount(nodes, weights=1 / (positions + 1)).astype(np.float64) if self.positional else None
        ranks = np.zeros(len(words))
        ranks[positions] = pagerank(self._edges(positions, nodes, len(distinct)), restart=restart)[nodes]
        return ranks

    def _edges(self, positions: Indices, nodes: Indices, size: int) -> sparse.csr_array:
        edges = sparse.csr_array((size, size))
        for step in range(1, self.window):
            left, right = nodes[:-step], nodes[step:]
            near = (positions[step:] - positions[:-step] < self.window) & (left != right)
            ends = np.minimum(left, right)[near], np.maximum(left, right)[near]
            edges += sparse.csr_array((np.ones(near.sum()), ends), shape=(size, size))
        return edges if self.weighted else edges.sign()


def text_rank() -> WordGraph:
    """Mihalcea and Tarau (2004), with every noun phrase scored rather than only runs of the best third of words."""
    return WordGraph(window=2, weighted=False)


def single_rank() -> WordGraph:
    """Wan and Xiao (2008)."""
    return WordGraph(window=10, weighted=True)


def position_rank() -> WordGraph:
    """Florescu and Caragea (2017)."""
    return WordGraph(window=10, weighted=True, positional=True)
