"""Extract: the home page."""

from dataclasses import replace

import streamlit as st

from kpe_core.documents.document import Document
from kpe_core.rankers.methods import has_confidence
from kpe_core.ui.extract.batch import show_batch, show_batch_jobs
from kpe_core.ui.extract.options import keeps_all, named_language, rival_picker, selection_options
from kpe_core.ui.extract.result import show_result
from kpe_core.ui.extract.source import source
from kpe_core.ui.page import set_up
from kpe_core.ui.widgets import method_picker

set_up("Extract", "Paste a document, or upload one or many, and get the keyphrases, ranked.")

given = source()
with st.container(horizontal=True, vertical_alignment="bottom"):
    method = method_picker()
    rival = rival_picker(method) if isinstance(given, Document) else None
    selection = selection_options(all(map(has_confidence, filter(None, (method, rival)))))
    clicked = st.button("Extract", type="primary", disabled=given is None)

if given is None or isinstance(given, Document):
    show_batch_jobs(live=False)
    if given:
        show_result(replace(given, keep_all=keeps_all(), language=named_language()), method, rival, selection)
else:
    show_batch(given, method, selection, keep_all=keeps_all(), language=named_language(), start=clicked)
