"""Rank a document for a page: with the download's progress, and never twice."""

import threading

import streamlit as st

from kpe_core.documents.document import Document
from kpe_core.encoders import hub
from kpe_core.rankers import methods
from kpe_core.rankers.ranking import Ranker, Ranking
from kpe_core.text.words import words_of
from kpe_core.ui.job_queue import Job
from kpe_core.ui.messages import escape

_KEPT_BY_A_TAB = 4
_LONG = 20_000  # Characters. A ranking holds up to 3 KB a word.
_long_at_once = threading.Semaphore(2)


def fetch_encoder(name: str, revision: str | None = None, *, job: Job | None = None) -> None:
    """Download an encoder unless it is here, with progress on the page or, inside a job, on that `job`."""
    if hub.locate(name, revision):
        return
    if job:
        hub.fetch(name, revision, progress=job.report)
        job.report(0, 0, note="")
        return
    bar = st.progress(0.0)

    def show(done: int, total: int, stage: str) -> None:
        bar.progress(min(1.0, done / max(1, total)), escape(f"{stage}: {done} of {total}" if total else stage))

    try:
        hub.fetch(name, revision, progress=show)
    finally:
        bar.empty()


def ready_ranker(method: str, *, job: Job | None = None) -> Ranker:
    """The one loaded copy of a method, after its download. Inside a job, pass the `job`."""
    if encoder := methods.encoder_of(method):
        fetch_encoder(*encoder, job=job)
    if job:
        job.report(0, 0, note=f"Loading {methods.label(method)}")
        ranker = methods.load_ranker(method)
        job.report(0, 0, note="")
        return ranker
    with st.spinner(escape(f"Loading {methods.label(method)}. The first time takes longest."), show_time=True):
        return methods.load_ranker(method)


def rank(document: Document, method: str) -> Ranking:
    """The ranking of `document`. A tab keeps its last few, whatever other tabs push out of the shared caches."""
    with st.container(gap=None):  # One slot, so that what follows keeps its place whether or not anything is shown.
        ranker = ready_ranker(method)
        kept: dict[tuple[Ranker, Document], Ranking] = st.session_state.setdefault("ranking.kept", {})
        ranking = kept.get((ranker, document))
        if ranking is None:
            manner = document.tagged is not None, document.keep_all
            shared = _ranked_long if len(document.text) > _LONG else _ranked_short
            with st.spinner("Reading the document", show_time=True):
                _, ranking = shared(id(ranker), document.full_text, manner, ranker, document)
    others = [(key, value) for key, value in kept.items() if value is not ranking]
    small = [(key, value) for key, value in others if key[1] == document or len(key[1].text) <= _LONG]
    st.session_state["ranking.kept"] = dict([*small, ((ranker, document), ranking)][-_KEPT_BY_A_TAB:])
    return ranking


def _ranked(
    ranker_id: int, text: str, manner: tuple[bool, bool], _ranker: Ranker, _document: Document
) -> tuple[Ranker, Ranking]:
    """The ranker is returned too: while a cache holds it, no other object can have its id."""
    return _ranker, _ranker.rank(words_of(_document))


# The shared caches let a rerun that overlaps an encoding wait for it, and a whole class share one example.
_ranked_short = st.cache_resource(max_entries=32, show_spinner=False)(_ranked)


@st.cache_resource(max_entries=2, show_spinner=False)
def _ranked_long(
    ranker_id: int, text: str, manner: tuple[bool, bool], _ranker: Ranker, _document: Document
) -> tuple[Ranker, Ranking]:
    with _long_at_once:
        return _ranked(ranker_id, text, manner, _ranker, _document)
