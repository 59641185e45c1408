"""TopicRank and MultipartiteRank: PageRank over phrases that are grouped into topics by the stems they share."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from kpe_core.arrays import Floats, Indices
from kpe_core.rankers.baselines.pagerank import pagerank
from kpe_core.rankers.baselines.phrases import by_phrase, first_occurrences, words_to_read
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import Candidates, noun_phrases
from kpe_core.text.words import Words

# Both graphs are complete, so a long document's is bounded: to its most frequent phrases, of which the
# occurrences are joined only to this many that follow. The other phrases score 0.
MOST_PHRASES = 600
_REACH = 1_000
_TOPIC_DISTANCE = 0.74  # Phrases of a topic share more than a quarter of their stems, on average.
_FIRST_PHRASE_BOOST = 1.1


@dataclass(frozen=True, eq=False)
class Topics:
    """The graph's `phrases` in order of first occurrence, the topic of each, and their `closeness`.

    Closeness is [phrases, phrases]: the sum of 1 / distance over pairs of occurrences, and 0 within a topic.
    """

    phrases: Indices
    topics: Indices
    closeness: Floats

    @classmethod
    def of(cls, candidates: Candidates) -> "Topics":
        """Cluster by average linkage on the Jaccard distance of stems."""
        phrases = np.sort(np.argsort(-np.bincount(candidates.phrases), kind="stable")[:MOST_PHRASES])
        topics = _cluster(
            [set(map(candidates.words.language.stem, candidates.keys[phrase].split())) for phrase in phrases]
        )
        return cls(phrases, topics, _closeness(candidates, phrases) * (topics[:, None] != topics))

    @property
    def members(self) -> sparse.csr_array:
        """[phrases, topics]: 1 for each phrase's topic."""
        return sparse.csr_array((np.ones(len(self.topics)), (np.arange(len(self.topics)), self.topics)))

    @property
    def firsts(self) -> Indices:
        """[topics]: where in `phrases` each topic's first phrase is."""
        return np.unique(self.topics, return_index=True)[1]


def _cluster(stems: list[set[str]]) -> Indices:
    if len(stems) < 2:
        return np.zeros(len(stems), dtype=np.int64)
    columns: dict[str, int] = {}
    places = [(row, columns.setdefault(word, len(columns))) for row, own in enumerate(stems) for word in own]
    contains = sparse.csr_array((np.ones(len(places)), tuple(np.array(places).T)))
    shared, sizes = (contains @ contains.T).toarray(), contains.sum(axis=1)
    either = sizes[:, None] + sizes - shared
    tree = linkage(squareform((either - shared) / either, checks=False), method="average")
    return np.asarray(fcluster(tree, _TOPIC_DISTANCE, criterion="distance") - 1, dtype=np.int64)


def _closeness(candidates: Candidates, phrases: Indices) -> Floats:
    kept = np.isin(candidates.phrases, phrases)
    nodes = np.searchsorted(phrases, candidates.phrases[kept])
    starts, lasts = candidates.starts[kept], candidates.ends[kept] - 1
    size = len(phrases)
    sums = np.zeros(size * size)
    for step in range(1, min(len(nodes), _REACH + 1)):
        np.add.at(sums, nodes[:-step] * size + nodes[step:], 1 / (starts[step:] - lasts[:-step]))
    forward = sums.reshape(size, size)
    return forward + forward.T


class TopicRank:
    """Bougouin et al. (2013): topics are ranked, and each is named by its first phrase. The others score 0."""

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the noun phrases."""
        candidates = noun_phrases(words_to_read(words, first_window))
        scores = np.zeros(len(candidates.keys))
        if len(candidates):
            graph = Topics.of(candidates)
            members = graph.members
            scores[graph.phrases[graph.firsts]] = pagerank(np.triu(members.T @ graph.closeness @ members))
        return by_phrase(candidates, scores)


class MultipartiteRank:
    """Boudin (2018): phrases are ranked, with edges only between topics.

    The edges into a topic's first phrase gain α · e^(1/position) times those into the topic's other phrases.
    """

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the noun phrases."""
        candidates = noun_phrases(words_to_read(words, first_window))
        scores = np.zeros(len(candidates.keys))
        if len(candidates):
            graph = Topics.of(candidates)
            firsts, weights = graph.firsts, graph.closeness.copy()
            into_others = weights @ graph.members - weights[:, firsts]
            positions = candidates.starts[first_occurrences(candidates)[graph.phrases[firsts]]] + 1
            weights[:, firsts] += _FIRST_PHRASE_BOOST * np.exp(1 / positions) * into_others
            scores[graph.phrases] = pagerank(weights, directed=True)
        return by_phrase(candidates, scores)
