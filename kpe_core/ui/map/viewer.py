"""A finished map: its options, its notices, the viewer, and the edits made in it."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kpe_core.collection.screening.record import NO_SCREENING
from kpe_core.errors import KpeError
from kpe_core.ui.disk.component import show_script
from kpe_core.ui.duplicates import duplicates_panel
from kpe_core.ui.fields import show_changed
from kpe_core.ui.map.categories import EVIDENCE_VIEW, offer_categories, show_evidence
from kpe_core.ui.map.disk import open_document, show_disk
from kpe_core.ui.map.exports import offer_exports
from kpe_core.ui.map.options import FORM, chosen_request
from kpe_core.ui.map.screening import show_dropped
from kpe_core.ui.messages import show_notices, showing_errors
from kpe_core.workspace.maps import StoredMap, keep_edits
from kpe_core.workspace.screening import drop_theme

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap

_scenes: "WeakKeyDictionary[ThemeMap, str]" = WeakKeyDictionary()


def show_map(stored: StoredMap, bar: DeltaGenerator, view: str) -> None:
    """Show the map's themes, its disk or its table of evidence. Its controls go in `bar`."""
    if view != "disk":
        with bar:
            offer_categories(stored)
    theme_map = map_with_options(stored, bar)
    with bar:
        offer_exports(theme_map, stored.corpus)
    with st.container(gap="xsmall"):
        if warnings := sum(notice.level == "warning" for notice in theme_map.input_notices):
            st.caption(f":material/warning: Warnings about the input, listed below the map: {warnings}.")
        show_dropped(theme_map, stored.corpus)
        _show_skipped_edits(theme_map, stored)
        duplicates_panel(stored.corpus, key="map")
    if view == EVIDENCE_VIEW and theme_map.evidence:
        show_evidence(theme_map)
        show_notices(theme_map.input_notices)
        return
    if view == "disk":
        show_disk(theme_map, stored.corpus, bar)
        show_notices(theme_map.input_notices)
        return
    refusal = st.session_state.get("map.refusal")
    action = show_script(
        "map/full.js", _scene(theme_map), key="map", saved_as=theme_map.collection.title, refusal=refusal
    )
    show_notices(theme_map.input_notices)
    if not action:
        return
    if action.get("action") == "open" and action.get("document") in range(len(theme_map.homes)):
        open_document(theme_map.collection.documents[action["document"]], stored.corpus)
    try:
        if action.get("action") == "drop theme":
            drop_theme(stored.corpus, theme_map, str(action.get("theme")), str(action.get("called")))
        else:
            keep_edits(stored.corpus, _edited(theme_map, action).edits)
    except KpeError as error:
        st.session_state["map.refusal"] = {"id": action.get("id"), "message": str(error)}
    st.rerun()


def map_with_options(stored: StoredMap, bar: DeltaGenerator) -> "ThemeMap":
    """The map under the options in `bar`, with the edits that the workspace has. A tab keeps its last one."""
    request = chosen_request(stored, bar)
    show_changed(FORM)
    steps = request.edits.steps
    unedited = replace(request, edits=replace(request.edits, steps=()), screening=NO_SCREENING)
    wanted = stored.id, stored.title, unedited
    last, theme_map = st.session_state.get("map.shown", (None, None))
    with st.container(gap=None), st.spinner("Drawing the map", show_time=True):
        if last != wanted:
            theme_map = stored.opened(request)
        if theme_map.request.screening != request.screening:
            theme_map = theme_map.with_screening(request.screening)
        if theme_map.edits.steps != steps:
            theme_map = theme_map.with_edits(steps)
    st.session_state["map.shown"] = wanted, theme_map
    return theme_map  # type: ignore[no-any-return]


def _show_skipped_edits(theme_map: "ThemeMap", stored: StoredMap) -> None:
    if not theme_map.skipped:
        return
    with st.expander(f"Edits that do not apply to these themes: {len(theme_map.skipped)}", icon=":material/warning:"):
        show_notices(theme_map.edit_notices)
        if st.button("Discard these edits"):
            with showing_errors():
                keep_edits(stored.corpus, theme_map.edits.without_steps(theme_map.skipped))
            st.rerun()


def _scene(theme_map: "ThemeMap") -> str:
    from kpe_core.plotting.map_scene import scene_of, unshared_of

    if theme_map not in _scenes:
        _scenes[theme_map] = json.dumps(scene_of(theme_map) | {"unshared": unshared_of(theme_map)})
    return _scenes[theme_map]


def _edited(theme_map: "ThemeMap", action: Mapping[str, Any]) -> "ThemeMap":
    if action.get("edits") != len(theme_map.edits.steps):
        raise KpeError("The map had changed meanwhile, so that edit was not made. Make it again.")
    if action.get("action") == "undo":
        return theme_map.with_edits(theme_map.edits.steps[:-1]) if theme_map.undoable else theme_map
    documents = theme_map.collection.documents
    ids = [documents[number].id for number in action.get("documents", ()) if number in range(len(documents))]
    themes, phrases = (list(map(str, action.get(name, ()))) for name in ("themes", "phrases"))
    return theme_map.edited(str(action.get("action")), themes, phrases, str(action.get("name", "")), ids)
