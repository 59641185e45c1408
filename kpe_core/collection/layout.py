"""Where a map's themes, documents and phrases lie: a tree in the disk, whose last branches end in circles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from kpe_core.arrays import Floats, Indices
from kpe_core.geometry.trees import TreeLayout, tree_layout

_AREA_A_DOCUMENT = 0.05
_SMALLEST_CIRCLE = 0.5
_GAP = 0.07
_ROOM_OF_A_FORK = 0.42
_ROOM_OF_A_NAME = 1.15  # Between the centre and the circle of a theme that has no sub-themes.
_PHRASES_BEYOND = 0.4
_GOLDEN_ANGLE = np.pi * (3 - 5**0.5)
_MOST_ARRANGED = 600  # In one circle. Only copies of one text make a larger one.


@dataclass(frozen=True, eq=False)
class MapLayout:
    """The `tree` of the collection (node 0) and its themes; each node's circle's radius, or 0; the `documents`."""

    tree: TreeLayout
    radii: Floats
    documents: Floats

    def fan(self, node: int, count: int) -> Floats:
        """Places for phrases beyond a node's circle, the first straight ahead and the others to either side."""
        turns = np.array([(place + 1) // 2 * (-1) ** place for place in range(count)])
        ahead = np.tanh((self.radii[node] + _PHRASES_BEYOND) / 2) * np.exp(0.42j * turns)
        return _carried(ahead, self.tree, node)


def map_layout(parents: Sequence[int], members: Sequence[Indices], vectors: Floats) -> MapLayout:
    """Every document gets the same area, so a larger collection lies nearer the rim, and opens up when it is moved."""
    sizes = np.array([len(documents) for documents in members], dtype=np.float64)
    ends = ~np.isin(np.arange(len(parents)), parents)
    radii = ends * np.arccosh(1 + _AREA_A_DOCUMENT * sizes / (2 * np.pi)).clip(_SMALLEST_CIRCLE)
    weights = np.sinh(radii + _GAP) * ends
    for node in range(len(parents) - 1, 0, -1):
        weights[parents[node]] += weights[node]
    room = np.where(ends, radii + _GAP, _ROOM_OF_A_FORK)
    stems = np.where(np.equal(parents, 0), _ROOM_OF_A_NAME, 0.45)
    tree = tree_layout(parents, weights=weights, room=room, step=np.where(ends, radii + stems, 0.95))
    documents = np.zeros((len(vectors), 2))
    for node in np.flatnonzero(ends).tolist():
        documents[members[node]] = _carried(_arranged(vectors[members[node]], radii[node]), tree, node)
    return MapLayout(tree, radii, documents)


def _arranged(vectors: Floats, radius: float) -> NDArray[np.complex128]:
    """Evenly spread seats, as in a sunflower, given out so that they follow the first two principal components."""
    count = len(vectors)
    steps = np.arange(count)
    distances = np.arccosh(1 + (np.cosh(0.92 * radius) - 1) * (steps + 2) / (count + 2))
    seats: NDArray[np.complex128] = np.tanh(distances / 2) * np.exp(1j * _GOLDEN_ANGLE * steps)
    if not 2 < count <= _MOST_ARRANGED:
        return seats
    centred = vectors - vectors.mean(axis=0)
    axes = np.linalg.eigh(centred @ centred.T)[1][:, -2:]
    axes *= np.where(axes[0] < 0, -1, 1)  # The library chooses the signs.
    given: Indices = linear_sum_assignment(axes @ np.stack([seats.real, seats.imag]), maximize=True)[1]
    return seats[given]


def _carried(points: NDArray[np.complex128], tree: TreeLayout, node: int) -> Floats:
    """Points around the origin, moved to lie around a node, with the x-axis pointing outwards."""
    out = np.tanh(tree.distances[node] / 2)
    moved = np.exp(1j * tree.angles[node]) * (points + out) / (1 + out * points)
    return np.stack([moved.real, moved.imag], axis=1)
