"""Groups of unit vectors: agglomerative clustering, after each vector has been drawn towards its neighbours."""

import numpy as np
from scipy.cluster.hierarchy import ClusterNode, linkage, to_tree
from scipy.spatial.distance import squareform

from kpe_core.arrays import Floats, Indices
from kpe_core.collection.meaning import unit

MOST_FOUND = 30
_NEIGHBOURS = 10
_MOST_LINKED = 3_000  # Linkage takes memory with the square of this. The other vectors join the nearest group.
_ROWS_AT_ONCE = 500
CLEAR = 0.15  # The silhouette of a collection that has several subjects.
_SMALLEST_SHARE = 1 / 8  # Of an even share.


def nearest_others(vectors: Floats, count: int) -> Indices:
    """[n, min(count, n - 1)]: each vector's nearest others by cosine, nearest first."""
    count, single = min(count, len(vectors) - 1), vectors.astype(np.float32)
    blocks = []
    for first in range(0, len(single), _ROWS_AT_ONCE):
        gaps = -single[first : first + _ROWS_AT_ONCE] @ single.T
        np.fill_diagonal(gaps[:, first:], np.inf)
        some = np.argpartition(gaps, count, axis=1)[:, :count]
        blocks.append(np.take_along_axis(some, np.take_along_axis(gaps, some, 1).argsort(axis=1, kind="stable"), 1))
    return np.concatenate(blocks)


def clusters(vectors: Floats, count: int | None = None, *, even: bool = False) -> Indices:
    """A label from 0 for each vector: of exactly `count` groups, or else of the number that parts them best.

    Average linkage lets groups differ in size, as subjects do; Ward's makes them more `even`. For a given count both
    are tried, and the silhouette chooses between them as it does between counts.
    The vectors must come in an order that says nothing about them, since the first ones stand for all.
    """
    if len(vectors) < 2 or count == 1:
        return np.zeros(len(vectors), dtype=np.int64)
    near = nearest_others(vectors, min(_NEIGHBOURS, len(vectors) // max(30, 3 * (count or 0))))
    smooth = vectors
    for _ in range(2):
        smooth = unit(smooth + sum(smooth[column] for column in near.T))
    gaps = gaps_between(smooth[:_MOST_LINKED])
    methods = ["ward"] if even else ["average", "ward"] if count else ["average"]
    counts = [count] if count else range(2, min(MOST_FOUND, int(len(vectors) ** 0.5)) + 1)
    trees = [to_tree(linkage(gaps, method)) for method in methods]
    tried = [_labels(vectors, cut(tree, number)) for tree in trees for number in counts]
    scored = [(silhouette(vectors, labels), labels) for labels in tried]
    if not count and len(scored) > 3 and max(score for score, _ in scored) < CLEAR:
        scored = scored[1:]  # One subject has no true number of parts, and two say too little.
    return max(scored, key=lambda pair: pair[0])[1] if scored else np.zeros(len(vectors), dtype=np.int64)


def gaps_between(vectors: Floats) -> Floats:
    """The Euclidean distance of each pair of unit vectors, in the condensed form that linkage takes."""
    return np.asarray(np.sqrt(squareform(2 - 2 * vectors @ vectors.T, checks=False).clip(0)))


def cut(root: ClusterNode, count: int) -> list[list[int]]:
    """Undo the last merges until there are `count` groups of some size. A few strays make no group."""
    smallest = max(2, int(_SMALLEST_SHARE * root.count / count))
    while True:
        loose, firm = [root], list[ClusterNode]()
        while loose and len(loose) + len(firm) < count:
            loosest = loose.pop(max(range(len(loose)), key=lambda place: loose[place].dist))
            halves = [half for half in (loosest.left, loosest.right) if half and half.count >= smallest]
            loose += halves
            firm += [] if halves else [loosest]
        if loose or smallest == 1:
            return [group.pre_order() for group in loose + firm]
        smallest //= 2


def _labels(vectors: Floats, groups: list[list[int]]) -> Indices:
    """Each vector joins the group whose centre is nearest. No group is left empty."""
    labels: Indices = (vectors @ unit(np.array([vectors[group].mean(axis=0) for group in groups])).T).argmax(axis=1)
    while empty := set(range(len(groups))) - set(labels.tolist()):
        for label in empty:
            labels[groups[label]] = label
    return labels


def silhouette(vectors: Floats, labels: Indices) -> float:
    """Rousseeuw's silhouette under the cosine distance, whose mean to a group is that to the group's mean."""
    members = np.eye(labels.max() + 1)[labels]
    sizes, is_member = members.sum(axis=0), members.astype(bool)
    totals = sizes - vectors @ (members.T @ vectors).T
    inside, outside = (
        totals[is_member] / (sizes[labels] - 1).clip(1),
        np.where(is_member, np.inf, totals / sizes).min(axis=1),
    )
    return float(((sizes[labels] > 1) * (outside - inside) / np.maximum(inside, outside).clip(1e-6)).mean())
