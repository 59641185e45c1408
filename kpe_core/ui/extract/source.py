"""Where the Extract page's text comes from: the box, or a collection of the workspace."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kpe_core.documents.document import Document
from kpe_core.ui import current, session
from kpe_core.ui.corpus import CorpusChoice, follow_opened
from kpe_core.ui.messages import showing_errors
from kpe_core.ui.state import kept
from kpe_core.ui.upload import read_upload, upload_box
from kpe_core.ui.widgets import document_editor
from kpe_core.workspace import library

_SOURCES = ("Paste", "Upload")
_COLLECTION = "extract.collection"


def source() -> Document | CorpusChoice | None:
    """One document, or a collection of several. None while an upload is missing or cannot be read."""
    with st.container(gap="xsmall"):
        top_line = st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center")
        switch = kept("extract.source", "Paste", among=_SOURCES, url="source")
        if (
            top_line.segmented_control("Source", _SOURCES, required=True, label_visibility="collapsed", **switch)
            == "Paste"
        ):
            return document_editor(height=150, examples_in=top_line)
        return _uploaded(top_line)


def _uploaded(top_line: DeltaGenerator) -> Document | CorpusChoice | None:
    upload_box("One document, several, or a table with a document in each row", key=_COLLECTION, labelled=False)
    follow_opened(_COLLECTION, labelled=False)
    own = {item.id: item for item in library.recent(session.workspace(), "collection")}
    if not own:
        return None
    id = top_line.selectbox(
        "Your files",
        own,
        format_func=lambda id: own[id].name,
        label_visibility="collapsed",
        width=380,
        **kept(_COLLECTION, next(iter(own)), among=own, url="files"),
    )
    corpus = read_upload(own[id], key=_COLLECTION, labelled=False) if id in own else None
    if corpus and len(documents := corpus.reading().documents) == 1:
        with showing_errors():
            current.set_document(documents[0], part_of=corpus)
        return documents[0]
    return corpus
