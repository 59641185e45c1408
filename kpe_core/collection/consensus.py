"""Themes by consensus: the documents that stay together when many samples of the collection are clustered."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.hierarchy import linkage, to_tree
from scipy.spatial.distance import squareform

from kpe_core.arrays import Floats, Indices
from kpe_core.collection.clusters import CLEAR, MOST_FOUND, clusters, cut, gaps_between, nearest_others, silhouette
from kpe_core.collection.encoded import EncodedCollection
from kpe_core.collection.meaning import unit

SAMPLES = 32
SAMPLED_SHARE = 0.6
_SUB_THEME_SAMPLES = 8
_NEIGHBOURS = 7
_MOST_LINKED = 2_000  # Linkage takes time with the square of this. The other documents join the nearest cluster.
_THEMES_A_ROOT = 0.7  # One subject has no true number of parts, so it gets this many times √documents.
_COUNT_RANGE = (0.7, 1.4)  # The samples' numbers of clusters, over that of the themes.
_WORD_WEIGHTS = (0.4, 0.6, 0.9, 1.1)  # The samples take turns at these weights of the word axes, over the usual one.
_FEWEST_A_THEME = 4  # With fewer documents for each theme, samples say too little to agree on.
_FEWEST_OF_ONE_SUBJECT, _SHARE_OF_ONE_SUBJECT = 100, 0.6
_SMALLEST_THEME = 6
_REASSIGNMENTS = 3


class Consensus:
    """Clusters parts of one collection. It keeps the samples' clusters, which also measure a theme's stability.

    Copies of a text count once, and stay together.
    """

    def __init__(self, collection: EncodedCollection) -> None:
        self._collection = collection
        self._sampled: dict[tuple[bytes, int, bool], sparse.csr_array] = {}

    def labels(self, members: Indices, count: int | None, even: bool) -> Indices:
        """A label from 0 for each of the `members`: of exactly `count` themes, or else of a number that suits them."""
        originals, copies = np.unique(self._collection.originals[members], return_inverse=True)
        vectors = self._collection.vectors[originals]
        smallest = 0
        if count is None:
            count, is_clear = _suitable_count(vectors)
            smallest = 0 if is_clear else min(_SMALLEST_THEME, len(originals) // (2 * count))
        if count == 1 or len(originals) < _FEWEST_A_THEME * count:
            return clusters(vectors, count, even=even)[copies]
        sampled = self._sampled_clusters(originals, count, even)
        labels = _agreed(sampled, count, smallest)
        # If small themes were dissolved, the stability of the others is still measured on these samples.
        self._sampled.setdefault((originals.tobytes(), int(labels.max()) + 1, even), sampled)
        return labels[copies]

    def stabilities(self, themes: list[Indices], count: int, even: bool) -> list[float]:
        """For each of some sibling `themes`, its Jaccard index with the most similar cluster, as the samples' mean."""
        originals = np.unique(self._collection.originals[np.concatenate(themes)])
        sampled = self._sampled_clusters(originals, max(1, min(count, len(originals))), even)
        sample_of = np.zeros(sampled.shape[1], dtype=np.int64)
        sample_of[sampled.indices] = np.tile(np.arange(_sample_count(even)), len(originals))
        sizes, stabilities = sampled.sum(axis=0), []
        for members in themes:
            rows = np.searchsorted(originals, np.unique(self._collection.originals[members]))
            shared = sampled[rows].sum(axis=0)
            best = np.zeros(_sample_count(even))
            np.maximum.at(best, sample_of, shared / (sizes + len(rows) - shared))
            stabilities.append(float(best.mean()))
        return stabilities

    def _sampled_clusters(self, originals: Indices, count: int, even: bool) -> sparse.csr_array:
        """[documents, the clusters of all samples]: 1 where a document is in a cluster, or nearest to it."""
        key = originals.tobytes(), count, even
        if key not in self._sampled:
            hashes = np.array([int(self._collection.keys[number][-15:], 16) for number in originals], dtype=np.uint64)
            width = self._collection.meanings.shape[1]
            self._sampled[key] = _cluster_samples(self._collection.vectors[originals], width, hashes, count, even)
        return self._sampled[key]


def _sample_count(even: bool) -> int:
    return _SUB_THEME_SAMPLES if even else SAMPLES


def _suitable_count(vectors: Floats) -> tuple[int, bool]:
    """A number of themes, and whether they are clearly apart.

    Several subjects show in the silhouette, which then gives their number. One subject with some strays does too.
    """
    labels = clusters(vectors[:_MOST_LINKED])
    sizes = np.bincount(labels)
    has_one_subject = sizes.max() >= max(_FEWEST_OF_ONE_SUBJECT, _SHARE_OF_ONE_SUBJECT * len(labels))
    if len(sizes) == 1 or (silhouette(vectors[:_MOST_LINKED], labels) >= CLEAR and not has_one_subject):
        return len(sizes), True
    fewest = len(sizes) if len(vectors) < _FEWEST_OF_ONE_SUBJECT else 2  # A few documents can have many subjects.
    return min(MOST_FOUND, max(fewest, round(_THEMES_A_ROOT * len(vectors) ** 0.5))), False


