"""The Poincaré disk: one document among its phrases, or many documents together."""

import streamlit as st

from kpe_core.ui.disk.views import ONE, choose_view, many_documents, one_document
from kpe_core.ui.page import set_up

set_up("Poincaré disk", "See a document among its keyphrases, or many documents together, in hyperbolic space.")
bar = st.container(horizontal=True, vertical_alignment="center")
with bar:
    view = choose_view()
if view == ONE:
    one_document(bar)
else:
    many_documents(bar)
