"""A picture in the disk, and the data that the browser draws it from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np

from kpe_core.arrays import Floats
from kpe_core.geometry.fidelity import Fidelity, nearest
from kpe_core.notices import Notice

Neighbours = tuple[tuple[int, float], ...]


@dataclass(frozen=True, kw_only=True)
class Mark:
    """What one point stands for. `links` and `neighbours` number other marks of the same picture.

    A phrase of one document has its `distance` to it, its `rank` in the list of keyphrases (None if it is drawn only
    as part of a longer phrase), and its `sentence` as (before, phrase, after); it links to its sub-phrases.
    Among many documents, a document and its keyphrases link to each other, and a document has its `whole` text
    and the ids of its `records`.
    `neighbours` are the marks nearest in meaning, with their distances.
    """

    kind: Literal["document", "phrase"]
    text: str
    distance: float | None = None
    rank: int | None = None
    score: float | None = None
    terms: Mapping[str, float] | None = None
    sentence: tuple[str, str, str] | None = None
    columns: Mapping[str, str] | None = None
    whole: str | None = None
    records: Sequence[str] | None = None
    links: tuple[int, ...] = ()
    neighbours: Neighbours = ()


@dataclass(frozen=True, eq=False)
class Tree:
    """Each node's parent, and for each mark that edge's confidence and source.

    The nodes are the marks, and then the nameless `joints`.
    """

    parents: list[int]
    confidences: list[float]
    sources: list[str]
    joints: Floats


@dataclass(frozen=True, eq=False)
class DiskLayout:
    """Each mark's place in the unit disk, [n, 2], and how faithful that is to what it `keeps`.

    That is the model's distances; or meaning, in its angles or its branches; or the links from documents to their
    keyphrases, whose mean average `precision` it then has. It may have its own words for what is `exact` and `inexact`.
    """

    disk: Floats
    fidelity: Fidelity | None
    keeps: Literal["distances", "angles", "branches", "links"] = "distances"
    precision: float | None = None
    exact: str | None = None
    inexact: str | None = None
    tree: Tree | None = None

    def plain(self) -> dict[str, Any]:
        """Coordinates are not rounded: near the rim, their last digits are the distance."""
        words = {"exact": self.exact, "inexact": self.inexact} if self.exact else {}
        return words | {
            "points": self.disk.tolist(),
            "fidelity": self.fidelity and self.fidelity.plain(),
            "keeps": self.keeps,
            "precision": self.precision,
            "tree": self.tree and vars(self.tree) | {"joints": self.tree.joints.tolist()},
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class Picture:
    """Marks, their `layout` in the disk, and their `full` coordinates in the model's ball, [n, d_h].

    If it is `centred`, mark 0 is the one document, at the origin, and there are two more layouts: one with the same
    radii, whose angles keep the model's distances, and a tree. Many documents may also be fitted `in_plane`, scaled
    to the unit circle. `exact` and `inexact` say what may be trusted.
    """

    title: str
    marks: tuple[Mark, ...]
    layout: DiskLayout
    by_distances: DiskLayout | None = None
    by_meaning: DiskLayout | None = None
    in_plane: DiskLayout | None = None
    full: Floats
    curvature: float
    centred: bool
    exact: str
    inexact: str
    notices: tuple[Notice, ...] = ()
    shared_columns: tuple[str, ...] = ()
    model: str = ""

    def scene(self) -> dict[str, Any]:
        """The picture as plain data. It is fit for sharing, with only the `shared_columns`."""
        marks = [_given(mark) for mark in self.marks]
        for mark in marks:
            if "columns" in mark:
                mark.pop("records", None)
                mark["columns"] = {name: cell for name, cell in mark["columns"].items() if name in self.shared_columns}
        layouts = self.layout, self.by_distances, self.by_meaning, self.in_plane
        return {
            "title": self.title,
            "model": self.model,
            "curvature": self.curvature,
            "centred": self.centred,
            "exact": self.exact,
            "inexact": self.inexact,
            "marks": marks,
            "layouts": [layout.plain() for layout in layouts if layout],
        }


def neighbours_of(distances: Floats, *, first: int = 0) -> list[Neighbours]:
    """Each point's nearest others by `distances`, numbered from `first`."""
    others = nearest(distances)
    lengths = np.take_along_axis(distances, others, axis=1).round(4)
    return [tuple(zip(*row, strict=True)) for row in zip((others + first).tolist(), lengths.tolist(), strict=True)]


def shortened(text: str, length: int) -> str:
    """`text` on one line, cut at a word to about `length` characters."""
    line = " ".join(text[: 8 * length].split())
    return line if len(line) <= length else f"{line[:length].rsplit(' ', 1)[0]}…"


def _given(mark: Mark) -> dict[str, Any]:
    return {each.name: value for each in fields(mark) if (value := getattr(mark, each.name)) is not None}
