"""Extract: the home page."""

import streamlit as st

from kpe_core.documents.document import Document
from kpe_core.ui import current
from kpe_core.ui.extract.batch import show_batch, show_batch_jobs
from kpe_core.ui.extract.options import FORM, list_options, refinements, rival_picker
from kpe_core.ui.extract.result import show_result
from kpe_core.ui.extract.source import source
from kpe_core.ui.extract.subjects import subjects_panel
from kpe_core.ui.fields import show_changed
from kpe_core.ui.page import set_up
from kpe_core.ui.widgets import method_picker

set_up("Extract", "Paste a document, or upload one or many, and get the keyphrases, ranked.")

given = source()
is_collection = given is not None and not isinstance(given, Document)
source_id = current.document_id() if given is None or isinstance(given, Document) else str(given.item)
with st.container(horizontal=True, vertical_alignment="bottom"):
    method = method_picker(form=FORM)
    rival = None if is_collection else rival_picker(method)
    request = refinements(method, rival, source_id)
    clicked = st.button("Extract", type="primary", disabled=given is None)
with st.container(horizontal=True, vertical_alignment="center"):
    request = list_options(request, rival)
    show_changed(FORM)

if given is None or isinstance(given, Document):
    show_batch_jobs(live=False)
    if given:
        show_result(given, request, rival)
        subjects_panel(given, request)
else:
    show_batch(given, request, start=clicked)
