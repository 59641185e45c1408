"""A picture as a file: JSON, CSV, or one HTML page that works offline."""

import json
from collections import Counter
from typing import Any

from kpe_core.collection.contrasts import SMALLEST_GROUP, is_contact
from kpe_core.disk.picture import Picture
from kpe_core.output.tables import csv_bytes
from kpe_core.web.assets import page

FORMAT_VERSION = 1


def as_json(picture: Picture) -> bytes:
    """The marks with their places. The one document of a centred picture is at the origin, and is not listed.

    Besides its id and the chosen columns, a document has only the cells that put it in a group.
    """
    fidelity = picture.layout.fidelity
    counts = Counter(cell for mark in picture.marks for cell in (mark.columns or {}).items())

    def is_shared(name: str, value: str) -> bool:
        is_group = counts[name, value] >= SMALLEST_GROUP and not is_contact(value)
        return is_group or name in ("id", *picture.shared_columns)

    points: list[dict[str, Any]] = [
        {"text": mark.text, "x": x, "y": y, "distance": mark.distance}
        | (
            {"rank": mark.rank, "score": mark.score, "terms": mark.terms}
            if picture.centred
            else {
                "kind": mark.kind,
                "columns": mark.columns and {n: v for n, v in mark.columns.items() if is_shared(n, v)},
            }
        )
        | ({"id": mark.records[0], "records": mark.records} if mark.records else {})
        for mark, (x, y) in zip(picture.marks, picture.layout.disk.tolist(), strict=True)
    ]
    scores = {}
    if picture.in_plane:
        scores["mean_average_precision"] = {"disk": picture.layout.precision, "plane": picture.in_plane.precision}
        for point, (x, y) in zip(points, picture.in_plane.disk.tolist(), strict=True):
            point |= {"x_plane": x, "y_plane": y}
    result = {
        "format_version": FORMAT_VERSION,
        "curvature": picture.curvature,
        "points": points[1:] if picture.centred else points,
        "neighbour_recall": fidelity
        and {"neighbours": fidelity.neighbours, "recall": fidelity.recall, "chance": fidelity.chance},
        **scores,
        "warnings": [notice.message for notice in picture.notices if notice.level == "warning"],
    }
    return f"{json.dumps(result)}\n".encode()


def as_csv(picture: Picture) -> bytes:
    """A row a mark: what is known of it, its place in the unit disk, then its coordinates in the model's ball."""
    facts: list[dict[str, object]] = [
        {"rank": mark.rank, "distance": mark.distance, "score": mark.score, **(mark.terms or {})}
        if picture.centred
        else {f"column {name}": value for name, value in (mark.columns or {}).items()}
        for mark in picture.marks
    ]
    others = {"by_distances": picture.by_distances, "by_meaning": picture.by_meaning, "plane": picture.in_plane}
    for name, layout in others.items():
        for known, (x, y) in zip(facts, layout.disk.tolist(), strict=True) if layout else ():
            known |= {f"x_{name}": x, f"y_{name}": y}
    names = list(dict.fromkeys(name for known in facts for name in known))
    header = ["kind", "text", *names, "x", "y", *(f"ball_{axis}" for axis in range(picture.full.shape[1]))]
    rows = zip(picture.marks, facts, picture.layout.disk.tolist(), picture.full.tolist(), strict=True)
    return csv_bytes(
        header, ([mark.kind, mark.text, *map(known.get, names), *xy, *full] for mark, known, xy, full in rows)
    )


def as_html(picture: Picture) -> bytes:
    """The whole viewer in one file."""
    return page("viewer/full.js", picture.title, picture.scene())
