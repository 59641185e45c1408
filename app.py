"""Extract: the home page."""

from dataclasses import replace

import streamlit as st

from kpe_core.rankers.methods import has_confidence
from kpe_core.ui import session
from kpe_core.ui.extract.batch import show_batch
from kpe_core.ui.extract.options import keeps_all, rival_picker, selection_options, source_switch
from kpe_core.ui.extract.result import show_result
from kpe_core.ui.page import set_up
from kpe_core.ui.upload import upload_box
from kpe_core.ui.widgets import document_editor, method_picker

set_up("Extract", "Paste a document, or upload one or many, and get the keyphrases, ranked.")

upload = document = None
with st.container(gap="xsmall"):
    top_line = st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center")
    if source_switch(top_line) == "Paste":
        document = document_editor(height=150, examples_in=top_line)
    else:
        upload = upload_box(
            "One document, several, or a table with a document in each row", key="files", labelled=False
        )
        if upload and len(upload.documents) == 1:
            session.set_current_document(document := upload.documents[0])

with st.container(horizontal=True, vertical_alignment="bottom"):
    method = method_picker()
    rival = rival_picker(method) if document else None
    selection = selection_options(all(map(has_confidence, filter(None, (method, rival)))))
    clicked = st.button("Extract", type="primary", disabled=not (document or upload))

if document:
    show_result(replace(document, keep_all=keeps_all()), method, rival, selection)
else:
    show_batch(upload.kept_whole if upload and keeps_all() else upload, method, selection, start=clicked)
