"""The hierarchies that lesson 4 embeds: built in, WordNet's mammals, or made of a person's own pairs."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from kpe_core.documents.corpora.downloads import MAMMALS, fetch
from kpe_core.errors import KpeError
from kpe_core.lessons.course import INSTRUMENTS
from kpe_core.lessons.pairs import Pairs, read_pairs

MOST_NODES = 1_500
_COMMON_ROOT = "(all)"
_NAMED = 5


@dataclass(frozen=True)
class LessonTree:
    """Nodes in breadth-first order from the root, and the (child, parent) edges between their numbers."""

    names: tuple[str, ...]
    edges: tuple[tuple[int, int], ...]


def hierarchy_of(pairs: list[tuple[str, str]]) -> LessonTree:
    """From child-parent or child-ancestor pairs: a pair that others imply is dropped, and several roots get one."""
    import networkx as nx

    graph = nx.DiGraph((ancestor, child) for child, ancestor in pairs if child != ancestor)
    if not 3 <= len(graph) <= MOST_NODES:
        raise KpeError(f"The pairs name {len(graph):,} nodes. Give a hierarchy of 3 to {MOST_NODES:,}.")
    if not nx.is_directed_acyclic_graph(graph):
        circle = [ancestor for ancestor, _ in nx.find_cycle(graph)]
        raise KpeError(
            f"{circle[0]!r} is its own ancestor, by way of {circle[1]!r}. Remove a pair, or put the child first."
        )
    direct = nx.transitive_reduction(graph)
    graph.remove_edges_from([edge for edge in graph.edges if not direct.has_edge(*edge)])  # Keeps the pairs' order.
    root, *others = [node for node, parents in graph.in_degree if not parents]
    if others:
        roots, root = [root, *others], object()  # No name of a person's can equal it.
        graph.add_edges_from((root, node) for node in roots)
    numbers = {node: number for number, node in enumerate(nx.bfs_tree(graph, root))}
    names = tuple(node if isinstance(node, str) else _COMMON_ROOT for node in numbers)
    return LessonTree(names, tuple(sorted((numbers[child], numbers[parent]) for parent, child in graph.edges)))


def described(hierarchy: LessonTree, given: Pairs) -> str:
    """How a person's pairs were read, so that a tree that is upside down or in pieces is noticed."""
    root, tops = hierarchy.names[0], [hierarchy.names[child] for child, parent in hierarchy.edges if not parent]
    if root == _COMMON_ROOT:
        some = ", ".join([*tops[:_NAMED], "…"] if len(tops) > _NAMED else tops)
        words = f"{len(tops):,} names have no parent ({some}), so they hang from {_COMMON_ROOT}."
    else:
        words = f"The root is “{root}”."
    if given.first is None:
        return words
    second = "child" if given.first == "parent" else "parent"
    remedy = f"If that is wrong, begin with the line “{second}, {given.first}”."
    return f"{words} Each line was read with the {given.first} first. {remedy}"


def mammals() -> LessonTree:
    """WordNet's mammals, downloaded once. "sea_lion.n.01" is shown as "sea lion"."""
    tree = hierarchy_of(read_pairs(fetch([MAMMALS])[0].read_text(encoding="utf-8")).pairs)
    return LessonTree(tuple(re.sub(r"\.n\.\d+$", "", name).replace("_", " ") for name in tree.names), tree.edges)


def _instruments() -> LessonTree:
    return hierarchy_of([(child, parent) for parent, names in INSTRUMENTS.items() for child in names])


def _balanced(branching: int, depth: int) -> LessonTree:
    nodes = (branching ** (depth + 1) - 1) // (branching - 1)
    return LessonTree(("root", *[""] * (nodes - 1)), tuple((node, (node - 1) // branching) for node in range(1, nodes)))


BUILT_IN: dict[str, Callable[[], LessonTree]] = {
    "Musical instruments": _instruments,
    "Binary tree": lambda: _balanced(2, 6),
    "Ternary tree": lambda: _balanced(3, 4),
}
