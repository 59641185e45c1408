"""A forest of terms in the disk: its trees hang from the centre, and branches of like meaning lie side by side."""

from collections import defaultdict

import numpy as np

from kpe_core.arrays import Floats, Indices
from kpe_core.geometry.trees import alike_in_turn, tree_layout

_MOST_ORDERED_EXACTLY = 300


def in_turn(parents: Indices, vectors: Floats) -> list[int]:
    """The terms from the roots down, each before its children, and siblings so that neighbours are alike."""
    children: dict[int, list[int]] = defaultdict(list)
    for term in np.lexsort(vectors[:, :2].T).tolist():  # So that the order in which they came makes no difference.
        children[int(parents[term])].append(term)
    order: list[int] = []
    waiting = [(-1, -1, -1)]  # A term, and those before and after its branch.
    while waiting:
        term, before, after = waiting.pop()
        order.append(term)
        siblings = [children[term][place] for place in _alike(vectors[children[term]])]
        if not siblings:
            continue
        if term < 0:
            before, after = siblings[-1], siblings[0]  # The roots close a circle.
        elif _fit_better_reversed(vectors[siblings], vectors[before], vectors[after]):
            siblings.reverse()
        row = [before, *siblings, after]
        waiting += reversed(list(zip(siblings, row, row[2:], strict=False)))
    return order[1:]


def _fit_better_reversed(siblings: Floats, before: Floats, after: Floats) -> bool:
    """A row of alike siblings can run either way. Each of its ends should face the branch that it is more like."""
    return bool((siblings[-1] - siblings[0]) @ (before - after) > 0)


def _alike(vectors: Floats) -> list[int]:
    if len(vectors) <= _MOST_ORDERED_EXACTLY:
        return alike_in_turn(vectors)
    flat, _, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    return list(np.argsort(np.arctan2(flat[:, 1], flat[:, 0])).tolist())


def tops_of(parents: Indices) -> Indices:
    """The root of each term's tree."""
    tops = np.arange(len(parents))
    while (parents[tops] >= 0).any():
        tops = np.where(parents[tops] >= 0, parents[tops], tops)
    return tops


def forest_places(
    parents: Indices, vectors: Floats, *, shares: Floats | None = None, room: float = 0.2, step: float = 0.7
) -> Floats:
    """[terms, 2] in the unit disk. The origin is left free for whatever the roots hang from.

    A branch's sector goes by the sum of its terms' `shares`, or else by its leaves.
    """
    order = in_turn(parents, vectors)
    places = np.zeros(len(parents) + 1, dtype=np.int64)  # The last is that of the parent -1.
    places[order] = np.arange(1, len(order) + 1)
    nodes = [-1, *places[parents[order]].tolist()]
    weights = None if shares is None else np.concatenate([[0.0], shares[order]])
    if weights is not None:
        for node in range(len(order), 0, -1):
            weights[nodes[node]] += weights[node]
    return tree_layout(nodes, weights=weights, room=room, step=step).disk[places[:-1]]


def term_places(parents: Indices, vectors: Floats) -> Floats:
    """`forest_places`, but a tree that holds most of the terms has its root at the origin."""
    sizes = np.bincount(tops_of(parents), minlength=1)
    if 2 * sizes.max() <= len(parents):
        return forest_places(parents, vectors)
    root = sizes.argmax()
    others = np.delete(parents, root)
    others = np.where(others == root, -1, others - (others > root))
    return np.insert(forest_places(others, np.delete(vectors, root, axis=0)), root, 0.0, axis=0)