def _cluster_samples(
    vectors: Floats, encoder_width: int, hashes: NDArray[np.uint64], count: int, even: bool
) -> sparse.csr_array:
    """A document's own hash decides which samples have it, so another document more or fewer changes none of them.

    Where the themes are not clearly apart, the samples differ in their number of clusters too.
    """
    samples, linked = _sample_count(even), min(len(vectors), _MOST_LINKED)
    counts = np.full(samples, count)
    if not even and count > 1 and silhouette(vectors[:linked], clusters(vectors[:linked], count)) < CLEAR:
        counts = np.round(count * np.geomspace(*_COUNT_RANGE, samples)).astype(np.int64).clip(2)
    neighbours = min(_NEIGHBOURS, linked // max(40, 5 * count))
    labels = np.zeros((len(vectors), samples), dtype=np.int64)
    for turn, weight in enumerate(_WORD_WEIGHTS):
        weighted = np.hstack([vectors[:, :encoder_width], weight * vectors[:, encoder_width:]])
        view = unit(np.asarray(weighted, dtype=np.float32))
        nearest = nearest_others(view[:linked], 3 * neighbours)
        for sample in range(turn, samples, len(_WORD_WEIGHTS)):
            is_sampled = _is_sampled(hashes[:linked], sample)
            if is_sampled.sum() < max(2, counts[sample]):
                is_sampled[:] = True
            chosen = view[:linked][is_sampled]
            smooth = _smoothed(chosen, nearest, is_sampled, neighbours)
            groups = [[0]]
            if len(chosen) > 1:
                tree = to_tree(linkage(gaps_between(smooth), "ward" if even else "average"))
                groups = cut(tree, min(int(counts[sample]), len(chosen)))
            labels[:, sample] = (view @ unit(np.array([chosen[group].mean(axis=0) for group in groups])).T).argmax(1)
    columns = labels + np.concatenate([[0], np.cumsum(labels.max(axis=0) + 1)[:-1]])
    starts = np.arange(0, columns.size + 1, samples)
    return sparse.csr_array((np.ones(columns.size, dtype=np.float32), columns.ravel(), starts))


def _is_sampled(hashes: NDArray[np.uint64], sample: int) -> NDArray[np.bool_]:
    """Multiplicative hashing, with another odd factor for each sample."""
    factor = np.uint64((2 * (sample + 1) * 0x9E3779B97F4A7C15 + 1) % 2**64)
    return np.asarray((hashes * factor) >> np.uint64(40) < SAMPLED_SHARE * 2**24)


def _smoothed(chosen: Floats, nearest: Indices, is_sampled: NDArray[np.bool_], neighbours: int) -> Floats:
    """Each sampled vector is drawn twice towards its nearest `neighbours` in the sample."""
    nearest = nearest[is_sampled]
    are_linked = is_sampled[nearest] & (is_sampled[nearest].cumsum(axis=1) <= neighbours)
    places = are_linked.nonzero()[0], (is_sampled.cumsum() - 1)[nearest[are_linked]]
    links = sparse.csr_array((np.ones(len(places[0]), dtype=np.float32), places), shape=(len(chosen), len(chosen)))
    for _ in range(2):
        chosen = unit(chosen + links @ chosen)
    return chosen


def _agreed(sampled: sparse.csr_array, count: int, smallest: int) -> Indices:
    """Average linkage on how often two documents are apart. Each then joins the theme that it is most often with.

    A theme of fewer documents than `smallest` is dissolved.
    """
    linked = sampled[:_MOST_LINKED].toarray()
    together = linked @ linked.T
    groups = cut(to_tree(linkage(squareform(together.max() - together, checks=False), "average")), count)
    labels = _most_often_with(sampled, groups)
    while empty := set(range(count)) - set(labels.tolist()):
        for label in empty:
            labels[groups[label]] = label
    for _ in range(_REASSIGNMENTS):
        moved = _most_often_with(sampled, [np.flatnonzero(labels == label).tolist() for label in range(count)])
        if len(np.unique(moved)) == count:
            labels = moved
    sizes = np.bincount(labels)
    if sizes.min() < smallest:
        large = np.flatnonzero(sizes >= smallest)
        nearest = _most_often_with(sampled, [np.flatnonzero(labels == label).tolist() for label in large])
        labels = np.where(sizes[labels] >= smallest, np.searchsorted(large, labels), nearest)
    return labels


def _most_often_with(sampled: sparse.csr_array, groups: list[list[int]]) -> Indices:
    return np.asarray((sampled @ np.array([sampled[group].mean(axis=0) for group in groups]).T).argmax(axis=1))
