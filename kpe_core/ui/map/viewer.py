"""A finished map: the viewer, the edits made in it, and the exports."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kpe_core.collection.request import MapRequest
from kpe_core.errors import KpeError
from kpe_core.plotting.map_file import map_file
from kpe_core.rankers import methods
from kpe_core.ui import current, state
from kpe_core.ui.corpus import CorpusChoice, show_command
from kpe_core.ui.disk.component import show_script
from kpe_core.ui.disk.views import show_one_document
from kpe_core.ui.messages import show_error, show_notices
from kpe_core.ui.page import script_of
from kpe_core.ui.results import StoredResult
from kpe_core.ui.widgets import download
from kpe_core.workspace.maps import edits_of, keep_edits, open_map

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
_OFFERED_COUNTS = (*range(1, 31), 35, 40, 50, 75, 100)
_scenes: "WeakKeyDictionary[ThemeMap, str]" = WeakKeyDictionary()


def show_map(result: StoredResult, bar: DeltaGenerator) -> None:
    """Show the map. Its controls go in `bar`."""
    corpus = CorpusChoice.of(result.workspace, result.arguments["corpus"])
    texts = {document.full_text for document in corpus.load()}
    counts = [0, *(count for count in _OFFERED_COUNTS if count <= len(texts))]
    kept = state.kept(f"map.themes.{result.id}", 0, among=counts, url="themes")
    bar.selectbox("Themes", counts, format_func=lambda count: str(count or "Automatic"), width=130, **kept)
    with st.container():
        theme_map = current_map(result)
        show_notices(theme_map.notices)
        if refusal := st.session_state.pop("map.refusal", None):
            show_error(refusal)
    with bar:
        _offer_exports(theme_map, corpus, result.arguments["method"])
    if request := show_script("map/full.js", _scene(theme_map), key="map", saved_as=corpus.name):
        if request.get("action") == "open" and request.get("document") in range(len(theme_map.homes)):
            current.set_document(theme_map.collection.documents[request["document"]], part_of=corpus)
            show_one_document()
            st.switch_page(script_of("Poincaré disk"))
        try:
            keep_edits(corpus, _edited(theme_map, request).edits)
        except KpeError as error:
            st.session_state["map.refusal"] = str(error)
        st.rerun()


def current_map(result: StoredResult) -> "ThemeMap":
    """The map with the edits that are stored. A tab keeps its last one."""
    edits = edits_of(CorpusChoice.of(result.workspace, result.arguments["corpus"]))
    count = state.recall(f"map.themes.{result.id}", 0) or None
    request = MapRequest(method=result.arguments["method"], edits=replace(edits, theme_count=count))
    last_id, last = st.session_state.get("map.shown", ("", None))
    with st.spinner("Drawing the map", show_time=True):
        theme_map: ThemeMap = (
            last if last_id == result.id and last.request.themes == count else open_map(result, request)
        )
        if theme_map.edits.steps != edits.steps:
            theme_map = theme_map.with_edits(edits.steps)
    st.session_state["map.shown"] = result.id, theme_map
    return theme_map


def _scene(theme_map: "ThemeMap") -> str:
    from kpe_core.plotting.map_scene import scene_of, unshared_of

    if theme_map not in _scenes:
        _scenes[theme_map] = json.dumps(scene_of(theme_map) | {"unshared": unshared_of(theme_map)})
    return _scenes[theme_map]


def _edited(theme_map: "ThemeMap", request: Mapping[str, Any]) -> "ThemeMap":
    if request.get("edits") != len(theme_map.edits.steps):
        raise KpeError("The map had changed meanwhile, so that edit was not made. Make it again.")
    if request.get("action") == "undo":
        return theme_map.with_edits(theme_map.edits.steps[:-1])
    themes, phrases = (list(map(str, request.get(name, ()))) for name in ("themes", "phrases"))
    return theme_map.edited(str(request.get("action")), themes, phrases, str(request.get("name", "")))


def _offer_exports(theme_map: "ThemeMap", corpus: CorpusChoice, method: str) -> None:
    with st.popover("Export", icon=":material/download:"):
        st.caption("All have your edits. The buttons over the picture save the view as it stands.")
        for label, format, view, name in _EXPORTS:
            download(label, partial(map_file, theme_map, format, view), name)
        st.caption("The same map from a terminal:")
        words = ["kpe", "map", corpus.data, *corpus.flags]
        if method != methods.DEFAULT:
            words += ["--method", method]
        if theme_map.request.themes:
            words += ["--themes", str(theme_map.request.themes)]
        if theme_map.edits.steps:
            words += ["--edits", "edits.json"]
            download("Edits", json.dumps(theme_map.edits.to_json(), indent=1), "edits.json")
        show_command([*words, "--output", "map.html"], corpus)
