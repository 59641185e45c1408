"""The Poincaré disk: one document among its phrases, or many documents together."""

import streamlit as st

from kpe_core.ui.disk.views import MANY, ONE, choose_view, one_document
from kpe_core.ui.map.disk import show_stored_disk
from kpe_core.ui.map.launch import choose_map
from kpe_core.ui.map.viewer import show_map
from kpe_core.ui.messages import showing_errors
from kpe_core.ui.page import set_up
from kpe_core.ui.results import result_picker, stored_results

set_up("Poincaré disk", "See a document among its keyphrases, or many documents together, in hyperbolic space.")
stored_disks = stored_results("disk")
bar = st.container(horizontal=True, vertical_alignment="center")
with bar:
    view = choose_view(has_stored=bool(stored_disks))
if view == ONE:
    one_document(bar)
elif view == MANY:
    stored, controls = choose_map()
    with showing_errors():
        show_map(stored, controls, "disk")
elif result := result_picker(stored_disks, "Disk", notices=False):
    with showing_errors():
        show_stored_disk(result, bar)
