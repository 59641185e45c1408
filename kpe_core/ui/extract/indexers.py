"""Where subjects come from: choose an indexer, bring a vocabulary, or learn from indexed documents."""

from itertools import chain
from typing import Any

import streamlit as st

from kpe_core.documents.document import Document
from kpe_core.subjects.request import without_index_terms
from kpe_core.ui import session, state
from kpe_core.ui.corpus import CorpusChoice
from kpe_core.ui.deleting import confirm_button
from kpe_core.ui.examples import example_names, example_text
from kpe_core.ui.fields import field
from kpe_core.ui.jobs import Job, current_job, show_job, start_job
from kpe_core.ui.messages import escape, show_notices, showing_errors
from kpe_core.ui.results import StoredResult, stored_results, when
from kpe_core.ui.upload import read_upload, upload_box
from kpe_core.ui.widgets import download
from kpe_core.workspace import deletion, library, subject_choices, subjects

_KIND = "indexer"
_CHOSEN = "subjects.indexer"
_SUGGESTIONS = "suggestions"
_DOWNLOADS = "It needs the default model and the encoder MiniLM, and downloads them if they are missing."


def indexer_picker() -> StoredResult | None:
    """One of the visitor's indexers, or None for suggestions. It turns to a new one when that is ready."""
    indexers = {indexer.id: indexer for indexer in stored_results(_KIND)}
    newest = next(iter(indexers.values()), None)
    if newest and state.recall(f"{_CHOSEN}.seen", 0.0) < newest.made:
        state.remember(f"{_CHOSEN}.seen", newest.made)
        state.remember(_CHOSEN, newest.id)
    labels = {_SUGGESTIONS: "Common keywords, as suggestions"}
    labels |= {id: f"{indexer.title} · {when(indexer.made)}" for id, indexer in indexers.items()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        id = field(
            st.selectbox, "Terms from", labels, format_func=labels.__getitem__, key=_CHOSEN, default=_SUGGESTIONS
        )
        is_adding = st.toggle("Add your own terms", key="subjects.adding")
        if indexer := indexers.get(id):
            download("Save indexer", lambda: subjects.saved_file(indexer), "subjects.indexer", key="subjects.save")
            with st.popover("Delete", icon=":material/delete:", key=f"subjects.menu.{id}"):
                confirm_button(deletion.of_result(indexer), key=f"subjects.delete.{id}")
    with st.container():
        if is_adding:
            _offer_sources(indexer)
    with st.container():
        if job := current_job(_KIND):
            show_job(job)
        if indexer:
            show_notices(notice for notice in indexer.notices if notice.message != indexer.value["summary"])
            st.caption(escape(indexer.value["summary"]))
    return indexer


def _offer_sources(indexer: StoredResult | None) -> None:
    vocabulary, examples = st.columns(2, border=True)
    with vocabulary, showing_errors(stop=False):
        turn = st.session_state.setdefault("subjects.uploads", 0)
        upload = st.file_uploader("A vocabulary, or a saved indexer", key=f"subjects.file.{turn}")
        st.caption(f"A list of terms, a table of term and preferred term, or SKOS. {_DOWNLOADS}")
        if upload:
            st.session_state["subjects.uploads"] = turn + 1  # A new box, which is empty.
            arguments = {"file": session.workspace().add_file(upload.getvalue()), "name": upload.name}
            start_job(_KIND, f"Preparing {upload.name}", _prepare, arguments)
            st.rerun()
    with examples, showing_errors(stop=False):
        corpus = _examples_picker()
        base = indexer if indexer and indexer.value["has_vocabulary"] else None
        terms = f"The terms are those of {base.title}." if base else "Their subjects become the terms."
        st.caption(escape(f"{terms} {_DOWNLOADS}"))
        if st.button("Learn from them", key="subjects.learn", disabled=corpus is None) and corpus:
            name = f"{base.title}, learned from {corpus.name}" if base else f"Learned from {corpus.name}"
            _start_learning(name, base, corpus.reference)


def _examples_picker() -> CorpusChoice | None:
    """Unlike the usual picker of labelled corpora, it takes an export whose records have only index terms."""
    key = "subjects.examples"
    uploads = {item.id: item for item in library.recent(session.workspace(), "collection")}
    labels = {"upload": "Your own files…"} | {id: item.name for id, item in uploads.items()}
    id = field(st.selectbox, "Indexed documents", labels, format_func=labels.__getitem__, key=key, default="upload")
    if id in uploads:
        return read_upload(uploads[id], key=key, labelled=True)
    upload_box("A labelled table, or an export with its index terms", key=key, labelled=True)
    return None


def offer_learning_from_choices(indexer: StoredResult | None) -> None:
    """A button, if there are new corrections. An uploaded indexer gets none, since its examples are not here."""
    if indexer is None or (indexer.value["has_examples"] and "corpus" not in indexer.arguments):
        return
    count = len(subject_choices.choices_of(indexer.workspace, indexer))
    if count and indexer.arguments.get("corrections") != subject_choices.corrections_digest(indexer.workspace, indexer):
        explanation = "A corrected document's subjects are those that you kept or added."
        if st.button(f"Learn from my corrections ({count:,})", key="subjects.relearn", help=explanation):
            with showing_errors(stop=False):
                name = f"{indexer.title.removesuffix(', corrected')}, corrected"
                _start_learning(name, indexer, indexer.arguments.get("corpus"))


def _start_learning(name: str, base: StoredResult | None, corpus: dict[str, Any] | None) -> None:
    corrections = subject_choices.corrections_digest(session.workspace(), base)
    arguments = {"name": name, "base": base and base.id, "corpus": corpus, "corrections": corrections}
    start_job(_KIND, "Learning an indexer", _learn, arguments)
    st.rerun()


def _prepare(job: Job, file: str, name: str) -> None:
    subjects.keep_upload(job, file, name)


def _learn(job: Job, name: str, base: str | None, corpus: dict[str, Any] | None, corrections: str) -> None:
    examples = CorpusChoice.of(job.workspace, corpus).load() if corpus else []
    if corpus and "keyphrase_column" in corpus["options"]:
        examples = without_index_terms(examples)
    built_in = (Document(text=example_text(example)) for example in example_names())
    texts = chain(built_in, subject_choices.texts_in(job.workspace))
    subjects.keep_learned(job, name, subjects.indexer_called(job.workspace, base), examples, texts)
