"""Who is visiting, and what all pages share: the current document and the current method."""

import os
import re
import secrets
from pathlib import Path

import streamlit as st

from kpe_core.documents.document import Document
from kpe_core.rankers import methods
from kpe_core.runtime.digests import digest
from kpe_core.runtime.serving import CLASSROOM_VARIABLE
from kpe_core.runtime.storage import data_dir
from kpe_core.ui.examples import example_names, example_text

_COOKIE = "kpe_visitor"
_COOKIE_SECONDS = 180 * 24 * 3600


def classroom() -> bool:
    """Whether the app serves other people, who must not name a path or a model on the host."""
    return bool(os.environ.get(CLASSROOM_VARIABLE))


def visitor() -> str:
    """A name for whoever is at this browser, the same after a reload. Outside a classroom there is one visitor."""
    return digest(_secret())[:24] if classroom() else "local"


def visitor_dir() -> Path:
    """The folder of this visitor's saved work. It may not exist yet."""
    return data_dir() / "visitors" / visitor() if classroom() else data_dir()


def remember_visitor() -> None:
    """Give a classroom visitor's browser the cookie by which it is known again."""
    if classroom() and st.context.cookies.get(_COOKIE) != _secret():
        cookie = f"{_COOKIE}={_secret()}; max-age={_COOKIE_SECONDS}; path=/; samesite=strict"
        st.html(f"<script>document.cookie = '{cookie}'</script>", unsafe_allow_javascript=True)


def _secret() -> str:
    if "session.secret" not in st.session_state:
        sent = str(st.context.cookies.get(_COOKIE))
        st.session_state["session.secret"] = sent if re.fullmatch(r"[0-9a-f]{32}", sent) else secrets.token_hex(16)
    return str(st.session_state["session.secret"])


def current_document() -> Document:
    """The document that this tab last worked on; at first, an example."""
    if "session.document" not in st.session_state:
        set_current_document(Document(text=example_text(example_names()[0])))
    document: Document = st.session_state["session.document"]
    return document


def set_current_document(document: Document) -> None:
    """Make `document` the one that every page opens on."""
    st.session_state["session.document"] = document


def offered_methods() -> list[str]:
    """The methods that this visitor may run. Models trained on the host are not offered to a classroom."""
    return [*methods.available(), *([] if classroom() else methods.trained_models())]


def current_method() -> str:
    """The method that this tab last chose."""
    method: str = st.session_state.get("session.method", methods.DEFAULT)
    return method if method in offered_methods() else methods.DEFAULT


def set_current_method(method: str) -> None:
    """Make `method` the one that every page opens on."""
    st.session_state["session.method"] = method
