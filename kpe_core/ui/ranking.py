"""Rank a document for a page: after its model's download, ahead of the background jobs, and never twice."""

import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext

import streamlit as st

from kpe_core.documents.document import Document
from kpe_core.encoders import hub
from kpe_core.rankers import methods
from kpe_core.rankers.ranking import Ranker, Ranking
from kpe_core.storage.cache import size_of
from kpe_core.text.words import words_of
from kpe_core.ui.jobs import own_jobs, show_jobs, start_job
from kpe_core.ui.messages import escape
from kpe_core.workspace.job_queue import Job, foreground

_DOWNLOAD = "download"
_KEPT_BY_A_TAB = 4
_SMALLEST_GRAPH = 1_000_000  # Bytes. The cache has a few notes before it has an encoder.
_BRIEF = 5_000
_LONG = 20_000  # Characters. A ranking holds up to 3 KB a word.
_long_at_once = threading.Semaphore(2)
_loaded: set[str] = set()


def fetch_encoder(name: str, revision: str | None = None, *, job: Job | None = None) -> None:
    """Download an encoder unless it is here: inside `job`, or else as a job of its own, for which the page stops."""
    if hub.locate(name, revision):
        return
    if not job:
        _show_download("This page", name, revision)
        st.stop()
    hub.fetch(name, revision, progress=job.report)
    job.report(0, 0, note="")


def ready_ranker(method: str, *, job: Job, documents: Sequence[Document] = ()) -> Ranker:
    """The one loaded copy of a method, after the download and the loading of the models that `documents` need."""
    for model in methods.for_documents(method, documents):
        if encoder := methods.encoder_of(model):
            fetch_encoder(*encoder, job=job)
        job.report(0, 0, note=f"Loading {methods.label(model)}")
        methods.load_ranker(model)
        job.report(0, 0, note="")
    return methods.load_ranker(method)


def rank(document: Document, method: str, *, meanwhile: Callable[[], None] = lambda: None) -> Ranking:
    """The ranking of `document`. A tab keeps its last few, whatever other tabs push out of the shared caches.

    If the model must be downloaded, that is shown as a job and the page stops. `meanwhile` draws what is shown during
    that wait, and during the first preparation of a model.
    """
    with st.container(gap=None):  # One slot, so that what follows keeps its place whether or not anything is shown.
        ranker = _ranker(methods.for_documents(method, [document])[0], meanwhile)
        kept: dict[tuple[Ranker, Document], Ranking] = st.session_state.setdefault("ranking.kept", {})
        ranking = kept.get((ranker, document))
        if ranking is None:
            manner = document.tagged is not None, document.keep_all, document.language
            shared = _ranked_long if len(document.text) > _LONG else _ranked_short
            with st.spinner("Reading the document", show_time=True), foreground.waited_for():
                _, ranking = shared(id(ranker), document.full_text, manner, ranker, document)
    others = [(key, value) for key, value in kept.items() if value is not ranking]
    small = [(key, value) for key, value in others if key[1] == document or len(key[1].text) <= _LONG]
    st.session_state["ranking.kept"] = dict([*small, ((ranker, document), ranking)][-_KEPT_BY_A_TAB:])
    return ranking


def _ranker(method: str, meanwhile: Callable[[], None]) -> Ranker:
    encoder = None if method in _loaded else methods.encoder_of(method)
    if encoder and not hub.locate(*encoder):
        with st.container():
            _show_download(methods.label(method), *encoder)
            meanwhile()
        st.stop()
    first = encoder and size_of("encoders") < _SMALLEST_GRAPH
    wait = (
        "It is prepared for this computer once, which can take a minute." if first else "The first time takes longest."
    )
    with st.spinner(escape(f"Loading {methods.label(method)}. {wait}"), show_time=True):
        if slot := st.empty() if first else None:
            with slot.container():
                meanwhile()
        ranker = methods.load_ranker(method)
        if slot:
            slot.empty()
    _loaded.add(method)
    return ranker


def _show_download(user: str, name: str, revision: str | None) -> None:
    """It begins unasked once in a tab, so that one which was cancelled or has failed stays so."""
    size = f" ({hub.MEGABYTES[name]} MB)" if name in hub.MEGABYTES else ""
    st.info(
        escape(f"{user} needs the encoder {name}{size}, which is downloaded once from Hugging Face."),
        icon=":material/download:",
    )
    arguments = {"name": name, "revision": revision}
    jobs = [job for job in own_jobs(_DOWNLOAD) if job.arguments == arguments and job.state != "done"]
    begun: set[str] = st.session_state.setdefault("ranking.downloads", set())
    if name not in begun or (not jobs and st.button("Download it", key=f"download.{name}")):
        begun.add(name)
        jobs = [start_job(_DOWNLOAD, "Model download", _download, arguments, page="")]
    show_jobs(jobs)


def _download(job: Job, name: str, revision: str | None) -> None:
    fetch_encoder(name, revision, job=job)


def _ranked(
    ranker_id: int, text: str, manner: tuple[object, ...], _ranker: Ranker, _document: Document
) -> tuple[Ranker, Ranking]:
    """The ranker is returned too: while a cache holds it, no other object can have its id."""
    with foreground.in_turn() if len(text) <= _BRIEF else nullcontext():
        return _ranker, _ranker.rank(words_of(_document))


# The shared caches let a rerun that overlaps an encoding wait for it, and a whole class share one example.
_ranked_short = st.cache_resource(max_entries=32, show_spinner=False)(_ranked)


@st.cache_resource(max_entries=2, show_spinner=False)
def _ranked_long(
    ranker_id: int, text: str, manner: tuple[object, ...], _ranker: Ranker, _document: Document
) -> tuple[Ranker, Ranking]:
    with _long_at_once:
        return _ranked(ranker_id, text, manner, _ranker, _document)
