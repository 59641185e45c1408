"""A finished map: the viewer, the edits made in it, and the exports."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kpe_core.errors import KpeError
from kpe_core.plotting.map_file import map_file
from kpe_core.rankers import methods
from kpe_core.ui import current, state
from kpe_core.ui.corpus import CorpusChoice, show_command
from kpe_core.ui.disk.component import show_script
from kpe_core.ui.disk.views import show_one_document
from kpe_core.workspace.maps import edits_of, keep_edits
from kpe_core.collection.stored import survey_of
from kpe_core.ui.messages import escape, show_error, show_warning
from kpe_core.ui.page import script_of
from kpe_core.ui.results import StoredResult
from kpe_core.ui.widgets import download

if TYPE_CHECKING:
    from kpe_core.collection.edits import MapEdit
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


@dataclass(frozen=True)
class _Shown:
    """The map that a tab last drew, and its scene as JSON."""

    result: str
    found: "ThemeMap"
    scene: str


def walk(result: StoredResult, bar: DeltaGenerator) -> None:
    """Show the map. Its controls go in `bar`."""
    corpus = CorpusChoice.of(result.workspace, result.arguments["corpus"])
    counts = [0, *(count for count in _OFFERED_COUNTS if count <= len({own.full_text for own in corpus.load()}))]
    with bar:
        count = st.selectbox(
            "Themes",
            counts,
            format_func=lambda count: str(count or "Automatic"),
            width=130,
            **state.kept(f"map.themes.{result.id}", 0, among=counts, url="themes"),
        )
    with st.container():
        shown = _shown(result, corpus, count or None, edits_of(corpus))
        found = shown.found
        for warning in found.warnings:
            show_warning(warning)
        if refusal := st.session_state.pop("map.refusal", None):
            show_error(refusal)
    with bar:
        _offer_exports(found, corpus, result.arguments["method"])
    if request := show_script("map/full.js", shown.scene, key="map", saved_as=corpus.name):
        if request.get("action") == "open" and request.get("document") in range(len(found.homes)):
            current.set_document(found.survey.documents[request["document"]], part_of=corpus)
            show_one_document()
            st.switch_page(script_of("Poincaré disk"))
        try:
            found = _edited(found, request)
            keep_edits(corpus, found.edits)
            st.session_state["map.shown"] = _Shown(result.id, found, "")
        except KpeError as error:
            st.session_state["map.refusal"] = str(error)
        st.rerun()


def _shown(result: StoredResult, corpus: CorpusChoice, count: int | None, edits: tuple["MapEdit", ...]) -> _Shown:
    from kpe_core.collection.theme_map import ThemeMap
    from kpe_core.plotting.map_scene import scene_of

    last: _Shown | None = st.session_state.get("map.shown")
    found = last.found if last and last.result == result.id else None
    if last and found and last.scene and (found.count, found.edits) == (count, edits):
        return last
    with st.spinner("Drawing the map", show_time=True):
        if not found or found.count != count:
            found = ThemeMap(
                found.survey if found else survey_of(result.value, corpus.load(), corpus.name), count, edits
            )
        elif found.edits != edits:
            found = found.with_edits(edits)
        shown = st.session_state["map.shown"] = _Shown(result.id, found, json.dumps(scene_of(found)))
    return shown


def _edited(found: "ThemeMap", request: Mapping[str, Any]) -> "ThemeMap":
    if request.get("edits") != len(found.edits):
        raise KpeError("The map had changed meanwhile, so that edit was not made. Make it again.")
    if request.get("action") == "undo":
        return found.with_edits(found.edits[:-1])
    themes, phrases = (list(map(str, request.get(name, ()))) for name in ("themes", "phrases"))
    return found.edited(str(request.get("action")), themes, phrases, str(request.get("name", "")))


def _offer_exports(found: "ThemeMap", corpus: CorpusChoice, method: str) -> None:
    from kpe_core.collection.edits import stored

    with st.popover("Export", icon=":material/download:"):
        st.caption("All have your edits. The buttons over the picture save the view as it stands.")
        for label, format, view, name in _EXPORTS:
            download(label, partial(map_file, found, format, view), name)
        st.caption(escape("The same map from a terminal" + ", with the edits beside it" * bool(found.edits) + ":"))
        words = ["kpe", "map", corpus.data, *corpus.flags, *["--method", method] * (method != methods.DEFAULT)]
        words += [*["--themes", str(found.count)] * bool(found.count), *["--edits", "edits.json"] * bool(found.edits)]
        show_command([*words, "--output", "map.html"], corpus)
        if found.edits:
            download("Edits", json.dumps(stored(found.edits), indent=1), "edits.json")
