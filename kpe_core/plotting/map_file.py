"""A collection's map as a file of any of its formats."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from kpe_core.errors import KpeError
from kpe_core.output.tables import csv_bytes

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap

FORMAT_OF_EXTENSION = {
    "json": "json", "html": "html", "htm": "html", "svg": "svg", "png": "png", "csv": "csv", "xlsx": "xlsx",
    "zip": "vosviewer", "graphml": "graphml", "rdf": "skos", "skos": "skos",
}  # fmt: skip
FORMATS = ("table", *dict.fromkeys(FORMAT_OF_EXTENSION.values()))
VIEWS = ("themes", "vocabulary")


def map_file(found: "ThemeMap", format: str, view: str = "themes") -> bytes:
    """The content of a file in one of `FORMATS`. A picture or a page shows one of the `VIEWS`."""
    from kpe_core.collection import graphs, records
    from kpe_core.extraction.sheets import workbook
    from kpe_core.plotting.disk_file import page
    from kpe_core.plotting.map_picture import map_picture
    from kpe_core.plotting.map_scene import scene_of

    def table() -> bytes:
        header, *rows = records.table_rows(found)
        return csv_bytes(list(map(str, header)), rows)

    writers: dict[str, Callable[[], bytes]] = {
        "table": lambda: records.summary(found).encode(errors="replace"),
        "json": lambda: records.as_json(found),
        "html": lambda: page("map/full.js", found.survey.title, scene_of(found) | {"kept": {"view": view}}),
        "svg": lambda: map_picture(found, view, "svg"),
        "png": lambda: map_picture(found, view, "png"),
        "csv": table,
        "xlsx": lambda: b"".join(workbook(records.table_rows(found))),
        "vosviewer": lambda: graphs.as_vosviewer(found),
        "graphml": lambda: graphs.as_graphml(found),
        "skos": lambda: graphs.as_skos(found),
    }
    for kind, given, known in (("format", format, FORMATS), ("view", view, VIEWS)):
        if given not in known:
            raise KpeError(f"A map has no {kind} {given!r}. Choose from: {', '.join(known)}.")
    return writers[format]()
