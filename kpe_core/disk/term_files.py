"""A hierarchy of terms as JSON, as a table of edges, or as an outline."""

import json

from kpe_core.disk.term_tree import in_turn, term_places
from kpe_core.output.tables import csv_text, printable
from kpe_core.terms.hierarchy import Hierarchy

FORMAT_VERSION = 1
_COLUMNS = ("child", "parent", "confidence", "source")


def as_json(hierarchy: Hierarchy) -> str:
    """The edges, and each term's place in the unit disk and its `radius` in the model's ball."""
    in_disk = term_places(hierarchy.parents, hierarchy.vectors).tolist()
    places = zip(hierarchy.terms, in_disk, hierarchy.radii.tolist(), strict=True)
    rows = (row for row in _rows(hierarchy) if row[1])
    result = {
        "format_version": FORMAT_VERSION,
        "edges": [dict(zip(_COLUMNS, row, strict=True)) for row in rows],
        "points": [{"text": text, "x": x, "y": y, "radius": round(radius, 4)} for text, (x, y), radius in places],
    }
    return f"{json.dumps(result)}\n"


def as_csv(hierarchy: Hierarchy) -> str:
    """A row a term. A root has no parent."""
    return csv_text(_COLUMNS, _rows(hierarchy))


def _rows(hierarchy: Hierarchy) -> list[list[object]]:
    edges = {child: (parent, round(confidence, 4)) for child, parent, confidence in hierarchy.edges}
    terms = zip(hierarchy.terms, hierarchy.sources, strict=True)
    return [[term, *edges.get(term, ("", "")), source] for term, source in terms]


def as_outline(hierarchy: Hierarchy) -> str:
    """A line a term, indented under its parent, with the confidence and the source of that edge."""
    depths, lines = {-1: -1}, []
    for term in in_turn(hierarchy.parents, hierarchy.vectors):
        depth = depths[term] = depths[int(hierarchy.parents[term])] + 1
        edge = f"  {hierarchy.confidences[term]:.0%} ({hierarchy.sources[term]})" if depth else ""
        lines.append(f"{'  ' * depth}{printable(hierarchy.terms[term])}{edge}\n")
    return "".join(lines)
