"""The two views of the Disk page."""

from typing import TYPE_CHECKING

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kpe_core.documents.document import Document
from kpe_core.rankers import methods
from kpe_core.ui import current
from kpe_core.ui.corpus import CorpusChoice, corpus_picker
from kpe_core.ui.disk.component import show_script
from kpe_core.ui.disk.pictures import cached_picture
from kpe_core.ui.jobs import Job, current_job, show_job, start_job
from kpe_core.ui.messages import show_warning, showing_errors
from kpe_core.ui.ranking import rank, ready_ranker
from kpe_core.ui.widgets import document_editor, download, method_picker

if TYPE_CHECKING:
    from kpe_core.maps.picture import Picture

ONE, MANY = VIEWS = ("One document", "Many documents")
_VIEW = "disk.view"
_JOB = "disk"


def choose_view() -> str:
    """The switch between the views."""
    if st.session_state.pop("disk.opened", False):
        st.session_state[_VIEW] = ONE
    st.session_state.setdefault(_VIEW, ONE)
    chosen = st.segmented_control(
        "View", VIEWS, key=_VIEW, required=True, label_visibility="collapsed", persist_state="session"
    )
    return chosen or ONE


def one_document(bar: DeltaGenerator) -> None:
    """The current document at the centre of its phrases. Its controls go in `bar`."""
    with bar.popover("Document and model", icon=":material/edit:"), st.container(width=620):
        document = document_editor()
        method = method_picker("Model", hyperbolic=True)
    with showing_errors():
        picture = cached_picture(rank(document, method), title=document.title)
    _show(picture, bar, key="one_document")


def many_documents(bar: DeltaGenerator) -> None:
    """A corpus, encoded in the background. Opening one of its documents switches to the other view."""
    job = current_job(_JOB)
    done = job is not None and job.state == "done"
    with bar.popover("Corpus and model", icon=":material/edit:") if done else st.container():
        form = st.container(width=620)
    with form:
        corpus = corpus_picker(key="disk.corpus", labelled=False)
        method = method_picker("Model", hyperbolic=True)
        if st.button("Draw the corpus", type="primary", disabled=corpus is None) and corpus:
            with showing_errors():
                start_job(_JOB, f"Disk of {corpus.name}", lambda job: _draw(job, corpus, method))
            st.rerun()
    if job is None:
        st.caption("Draws up to 2,000 documents together with their commonest keyphrases, in the background.")
        return
    show_job(job)
    if done:
        picture, documents = job.result
        opened = _show(picture, bar, key="many_documents")
        if opened is not None and opened in range(len(documents)):
            current.set_document(documents[int(opened)])
            st.session_state["disk.opened"] = True
            st.rerun()


def _draw(job: Job, corpus: CorpusChoice, method: str) -> tuple["Picture", tuple[Document, ...]]:
    from kpe_core.maps.many_documents import corpus_picture

    title = f"{corpus.name}, by {methods.label(method)}"
    return corpus_picture(corpus.load(), ready_ranker(method, job=job), title=title, progress=job.report)


def _show(picture: "Picture", bar: DeltaGenerator, *, key: str) -> int | None:
    """The viewer and its downloads. Returns the number of a document that the person has just opened."""
    from kpe_core.maps.files import as_csv, as_html

    for warning in picture.warnings:
        show_warning(warning)
    with bar:
        st.space("stretch")
        download("HTML", lambda: as_html(picture), "disk.html")
        download("CSV", lambda: as_csv(picture), "disk.csv")
    opened: int | None = show_script("viewer/full.js", picture.scene(), key=key)
    return opened
