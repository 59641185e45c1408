"""Lesson 7: a person's own tree in the disk and in the plane, each with as little distortion as can be found."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from kpe_core.disk.picture import shortened
from kpe_core.disk.term_tree import tops_of
from kpe_core.errors import KpeError
from kpe_core.geometry.tree_fits import Fit, hops_of, in_disk, in_plane
from kpe_core.progress import Progress, counted, silent

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap

FEWEST_NODES, MOST_NODES = 3, 300
_MOST_OF_A_MAP = 200
_EDGES = (0.25, 0.5, 1.0, 2.0)
_FARTHEST = 18.0  # From the root. Beyond it, a browser's numbers cannot tell neighbours apart.


def check_size(count: int) -> None:
    """Every pair of nodes is fitted, so the time grows with the square of their number."""
    if not FEWEST_NODES <= count <= MOST_NODES:
        raise KpeError(
            f"This lesson draws {FEWEST_NODES} to {MOST_NODES} terms, and there are {count:,}. "
            + ("Add some, a term a line." if count < FEWEST_NODES else "Keep a part, or use kpe hierarchy.")
        )


def tree_of(theme_map: "ThemeMap") -> tuple[list[str], list[int]]:
    """The names and parents of a map's themes, broadest first, and of as many typical documents as fit."""
    order = [0]
    for above in order:
        order += [number for number, theme in enumerate(theme_map.themes) if theme.parent == above]
    numbers = {-1: -1} | {theme: number for number, theme in enumerate(order[: _MOST_OF_A_MAP // 2])}
    themes = [theme_map.themes[theme] for theme in numbers if theme >= 0]
    names, parents = [theme.name for theme in themes], [numbers[theme.parent] for theme in themes]
    leaves = sorted(set(range(len(themes))) - set(parents))
    for leaf in leaves:
        for member in themes[leaf].typical[: (_MOST_OF_A_MAP - len(themes)) // len(leaves)]:
            document = theme_map.collection.documents[member]
            names.append(shortened(document.title or document.text, 60))
            parents.append(leaf)
    return names, parents


def drawings_of(names: Sequence[str], parents: Sequence[int], progress: Progress = silent) -> dict[str, Any]:
    """What ``own_tree.js`` draws. A root has the parent -1, and several hang from one more node."""
    above = dict(enumerate(parents))
    sizes = np.bincount(tops_of(np.array(parents)))
    root = int(sizes.argmax()) if 2 * sizes.max() > len(names) else -1
    if root >= 0:  # The same tree, seen from its main root.
        del above[root]
        above |= {-1: root} if -1 in above.values() else {}
    order = [root]
    for node in order:
        order += sorted((child for child in above if above[child] == node), key=lambda child: (child < 0, names[child]))
    tree = [-1, *(order.index(above[node]) for node in order[1:])]
    depth = hops_of(tree)[0].max()
    edges = [edge for edge in _EDGES if edge * depth <= _FARTHEST] or [_FARTHEST / depth]
    progress(0, 0, "In the plane")
    return {
        "names": [names[node] if node >= 0 else "(roots)" for node in order],
        "edges": list(enumerate(tree))[1:],
        "plane": _plain(in_plane(tree)),
        "disks": [{"edge": edge, **_plain(in_disk(tree, edge))} for edge in counted(edges, progress, "In the disk")],
    }


def _plain(fit: Fit) -> dict[str, Any]:
    return {"points": fit.points.tolist(), "distortion": fit.distortion}
