"""The widgets that pages share."""

from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kpe_core.documents.document import Document
from kpe_core.encoders import hub
from kpe_core.errors import KpeError
from kpe_core.rankers import methods
from kpe_core.ui import current, session, state
from kpe_core.ui.examples import example_names
from kpe_core.ui.fields import field, widget_key
from kpe_core.ui.messages import show_error, show_warning, showing_errors

PROTOCOLS_HELP = """
- **standard**: repeated predictions are removed, and all the gold counts.
- **jointgl**: each repeat counts as a hit, as in the layer paper, whose figures a sweep of BERT then shows.
- **present**: only gold that occurs in the text counts and precision divides by k, as in the HyperMatch paper.
"""
_ENCODERS = {
    hub.BERT: "BERT base",
    hub.ROBERTA: "RoBERTa base",
    hub.MINILM: "MiniLM-L6",
    hub.E5: "E5-small",
    hub.MULTILINGUAL: "Multilingual MiniLM-L12",
    hub.MULTILINGUAL_BERT: "Multilingual BERT",
    hub.GPT2: "GPT-2",
    hub.T5: "T5 base's encoder",
}
_MEDIA_TYPES = {"csv": "text/csv", "json": "application/json", "html": "text/html", "svg": "image/svg+xml"}


def method_picker(label: str = "Method", *, hyperbolic: bool = False, form: str | None = None) -> str:
    """Choose this page's method. With `hyperbolic`, only from the HyperMatch models."""
    offered = current.offered_methods()
    names = [name for name, method in offered.items() if not hyperbolic or methods.is_hypermatch(method)]
    name = field(
        st.selectbox,
        label,
        names,
        format_func=lambda name: methods.label(offered[name]),
        key=current.method_key(),
        default=methods.DEFAULT if methods.DEFAULT in names else names[0],
        url="method",
        form=form,
    )
    return offered[name]


def encoder_picker(label: str = "Encoder", *, key: str, default: str = hub.BERT, form: str | None = None) -> str:
    """Choose a pinned or a trained encoder or, except in a classroom, type any Hugging Face name or folder."""
    free = not session.classroom()
    trained = filter(methods.checkpoint_folder, session.offered_methods())
    known = _ENCODERS | {method: f"{methods.label(method)}, as trained" for method in trained}
    name = field(
        st.selectbox,
        label,
        list(known),
        format_func=lambda name: known.get(name, name),
        help="Or type a Hugging Face name, or the path of a folder." if free else None,
        accept_new_options=free,
        key=key,
        default=default,
        form=form,
    )
    return (name or "").strip() or default


def document_editor(
    *, key: str = "document", height: int = 200, examples_in: DeltaGenerator | None = None, own_text: bool = False
) -> Document:
    """The current document, which all pages share, in a box to edit or paste over, with the examples above it.

    A box for the user's `own_text` never shows a document that was opened from an upload.
    """
    refusal_key = f"{key}.refusal"

    def adopt() -> None:
        st.session_state.pop(refusal_key, None)
        try:
            current.set_text(typed := st.session_state[box_key])
        except KpeError as error:
            st.session_state[refusal_key] = (current.document_id(), typed, str(error))

    def open_example() -> None:
        if (chosen := st.session_state.get(example_key)) != marked:  # A widget that is gone can still be heard from.
            st.session_state.pop(refusal_key, None)
            if chosen in example_names():
                current.open_document(chosen)

    if own_text:
        current.return_to_own_text()
    id, document = current.document_id(), Document(text="")
    with st.container(gap=None), showing_errors(stop=False):
        document = current.document()
    with st.container(gap=None):
        if state.not_found("document"):
            show_warning("The text in this address has been deleted, or is not in this workspace. Here is another.")
    refused_over, refused_text, refusal = st.session_state.get(refusal_key, (None, "", ""))
    refused = refused_over == id
    marked = id if id in example_names() and not refused else None
    example_key = widget_key(f"{key}.example", marked)
    (examples_in or st).pills(
        "Examples",
        example_names(),
        default=marked,
        key=example_key,
        on_change=open_example,
        label_visibility="collapsed",
        wrap=True,
    )
    text = refused_text if refused else document.full_text
    box_key = widget_key(key, text)
    st.text_area(
        "Document",
        text,
        height=height,
        key=box_key,
        on_change=adopt,
        placeholder="Paste a document in any language, with its title on the first line.",
        label_visibility="collapsed",
    )
    if refused:
        show_error(refusal)
        st.stop()
    return document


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


def chart(figure: go.Figure, *, key: str, file_name: str = "figure", dense: bool = False, **options: Any) -> Any:
    """A Plotly chart whose camera button saves a PNG. `options` go to ``st.plotly_chart``.

    On a narrow screen, a `dense` one keeps its width and scrolls sideways.
    """
    config = {
        "displaylogo": False,
        "modeBarButtonsToRemove": ["lasso2d", "select2d"],
        "toImageButtonOptions": {"format": "png", "filename": file_name, "scale": 3},
    }
    place = st.container(key=f"dense.{file_name}") if dense else st
    return place.plotly_chart(figure, key=key, config=config, **options)
