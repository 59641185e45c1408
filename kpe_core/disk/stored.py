"""Disks of many documents that a workspace keeps as finished pictures. A new disk is drawn from a stored map."""

import base64
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from kpe_core.disk.picture import DiskLayout, Mark, Picture, shortened
from kpe_core.geometry.fidelity import Fidelity
from kpe_core.notices import Notice
from kpe_core.storage.versions import check_version

FORMAT_VERSION = 1


def restored(content: Mapping[str, Any]) -> Picture:
    """The picture that was stored."""
    check_version(content["format_version"], FORMAT_VERSION, "This disk")
    points, fidelity = (content["layouts"][0][name] for name in ("points", "fidelity"))
    return Picture(
        marks=tuple(_without_cells(Mark(**mark)) for mark in content["marks"]),
        layout=DiskLayout(
            np.array(points), fidelity and Fidelity(**fidelity | {"shepard": np.array(fidelity["shepard"])})
        ),
        full=np.frombuffer(base64.b64decode(content["full"]), "<f8").reshape(len(points), -1),
        notices=tuple(map(Notice, content["warnings"])),
        **{name: content[name] for name in ("title", "curvature", "centred", "exact", "inexact", "model")},
    )


def _without_cells(mark: Mark) -> Mark:
    """A stored document's whole text is followed by its cells, each from a new line."""
    if mark.whole is None or not mark.columns:
        return mark
    lines = mark.whole.split("\n")
    for value in reversed(list(mark.columns.values())[1:]):
        cell = lines.pop()
        while len(lines) > 1 and shortened(cell, 60) != value:
            cell = f"{lines.pop()}\n{cell}"
    return replace(mark, whole="\n".join(lines))
