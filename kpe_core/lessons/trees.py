"""The hierarchies that lesson 4 embeds: built in, WordNet's mammals, or read from a person's own pairs."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass

from kpe_core.documents.corpora.downloads import MAMMALS, fetch
from kpe_core.runtime.errors import KpeError

MOST_NODES = 1_500
_MOST_PAIRS = 50_000
_ROLES = dict.fromkeys(("child", "node", "descendant", "hyponym"), "child")
_ROLES |= dict.fromkeys(("parent", "ancestor", "hypernym"), "parent")
_COMMON_ROOT = "(all)"
_INSTRUMENTS = {
    "instruments": "strings, winds, percussion, electronic",
    "strings": "bowed, plucked, struck",
    "bowed": "violin, viola, cello, double bass, erhu",
    "plucked": "guitar, harp, lute, banjo, sitar, harpsichord",
    "struck": "piano, cimbalom, clavichord",
    "winds": "brass, flutes, reeds",
    "brass": "trumpet, horn, trombone, tuba",
    "flutes": "piccolo, recorder, panpipes, shakuhachi",
    "reeds": "single reed, double reed, free reed",
    "single reed": "clarinet, saxophone",
    "double reed": "oboe, bassoon, duduk",
    "free reed": "accordion, harmonica, sheng",
    "percussion": "drums, bars, shaken",
    "drums": "timpani, snare, tabla, djembe, taiko",
    "bars": "xylophone, marimba, glockenspiel",
    "shaken": "maracas, sistrum, sleigh bells",
    "electronic": "theremin, synthesizer, sampler",
}


@dataclass(frozen=True)
class Hierarchy:
    """Nodes in breadth-first order from the root, and the (child, parent) edges between their numbers."""

    names: tuple[str, ...]
    edges: tuple[tuple[int, int], ...]


def hierarchy_of(pairs: list[tuple[str, str]]) -> Hierarchy:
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
    return Hierarchy(names, tuple(sorted((numbers[child], numbers[parent]) for parent, child in graph.edges)))


def read_pairs(text: str) -> list[tuple[str, str]]:
    """A pair a line, split at a tab, a comma, a semicolon or else a space. The child is first, or as a header says."""
    pairs: list[tuple[str, str]] = []
    child = 0
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), start=1):
        if not line.strip(" \t,;"):
            continue
        separator = next((mark for mark in "\t,;" if mark in line), " ")
        cells = next(csv.reader([line.strip()[:1_000]], delimiter=separator, skipinitialspace=True))
        names = [cell.strip() for cell in cells if cell.strip()]
        if len(names) != 2:
            raise KpeError(f"Line {number} is not two names. Write a child, a comma, and its parent or an ancestor.")
        roles = [_ROLES.get(name.lower()) for name in names]
        if not pairs and set(roles) == {"child", "parent"}:
            child = roles.index("child")
        else:
            pairs.append((names[child], names[1 - child]))
        if len(pairs) > _MOST_PAIRS:
            raise KpeError(f"There are more than {_MOST_PAIRS:,} pairs. Give a smaller hierarchy, or parents only.")
    return pairs


def mammals() -> Hierarchy:
    """WordNet's mammals, downloaded once. "sea_lion.n.01" is shown as "sea lion"."""
    found = hierarchy_of(read_pairs(fetch([MAMMALS])[0].read_text(encoding="utf-8")))
    return Hierarchy(tuple(re.sub(r"\.n\.\d+$", "", name).replace("_", " ") for name in found.names), found.edges)


def _instruments() -> Hierarchy:
    return hierarchy_of([(child, parent) for parent, names in _INSTRUMENTS.items() for child in names.split(", ")])


def _balanced(branching: int, depth: int) -> Hierarchy:
    nodes = (branching ** (depth + 1) - 1) // (branching - 1)
    return Hierarchy(("root", *[""] * (nodes - 1)), tuple((node, (node - 1) // branching) for node in range(1, nodes)))


BUILT_IN: dict[str, Callable[[], Hierarchy]] = {
    "Musical instruments": _instruments,
    "Binary tree": lambda: _balanced(2, 6),
    "Ternary tree": lambda: _balanced(3, 4),
}
