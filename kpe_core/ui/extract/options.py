"""The Extract page's controls."""

import re

import streamlit as st

from kpe_core.rankers import methods
from kpe_core.rankers.selection import Selection
from kpe_core.text.languages import code_of, names
from kpe_core.ui import session
from kpe_core.ui.state import kept

_MOST_PHRASES = 50
_ANY_LENGTH = 6


def rival_picker(method: str) -> str | None:
    """A second method to set beside `method`, or None."""
    others = [other for other in session.offered_methods() if other != method]
    rival = st.selectbox(
        "Compare with",
        others,
        index=None,
        format_func=methods.label,
        placeholder="No other method",
        **kept("extract.rival", None, among=others),
    )
    return rival if rival in session.offered_methods() and rival != method else None


def selection_options(confident: bool) -> Selection:
    """The number of phrases, and behind a button their length, their diversity and what to leave out.

    Only if the methods are `confident` can the list be cut by confidence.
    """
    tops, lengths = range(1, _MOST_PHRASES + 1), range(1, _ANY_LENGTH + 1)
    top = st.number_input("Phrases", 1, _MOST_PHRASES, width=125, **kept("extract.top", 10, among=tops, url="phrases"))
    with st.popover("Refine", icon=":material/tune:"):
        shortest, longest = st.select_slider(
            "Words in a phrase",
            lengths,
            (1, _ANY_LENGTH),
            format_func=lambda words: f"{words}+" if words == _ANY_LENGTH else str(words),
            **kept("extract.length", (1, _ANY_LENGTH), among=lengths),
        )
        diversity = st.slider(
            "Diversity",
            0.0,
            1.0,
            step=0.05,
            help="Higher values pass over phrases that resemble one already listed.",
            **kept("extract.diversity", 0.0),
        )
        least = st.slider(
            "Least confidence",
            0,
            60,
            step=5,
            format="%d%%",
            help="Leave out phrases that an author is less likely to choose. Only HyperMatch models have a confidence.",
            disabled=not confident,
            **kept("extract.confidence", 0),
        )
        excluded = st.text_input(
            "Exclude",
            placeholder="study, proposed method",
            help="Separate with commas. A phrase that contains one of these, singular or plural, is left out.",
            width=320,
            **kept("extract.exclude", ""),
        )
        languages = {"": "Detect it", **dict(sorted(names().items(), key=lambda pair: pair[1]))}
        st.selectbox(
            "Language", languages, format_func=languages.__getitem__, **kept("extract.language", "", among=languages)
        )
        st.checkbox(
            "Keep all the text",
            help="Also rank what is shown grey: markup, citations, the reference list, labels and notices.",
            **kept("extract.keep_all", False),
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


def named_language() -> str:
    """The code of the language that the text is said to be in; empty if it is to be detected."""
    code = st.session_state.get("extract.language")
    return code_of(code) if code in names() else ""
