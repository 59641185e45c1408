"""The menu of a map's exports, and the command that repeats it."""

import json
from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from kpe_core.collection import example
from kpe_core.plotting.map_file import map_file
from kpe_core.rankers import methods
from kpe_core.ui.corpus import CorpusChoice, show_command
from kpe_core.ui.widgets import download
from kpe_core.workspace.maps import EXAMPLE

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap

_EXPORTS = (
    ("Documents with their themes (Excel)", "xlsx", "themes", "themes.xlsx"),
    ("Documents with their themes (CSV)", "csv", "themes", "themes.csv"),
    ("Poster of the themes (SVG)", "svg", "themes", "themes.svg"),
    ("Poster of the vocabulary (SVG)", "svg", "vocabulary", "vocabulary.svg"),
    ("VOSviewer's map and network", "vosviewer", "themes", "vosviewer.zip"),
    ("GraphML", "graphml", "themes", "map.graphml"),
    ("SKOS", "skos", "themes", "map.rdf"),
    ("JSON", "json", "themes", "map.json"),
)


def offer_exports(theme_map: "ThemeMap", corpus: CorpusChoice) -> None:
    """Each file is made when its button is pressed."""
    request, edits = theme_map.request, theme_map.edits
    with st.popover("Export", icon=":material/download:"):
        st.caption("All have your edits. The buttons over the picture save the view as it stands.")
        for label, format, view, name in _EXPORTS:
            download(label, partial(map_file, theme_map, format, view), name)
        st.caption("The same map from a terminal:")
        words = ["kpe", "map", corpus.data, *corpus.flags]
        if not corpus.uploaded and corpus.name == EXAMPLE:
            words = ["kpe", "map", example.RECORDS.name]
            download("The example's abstracts", example.RECORDS.read_bytes, example.RECORDS.name)
        if request.method != methods.DEFAULT:
            words += ["--method", request.method]
        if request.themes:
            words += ["--themes", str(request.themes)]
        if request.keep_duplicates:
            words += ["--keep-duplicates"]
        if request.columns:
            words += ["--columns", *request.columns]
        if edits.steps or edits.decisions:
            words += ["--edits", "edits.json"]
            download("Edits", json.dumps(edits.to_json(), indent=1), "edits.json")
        show_command([*words, "--output", "map.html"], corpus)
