"""The widgets that pages share."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kpe_core.documents.document import MAX_CHARACTERS, Document
from kpe_core.encoders import hub
from kpe_core.rankers import methods
from kpe_core.runtime.errors import KpeError
from kpe_core.ui import session
from kpe_core.ui.examples import example_names, example_text
from kpe_core.ui.messages import showing_errors

PROTOCOLS_HELP = """
- **standard**: repeated predictions are removed, and all the gold counts.
- **jointgl**: each repeat counts as a hit, as in the layer paper, whose figures a sweep of BERT then shows.
- **present**: only gold that occurs in the text counts and precision divides by k, as in the HyperMatch paper.
"""
_ENCODERS = {hub.BERT: "BERT base", hub.ROBERTA: "RoBERTa base", hub.MINILM: "MiniLM-L6"}
_MEDIA_TYPES = {"csv": "text/csv", "json": "application/json", "html": "text/html", "svg": "image/svg+xml"}


def method_picker(label: str = "Method", *, key: str = "method", hyperbolic: bool = False) -> str:
    """Choose the current method, which all pages share. With `hyperbolic`, only from the HyperMatch models."""
    options = [method for method in session.offered_methods() if not hyperbolic or methods.checkpoint_folder(method)]
    current = session.current_method()
    st.session_state[key] = method = current if current in options else options[0]
    st.selectbox(
        label,
        options,
        format_func=methods.label,
        key=key,
        on_change=lambda: session.set_current_method(st.session_state[key]),
    )
    return method


def encoder_picker(label: str = "Encoder", *, key: str, default: str = hub.BERT) -> str:
    """Choose a pinned encoder or, except in a classroom, type any Hugging Face name or folder."""
    free = not session.classroom()
    name = st.selectbox(
        label,
        list(_ENCODERS),
        index=list(_ENCODERS).index(default),
        format_func=lambda name: _ENCODERS.get(name, name),
        key=key,
        help="Or type a Hugging Face name, or the path of a folder." if free else None,
        accept_new_options=free,
        persist_state="session",
    )
    # A browser can send any value, whatever the options were.
    return name.strip() if name and (free or name in _ENCODERS) else default


def document_editor(*, key: str = "document", height: int = 200, examples_in: DeltaGenerator | None = None) -> Document:
    """The current document, which all pages share, in a box to edit or paste over, with the examples above it."""
    example_key = f"{key}.example"

    def adopt(text: str) -> None:
        with suppress(KpeError):  # The box keeps the text, and the refusal is shown below it.
            session.set_current_document(Document(text=text))

    def open_example() -> None:
        if st.session_state[example_key] in example_names():
            st.session_state[key] = example_text(st.session_state[example_key])
            adopt(st.session_state[key])

    document = session.current_document()
    if len(st.session_state.get(key, "")) <= MAX_CHARACTERS:
        _show_in(key, document.full_text)
    example = next((name for name in example_names() if example_text(name) == st.session_state[key]), None)
    st.session_state[example_key] = example
    (examples_in or st).pills(
        "Examples", example_names(), key=example_key, on_change=open_example, label_visibility="collapsed"
    )
    text = st.text_area(
        "Document",
        height=height,
        key=key,
        on_change=lambda: adopt(st.session_state[key]),
        placeholder="Paste a document in English, with its title on the first line.",
        label_visibility="collapsed",
        persist_state="session",
    )
    with showing_errors():
        return document if text == document.full_text else Document(text=text)


def _show_in(key: str, value: object) -> None:
    """Give a widget a value only if it has another, since a new value wipes what is being typed."""
    if st.session_state.get(key, ...) != value:
        st.session_state[key] = value


def download(label: str, data: str | bytes | Callable[[], str | bytes], file_name: str, key: str | None = None) -> None:
    """A download button that does not rerun the page. A callable is run on the click, and must not call Streamlit."""
    media_type = _MEDIA_TYPES.get(file_name.rpartition(".")[2])
    st.download_button(
        label,
        data,
        file_name,
        media_type,
        key or f"download.{file_name}",
        on_click="ignore",
        icon=":material/download:",
    )


def chart(figure: go.Figure, *, key: str, file_name: str = "figure", **options: Any) -> Any:
    """A Plotly chart whose camera button saves a PNG. `options` go to ``st.plotly_chart``."""
    config = {
        "displaylogo": False,
        "modeBarButtonsToRemove": ["lasso2d", "select2d"],
        "toImageButtonOptions": {"format": "png", "filename": file_name, "scale": 3},
    }
    return st.plotly_chart(figure, key=key, config=config, **options)
