"""The map of a collection: its themes, its vocabulary and its trends."""

import streamlit as st

from kpe_core.ui.jobs import current_job, show_job
from kpe_core.ui.map.launch import KIND, launch
from kpe_core.ui.map.viewer import walk
from kpe_core.ui.messages import showing_errors
from kpe_core.ui.page import set_up
from kpe_core.ui.results import result_picker, stored_results

set_up("Map", "See what a collection is about: its themes, its vocabulary, and what is rising.")
maps = stored_results(KIND)
bar = st.container(horizontal=True, vertical_alignment="bottom")
with st.container(width=620):
    launch(maps, bar)
with st.container():
    if job := current_job(KIND):
        show_job(job)
with bar:
    result = result_picker(maps, "Map")
if result:
    with showing_errors():
        walk(result, bar)
