"""A tree in the disk, laid out to be read: a sector for each branch, and each node as far in as it has room."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kpe_core.arrays import Floats

_FARTHEST = 20.0  # From the origin. Beyond it, coordinates would round to the rim.


@dataclass(frozen=True, eq=False)
class TreeLayout:
    """Each node's distance from the origin, its angle, and half the angle of the sector that its branch keeps to."""

    distances: Floats
    angles: Floats
    spreads: Floats

    @property
    def disk(self) -> Floats:
        """The nodes in the unit disk, [n, 2]."""
        return np.asarray(
            np.tanh(self.distances / 2)[:, None] * np.stack([np.cos(self.angles), np.sin(self.angles)], 1)
        )


def tree_layout(
    parents: Sequence[int], *, weights: Floats | None = None, room: Floats | float = 0.2, step: Floats | float = 0.7
) -> TreeLayout:
    """`parents` has each node's parent, or -1 for the one root, which goes at the origin.

    Children share their parent's sector clockwise in the order given, by their `weights`: by default, their leaves.
    A node lies at least `step` beyond its parent, and so far out that a circle of radius `room` fits in its sector:
    at a distance d, a sector of half angle θ holds one of radius r with sinh r = sinh d sin θ. Room grows
    exponentially with d, so ten times the nodes need only 2.3 units more.
    """
    count = len(parents)
    children: list[list[int]] = [[] for _ in range(count + 1)]
    for node, parent in enumerate(parents):
        children[parent].append(node)
    order = children[-1][:1]
    for node in order:
        order += children[node]
    if len(order) != count:
        raise ValueError("A tree has one root and no cycle.")
    if weights is None:
        weights = np.ones(count)
        for node in reversed(order):
            weights[node] = max(1, weights[children[node]].sum())
    rooms, steps = np.broadcast_to(room, count), np.broadcast_to(step, count)
    distances, angles, spreads = np.zeros(count), np.full(count, -np.pi / 2), np.full(count, np.pi)
    for node in order:
        if siblings := children[node]:
            spreads[siblings] = spreads[node] * weights[siblings] / weights[siblings].sum()
            angles[siblings] = angles[node] + spreads[node] - 2 * spreads[siblings].cumsum() + spreads[siblings]
            needed = np.arcsinh(np.sinh(rooms[siblings]) / np.sin(spreads[siblings].clip(max=np.pi / 2)))
            distances[siblings] = np.maximum(distances[node] + steps[siblings], needed)
    return TreeLayout(distances * min(1, _FARTHEST / distances.max(initial=1)), angles, spreads)


def alike_in_turn(vectors: Floats) -> list[int]:
    """An order of [n, d] in which neighbours are alike: the optimal leaf order of Ward's tree."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(vectors) < 3:
        return list(range(len(vectors)))
    return list(leaves_list(linkage(vectors, "ward", optimal_ordering=True)).tolist())
