"""Lesson 6's settings, and its training in the background."""

from typing import Any

import streamlit as st

from kpe_core.encoders import hub
from kpe_core.ui import session
from kpe_core.ui.disk.component import show_script
from kpe_core.ui.fields import field, reset_button
from kpe_core.ui.jobs import Job, current_job, show_job, start_job
from kpe_core.ui.messages import showing_errors
from kpe_core.ui.ranking import fetch_encoder
from kpe_core.ui.results import stored_results

_JOB = "twins"
_MARGINS = (0.1, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
_CURVATURES = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
# Training is repeatable, so a class that tries the same settings waits once. The sliders bound this at 42 films.
_films: dict[tuple[float, float], dict[str, Any]] = {}


def show() -> None:
    """The settings, then the training's progress, and the latest film."""
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        margin = field(st.select_slider, "Margin δ", _MARGINS, width=220, key="learn.margin", default=1.0, form=_JOB)
        c = field(st.select_slider, "Curvature c", _CURVATURES, width=220, key="learn.c", default=1.0, form=_JOB)
        train = st.button("Train both", type="primary")
        reset_button(_JOB)
        status = st.empty()
    with st.container(gap=None), showing_errors(stop=False):
        if train:
            start_job(_JOB, "Two small heads", _train, {"margin": margin, "curvature": c})
        if job := current_job(_JOB):
            show_job(job)
    if not (results := stored_results(_JOB)):
        status.caption("Trains on the 40 built-in documents, over a frozen MiniLM. It takes under a minute.")
        return
    for earlier in results[1:]:
        session.workspace().results.remove(earlier.id)
    with showing_errors(stop=False):
        if (film := results[0].value)["margin"] != margin or film["curvature"] != c:
            status.caption(
                f"Showing δ = {film['margin']:g} and c = {film['curvature']:g}. Train again for the new settings."
            )
        show_script("lessons/twins.js", film, key="twins")


def _train(job: Job, margin: float, curvature: float) -> None:
    if (margin, curvature) not in _films:
        fetch_encoder(hub.MINILM, job=job)
        job.report(0, 0, note="Loading MiniLM")
        from kpe_core.documents.sources import load_corpus
        from kpe_core.encoders.encoder import shared_encoder
        from kpe_core.lessons.twins import samples_of, train_twins

        samples = samples_of(load_corpus("demo"), shared_encoder(hub.MINILM), job.report)
        _films[margin, curvature] = train_twins(samples, margin=margin, curvature=curvature, progress=job.report)
    job.keep(_films[margin, curvature])
