"""The map of a collection: its themes, its vocabulary and its trends."""

import streamlit as st

from kpe_core.ui.fields import field
from kpe_core.ui.map.categories import EVIDENCE_VIEW
from kpe_core.ui.map.launch import choose_map
from kpe_core.ui.map.screening import SCREENING_VIEW, show_screening
from kpe_core.ui.map.viewer import show_map
from kpe_core.ui.messages import showing_errors
from kpe_core.ui.page import set_up
from kpe_core.workspace.map_lists import lists_of

VIEWS = {"themes": "Map of themes", "disk": "Documents and keyphrases", SCREENING_VIEW: "Screening"}

set_up("Map", "See what a collection is about: its themes, its vocabulary, and what is rising.")
stored, bar = choose_map()
views = dict(VIEWS)
with showing_errors():
    if lists_of(stored.corpus).cross:
        views[EVIDENCE_VIEW] = "Evidence and gaps"
view = field(
    st.segmented_control,
    "View",
    views,
    format_func=views.__getitem__,
    required=True,
    label_visibility="collapsed",
    key="map.view",
    default="themes",
    url="view",
)
with showing_errors():
    if view == SCREENING_VIEW:
        show_screening(stored)
    else:
        show_map(stored, bar, view)
