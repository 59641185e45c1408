"""Where the Extract page's text comes from: the box, or a collection of the workspace."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kpe_core.documents.document import Document
from kpe_core.ui import current, session
from kpe_core.ui.corpus import CorpusChoice, follow_opened
from kpe_core.ui.fields import field
from kpe_core.ui.messages import showing_errors
from kpe_core.ui.upload import read_upload, upload_box
from kpe_core.ui.widgets import document_editor
from kpe_core.workspace import library

_SOURCES = ("Paste", "Upload")
_COLLECTION = "extract.collection"


def source() -> Document | CorpusChoice | None:
    """One document, or a collection of several. None while an upload is missing or cannot be read."""
    with st.container(gap="xsmall"):
        top_line = st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center")
        chosen = field(
            top_line.segmented_control,
            "Source",
            _SOURCES,
            required=True,
            label_visibility="collapsed",
            key="extract.source",
            default=_SOURCES[0],
            url="source",
        )
        if chosen == "Paste":
            return document_editor(height=150, examples_in=top_line, own_text=True)
        return _uploaded(top_line)


def _uploaded(top_line: DeltaGenerator) -> Document | CorpusChoice | None:
    upload_box("One document, several, or a table with a document in each row", key=_COLLECTION, labelled=False)
    follow_opened(_COLLECTION, labelled=False)
    uploads = {item.id: item for item in library.recent(session.workspace(), "collection")}
    if not uploads:
        return None
    id = field(
        top_line.selectbox,
        "Your files",
        uploads,
        format_func=lambda id: uploads[id].name,
        label_visibility="collapsed",
        width=380,
        key=_COLLECTION,
        default=next(iter(uploads)),
        url="files",
    )
    corpus = read_upload(uploads[id], key=_COLLECTION, labelled=False)
    if corpus and len(documents := corpus.reading().documents) == 1:
        with showing_errors():
            current.set_document(documents[0], part_of=corpus)
        return documents[0]
    return corpus
