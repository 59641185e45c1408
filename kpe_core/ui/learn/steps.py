"""Lesson 5's text and model."""

from typing import TYPE_CHECKING, cast

import streamlit as st

from kpe_core.encoders import hub
from kpe_core.rankers.methods import for_documents, load_ranker
from kpe_core.ui.disk.component import show_script
from kpe_core.ui.fields import reset_button, show_changed
from kpe_core.ui.messages import showing_errors
from kpe_core.ui.ranking import fetch_encoder, rank
from kpe_core.ui.widgets import document_editor, method_picker

if TYPE_CHECKING:
    from kpe_core.rankers.hypermatch.ranker import HyperMatch


def show() -> None:
    """The current document, or its opening, on its way through HyperMatch."""
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar.popover("Your text and the model", icon=":material/edit:"), st.container(width=620):
        document = document_editor()
        method = method_picker("Model", hyperbolic=True, form="steps")
        reset_button("steps", "Reset the model")
    with bar:
        show_changed("steps")
    with showing_errors(stop=False):
        with st.spinner("Loading the model's libraries"):
            from kpe_core.lessons.steps import opening_of, steps_of

        opening = opening_of(document)
        if opening is not document:
            bar.caption(f"This lesson reads only the first {len(opening.text):,} characters, to show every word.")
        ranking = rank(opening, method)
        fetch_encoder(hub.MINILM)
        model = cast("HyperMatch", load_ranker(for_documents(method, [opening])[0]))
        show_script("lessons/steps.js", steps_of(ranking, model.checkpoint.head), key="steps")
