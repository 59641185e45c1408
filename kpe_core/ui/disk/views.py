"""The two views of the Disk page."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kpe_core.collection.request import MapRequest
from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.decisions import NO_DECISIONS, DuplicateDecisions
from kpe_core.rankers import methods
from kpe_core.storage.digests import digest
from kpe_core.ui import current, state
from kpe_core.ui.corpus import CorpusChoice, corpus_picker
from kpe_core.ui.disk.component import show_script
from kpe_core.ui.disk.pictures import cached_picture
from kpe_core.ui.duplicates import duplicates_panel
from kpe_core.ui.fields import field, reset_button, show_changed
from kpe_core.ui.jobs import Job, current_job, show_job, start_job
from kpe_core.ui.messages import show_notices, showing_errors
from kpe_core.ui.ranking import rank
from kpe_core.ui.results import result_picker, stored_results
from kpe_core.ui.widgets import document_editor, download, method_picker
from kpe_core.workspace import library
from kpe_core.workspace.duplicates import decisions_of
from kpe_core.workspace.maps import source_of

if TYPE_CHECKING:
    from kpe_core.disk.picture import Picture

ONE = "one"
_VIEWS = {ONE: "One document", "many": "Many documents"}
_VIEW = "disk.view"
_JOB = _FORM = "disk"
COLUMNS_HELP = "A saved HTML file holds each document's title, text, year and DOI, and only these other columns."
_LAYOUTS = {"tsne": "t-SNE", "umap": "UMAP, which first compiles for minutes"}


def choose_view() -> str:
    """The switch between the views."""
    options: dict[str, Any] = {"format_func": _VIEWS.__getitem__, "required": True, "label_visibility": "collapsed"}
    return str(field(st.segmented_control, "View", _VIEWS, key=_VIEW, default=ONE, url="view", **options))


def show_one_document() -> None:
    """Have the page open on the current document."""
    state.remember(_VIEW, ONE)


def one_document(bar: DeltaGenerator) -> None:
    """The current document at the centre of its phrases. Its controls go in `bar`."""
    with bar.popover("Document and model", icon=":material/edit:"), st.container(width=620):
        document = document_editor()
        method = method_picker("Model", hyperbolic=True, form=_FORM)
        reset_button(_FORM, "Reset the model")
    show_changed(_FORM)
    with showing_errors():
        picture = cached_picture(rank(document, method), title=document.title)
    _show(replace(picture, model=methods.label_for(method, [document])), bar, key="one_document")


def many_documents(bar: DeltaGenerator) -> None:
    """A corpus, encoded in the background. Opening one of its documents switches to the other view."""
    from kpe_core.disk.many_documents import restored

    drawn = stored_results(_JOB)
    with bar.popover("Corpus and model", icon=":material/edit:") if drawn else st.container():
        form = st.container(width=620)
    with form:
        _corpus_form()
        result = result_picker(drawn, "Drawn so far", notices=False)
        st.caption("Draws up to 2,000 documents, each near those that mean the like. For themes, see the Map page.")
    with st.container():
        if job := current_job(_JOB):
            show_job(job)
    if result:
        with showing_errors():
            picture = restored(result.value["picture"])
            choice = CorpusChoice.of(result.workspace, result.arguments["corpus"])
            picture = replace(picture, title=choice.name, shared_columns=_shared_columns(picture, result.id, bar))
            opened = _show(picture, bar, key="many_documents")
            if opened is not None and opened in range(len(picture.marks)) and (text := picture.marks[opened].whole):
                same = (document for document in choice.load() if document.full_text == text)
                current.set_document(next(same, Document(text=text)), part_of=choice)
                show_one_document()
                st.rerun()


def _corpus_form() -> None:
    corpus = corpus_picker(key="disk.corpus", labelled=False)
    method = method_picker("Model", hyperbolic=True, form=_FORM)
    layout = field(
        st.selectbox, "Layout", _LAYOUTS, format_func=_LAYOUTS.get, key="disk.layout", default="tsne", form=_FORM
    )
    arguments: dict[str, Any] = {"method": method, "layout": layout}
    if corpus and corpus.uploaded:
        key = library.key_for(str(corpus.item), "disk.keep_duplicates")
        arguments["keep_duplicates"] = field(st.checkbox, "Keep duplicates", key=key, default=False, form=_FORM)
        duplicates_panel(corpus, key="disk")
        arguments["decisions"] = decisions_of(corpus).to_json()
    with st.container(horizontal=True):
        pressed = st.button("Draw the corpus", type="primary", disabled=corpus is None)
        reset_button(_FORM, "Reset the options")
    if pressed and corpus:
        with showing_errors():
            start_job(_JOB, f"Disk of {corpus.name}", _draw, {"corpus": corpus.reference, **arguments})
        st.rerun()


def _shared_columns(picture: "Picture", result: str, bar: DeltaGenerator) -> tuple[str, ...]:
    names = list(dict.fromkeys(name for mark in picture.marks for name in mark.columns or ()))
    with bar.popover("Options", icon=":material/tune:"), st.container(width=300):
        key, label = library.key_for(result, "disk.columns"), "Columns in saved HTML"
        columns = field(st.multiselect, label, names, help=COLUMNS_HELP, key=key, default=[], form="saved disk")
    show_changed("saved disk")
    return tuple(columns)


def _draw(
    job: Job,
    corpus: Mapping[str, Any],
    method: str,
    layout: str,
    keep_duplicates: bool = False,
    decisions: Mapping[str, Any] | None = None,
) -> None:
    from kpe_core.disk.many_documents import draw_corpus, stored

    choice = CorpusChoice.of(job.workspace, corpus)
    decided = DuplicateDecisions.from_json(decisions) if decisions else NO_DECISIONS
    request = MapRequest(method=method, keep_duplicates=keep_duplicates, decisions=decided)
    picture = draw_corpus(request, source_of(choice), layout=layout, progress=job.report)
    job.keep({"picture": stored(picture)}, f"{choice.name}, by {picture.model} and {_LAYOUTS[layout].split(',')[0]}")


def _show(picture: "Picture", bar: DeltaGenerator, *, key: str) -> int | None:
    """The viewer and its download. Returns the number of a document that the person has just opened."""
    from kpe_core.plotting.disk_file import as_csv

    with st.container():
        show_notices(picture.notices)
    with bar:
        st.space("stretch")
        download("CSV", lambda: as_csv(picture), "disk.csv")
    scene = picture.scene() | {"key": digest(picture.layout.disk.tobytes())[:16]}
    scene["unshared"] = [mark.columns for mark in picture.marks]
    opened: int | None = show_script("viewer/full.js", scene, key=key, saved_as=picture.title)
    return opened
