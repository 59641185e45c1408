"""The Extract page's controls."""

import re

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kpe_core.rankers import methods
from kpe_core.rankers.selection import Selection
from kpe_core.ui import session
from kpe_core.ui.extract.batch import BATCH
from kpe_core.ui.jobs import current_job

_MOST_PHRASES = 50
_ANY_LENGTH = 6


def source_switch(place: DeltaGenerator) -> str:
    """``Paste`` or ``Upload``. A tab that is reloaded during a batch comes back to it."""
    job = current_job(BATCH)
    st.session_state.setdefault("extract.source", "Upload" if job and job.active else "Paste")
    return str(
        place.segmented_control(
            "Source",
            ["Paste", "Upload"],
            required=True,
            key="extract.source",
            label_visibility="collapsed",
            persist_state="session",
        )
    )


def rival_picker(method: str) -> str | None:
    """A second method to set beside `method`, or None."""
    rival = st.selectbox(
        "Compare with",
        [other for other in session.offered_methods() if other != method],
        index=None,
        format_func=methods.label,
        key="extract.rival",
        placeholder="No other method",
        persist_state="session",
    )
    return rival if rival in session.offered_methods() and rival != method else None


def selection_options(confident: bool) -> Selection:
    """The number of phrases, and behind a button their length, their diversity and what to leave out.

    Only if the methods are `confident` can the list be cut by confidence.
    """
    top = st.number_input("Phrases", 1, _MOST_PHRASES, 10, key="extract.top", width=125, persist_state="session")
    with st.popover("Refine", icon=":material/tune:"):
        shortest, longest = st.select_slider(
            "Words in a phrase",
            range(1, _ANY_LENGTH + 1),
            (1, _ANY_LENGTH),
            format_func=lambda words: f"{words}+" if words == _ANY_LENGTH else str(words),
            key="extract.length",
            persist_state="session",
        )
        diversity = st.slider(
            "Diversity",
            0.0,
            1.0,
            step=0.05,
            key="extract.diversity",
            help="Higher values pass over phrases that resemble one already listed.",
            persist_state="session",
        )
        least = st.slider(
            "Least confidence",
            0,
            60,
            step=5,
            format="%d%%",
            key="extract.confidence",
            help="Leave out phrases that an author is less likely to choose. Only HyperMatch models have a confidence.",
            disabled=not confident,
            persist_state="session",
        )
        excluded = st.text_input(
            "Exclude",
            key="extract.exclude",
            placeholder="study, proposed method",
            help="Separate with commas. A phrase that contains one of these, singular or plural, is left out.",
            width=320,
            persist_state="session",
        )
        st.checkbox(
            "Keep all the text",
            key="extract.keep_all",
            help="Also rank what is shown grey: markup, citations, the reference list, labels and notices.",
            persist_state="session",
        )
    return Selection(
        top=top,
        min_words=shortest,
        max_words=None if longest == _ANY_LENGTH else longest,
        diversity=diversity,
        min_confidence=least / 100 if confident else 0.0,
        exclude=tuple(filter(None, map(str.strip, re.split("[,;]", excluded)))),
    )


def keeps_all() -> bool:
    """Whether the text is to be ranked as it stands."""
    return bool(st.session_state.get("extract.keep_all"))
