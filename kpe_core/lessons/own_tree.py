"""Lesson 7: a person's own tree in the disk and in the plane, each with as little distortion as can be found."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from kpe_core.geometry.tree_fits import Fit, hops_of, in_disk, in_plane
from kpe_core.runtime.errors import KpeError

FEWEST_NODES, MOST_NODES = 3, 300
_EDGES = (0.25, 0.5, 1.0, 2.0)
_FARTHEST = 18.0  # From the root. Beyond it, a browser's numbers cannot tell neighbours apart.


def check_size(count: int) -> None:
    """Every pair of nodes is fitted, so the time grows with the square of their number."""
    if not FEWEST_NODES <= count <= MOST_NODES:
        raise KpeError(
            f"This lesson draws {FEWEST_NODES} to {MOST_NODES} terms, and there are {count:,}. "
            + ("Add some, a term a line." if count < FEWEST_NODES else "Keep a part, or use kpe hierarchy.")
        )


def drawings_of(names: Sequence[str], parents: Sequence[int]) -> dict[str, Any]:
    """What ``own_tree.js`` draws. A root has the parent -1, and several hang from a nameless one."""
    children: dict[int, list[int]] = defaultdict(list)
    for node in sorted(range(len(names)), key=names.__getitem__):
        children[parents[node]].append(node)
    order = children[-1][:] if len(children[-1]) == 1 else [-1]
    for node in order:
        order += children[node]
    numbers = {node: number for number, node in enumerate(order)}
    tree = [-1, *(numbers[parents[node]] for node in order[1:])]
    depth = hops_of(tree)[0].max()
    edges = [edge for edge in _EDGES if edge * depth <= _FARTHEST] or [_FARTHEST / depth]
    return {
        "names": [names[node] if node >= 0 else "" for node in order],
        "edges": list(enumerate(tree))[1:],
        "plane": _plain(in_plane(tree)),
        "disks": [{"edge": edge, **_plain(in_disk(tree, edge))} for edge in edges],
    }


def _plain(fit: Fit) -> dict[str, Any]:
    return {"points": fit.points.tolist(), "distortion": fit.distortion}
