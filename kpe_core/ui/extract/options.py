"""The Extract page's controls, which make its request."""

import re
from dataclasses import replace

import streamlit as st

from kpe_core.extraction.request import ExtractionRequest
from kpe_core.rankers import methods
from kpe_core.rankers.ranking import STYLES
from kpe_core.rankers.selection import Selection
from kpe_core.text.languages import names
from kpe_core.ui import current
from kpe_core.ui.fields import field, reset_button
from kpe_core.workspace.library import key_for

FORM = "extract"
_MOST_PHRASES = 50
_ANY_LENGTH = 6
_COMMAS = re.compile("[,;，、；،؛]")
_STYLE_NAMES = {"keywords": "Keywords", "terms": "Specific terms"}
_STYLE_HELP = (
    "**Keywords** are what an author would choose, and are often broad. **Specific terms** are whole terms, as an "
    "indexer or a reader would list them. Only some HyperMatch models have both styles."
)


def rival_picker(method: str) -> str | None:
    """A second method to set beside `method`, or None."""
    others = {name: other for name, other in current.offered_methods().items() if other != method}
    name = field(
        st.selectbox,
        "Compare with",
        others,
        format_func=lambda name: methods.label(others[name]),
        placeholder="No other method",
        key="extract.rival",
        default=None,
        url="compare",
        form=FORM,
    )
    return others.get(name)


def refinements(method: str, rival: str | None, source_id: str) -> ExtractionRequest:
    """The number of phrases, and behind a button the rarer options. The language belongs to `source_id` alone."""
    top = field(
        st.number_input,
        "Phrases",
        1,
        _MOST_PHRASES,
        width=125,
        key="extract.top",
        default=Selection.top,
        url="phrases",
        form=FORM,
    )
    with st.popover("Refine", icon=":material/tune:"):
        has_confidence = all(methods.has_confidence(name) for name in (method, rival) if name)
        selection = _selection(top, has_confidence)
        languages = {"": "Detect it", **dict(sorted(names().items(), key=lambda pair: pair[1]))}
        language = field(
            st.selectbox,
            "Language",
            languages,
            format_func=languages.__getitem__,
            help="It holds for this text or upload only.",
            key=key_for(source_id, "language"),
            default="",
            url="language",
            form=FORM,
        )
        keep_all = field(
            st.checkbox,
            "Keep all the text",
            help="Also rank what is shown grey: markup, citations, the reference list, labels and notices.",
            key="extract.keep_all",
            default=False,
            form=FORM,
        )
        reset_button(FORM, "Reset all options")
    return ExtractionRequest(method=method, selection=selection, language=language, keep_all=keep_all)


def _selection(top: int, has_confidence: bool) -> Selection:
    shortest, longest = field(
        st.select_slider,
        "Words in a phrase",
        range(1, _ANY_LENGTH + 1),
        format_func=lambda words: f"{words}+" if words == _ANY_LENGTH else str(words),
        key="extract.length",
        default=(Selection.min_words, _ANY_LENGTH),
        form=FORM,
    )
    diversity = field(
        st.slider,
        "Diversity",
        0.0,
        1.0,
        step=0.05,
        help="Higher values pass over phrases that resemble one already listed.",
        key="extract.diversity",
        default=Selection.diversity,
        form=FORM,
    )
    percent = field(
        st.slider,
        "Least confidence, %",
        0,
        60,
        step=5,
        help="Leave out phrases that are less likely to be chosen. Only HyperMatch models have a confidence.",
        disabled=not has_confidence,
        key="extract.confidence",
        default=0,
        form=FORM,
    )
    excluded = field(
        st.text_input,
        "Exclude",
        placeholder="study, proposed method",
        help="Separate with commas. A phrase that contains one of these, singular or plural, is left out.",
        width=320,
        key="extract.exclude",
        default="",
        form=FORM,
    )
    return Selection(
        top=top,
        min_words=shortest,
        max_words=None if longest == _ANY_LENGTH else longest,
        diversity=diversity,
        min_confidence=percent / 100 if has_confidence else 0.0,
        exclude=tuple(filter(None, map(str.strip, _COMMAS.split(excluded)))),
    )


def list_options(request: ExtractionRequest, rival: str | None) -> ExtractionRequest:
    """The switches that stand directly above the list: its style, and whether each section gets one."""
    has_styles = all(len(methods.styles_of(name)) > 1 for name in (request.method, rival) if name)
    style = Selection.style
    if has_styles:
        style = field(
            st.segmented_control,
            "Style",
            STYLES,
            format_func=_STYLE_NAMES.__getitem__,
            required=True,
            help=_STYLE_HELP,
            label_visibility="collapsed",
            key="extract.style",
            default=Selection.style,
            form=FORM,
        )
    by_section = field(
        st.toggle,
        "By section",
        help="Also list the keyphrases of each section of a long document.",
        key="extract.by_section",
        default=False,
        form=FORM,
    )
    return replace(request, selection=replace(request.selection, style=style), by_section=by_section)
