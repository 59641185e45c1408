"""A collection's map as a file of any of its formats."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from kpe_core.errors import KpeError
from kpe_core.output.tables import csv_bytes
from kpe_core.web.assets import page

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap

FORMAT_OF_EXTENSION = {
    "json": "json", "html": "html", "htm": "html", "svg": "svg", "png": "png", "pdf": "pdf", "csv": "csv",
    "xlsx": "xlsx", "zip": "vosviewer", "graphml": "graphml", "rdf": "skos", "skos": "skos",
}  # fmt: skip
FORMATS = ("table", *dict.fromkeys(FORMAT_OF_EXTENSION.values()), "gaps")
VIEWS = ("themes", "vocabulary")


def map_file(theme_map: "ThemeMap", format: str, view: str = "themes", title: str = "") -> bytes:
    """The content of a file in one of `FORMATS`. A picture or a page shows one of the `VIEWS`, under `title`."""
    from kpe_core.collection import graphs, records
    from kpe_core.extraction.workbook import workbook
    from kpe_core.plotting.map_picture import map_picture
    from kpe_core.plotting.map_scene import scene_of

    def table() -> bytes:
        header, *rows = records.table_rows(theme_map)
        return csv_bytes(list(map(str, header)), rows)

    def gaps() -> bytes:
        if not theme_map.evidence:
            raise KpeError("There is no table of gaps without a second list. Give one with `cross=`.")
        header, *rows = theme_map.evidence.table_rows()
        return csv_bytes(list(map(str, header)), rows)

    def viewer() -> bytes:
        heading = title or theme_map.collection.title
        return page("map/full.js", heading, scene_of(theme_map) | {"title": heading, "kept": {"view": view}})

    writers: dict[str, Callable[[], bytes]] = {
        "table": lambda: records.summary(theme_map).encode(errors="replace"),
        "json": lambda: records.as_json(theme_map),
        "html": viewer,
        "svg": lambda: map_picture(theme_map, view, "svg", title),
        "png": lambda: map_picture(theme_map, view, "png", title),
        "pdf": lambda: map_picture(theme_map, view, "pdf", title),
        "csv": table,
        "gaps": gaps,
        "xlsx": lambda: b"".join(workbook(records.table_rows(theme_map))),
        "vosviewer": lambda: graphs.as_vosviewer(theme_map),
        "graphml": lambda: graphs.as_graphml(theme_map),
        "skos": lambda: graphs.as_skos(theme_map),
    }
    for kind, given, known in (("format", format, FORMATS), ("view", view, VIEWS)):
        if given not in known:
            raise KpeError(f"A map has no {kind} {given!r}. Choose from: {', '.join(known)}.")
    return writers[format]()
