"""A hierarchy of terms as JSON, as a table of edges, or as an outline."""

import json

from kpe_core.disk.term_tree import in_turn, term_places
from kpe_core.output.tables import csv_text, printable
from kpe_core.terms.hierarchy import Hierarchy

FORMAT_VERSION = 1


def as_json(found: Hierarchy) -> str:
    """The edges, and each term's place in the unit disk and its `radius` in the model's ball."""
    places = zip(found.terms, term_places(found.parents, found.vectors).tolist(), found.radii.tolist(), strict=True)
    result = {
        "format_version": FORMAT_VERSION,
        "edges": [edge._replace(confidence=round(edge.confidence, 4))._asdict() for edge in found.edges],
        "points": [{"text": text, "x": x, "y": y, "radius": round(radius, 4)} for text, (x, y), radius in places],
    }
    return f"{json.dumps(result)}\n"


def as_csv(found: Hierarchy) -> str:
    """A row a term. A root has no parent."""
    edges = {child: (parent, round(confidence, 4)) for child, parent, confidence in found.edges}
    return csv_text(["child", "parent", "confidence"], ([term, *edges.get(term, ("", ""))] for term in found.terms))


def as_outline(found: Hierarchy) -> str:
    """A line a term, indented under its parent, with the confidence of that edge."""
    depths, lines = {-1: -1}, []
    for term in in_turn(found.parents, found.vectors):
        depth = depths[term] = depths[int(found.parents[term])] + 1
        sureness = f"  {found.confidences[term]:.0%}" if depth else ""
        lines.append(f"{'  ' * depth}{printable(found.terms[term])}{sureness}\n")
    return "".join(lines)
