"""Who is visiting, and their workspace."""

import os
import re
import secrets
from pathlib import Path

import streamlit as st

from kpe_core.rankers import methods
from kpe_core.storage.cache import CLASSROOM_VARIABLE
from kpe_core.storage.digests import digest
from kpe_core.storage.files import data_dir
from kpe_core.workspace import deletion, visitors
from kpe_core.workspace.store import Workspace

_COOKIE = "kpe_visitor"
_COOKIE_SECONDS = 180 * 24 * 3600
_SECRET = "session.secret"
TAB = "session.tab"
DRAWN = "session.drawn"  # What the browser's widgets hold, which erasing a workspace does not change.


def classroom() -> bool:
    """Whether the app serves other people, who must not name a path or a model on the host."""
    return bool(os.environ.get(CLASSROOM_VARIABLE))


def visitor() -> str:
    """A name for whoever is at this browser, the same after a reload. Outside a classroom there is one visitor."""
    return digest(_secret())[:24] if classroom() else "local"


def visitor_dir() -> Path:
    """The folder of this visitor's saved work. It may not exist yet."""
    return visitors.visitors_dir() / visitor() if classroom() else data_dir()


def workspace() -> Workspace:
    """This visitor's workspace. A job is given it as ``job.workspace``."""
    return visitors.workspace_in(visitor_dir())


def arrive() -> None:
    """Note the visit, and leave this tab nothing of a workspace that has been erased."""
    visitors.note_visit(visitor_dir(), expires=classroom())
    if classroom() and st.context.cookies.get(_COOKIE) != _secret():
        cookie = f"{_COOKIE}={_secret()}; max-age={_COOKIE_SECONDS}; path=/; samesite=strict"
        st.html(f"<script>document.cookie = '{cookie}'</script>", unsafe_allow_javascript=True)
    if "session.workspace" not in st.session_state:
        deletion.remove_expired(workspace())
    if st.session_state.setdefault("session.workspace", workspace().token) != workspace().token:
        for key in set(st.session_state) - {_SECRET, TAB, DRAWN}:
            del st.session_state[key]
        st.session_state["session.workspace"] = workspace().token
        st.query_params.clear()


def _secret() -> str:
    if _SECRET not in st.session_state:
        sent = str(st.context.cookies.get(_COOKIE))
        st.session_state[_SECRET] = sent if re.fullmatch(r"[0-9a-f]{32}", sent) else secrets.token_hex(16)
    return str(st.session_state[_SECRET])


def offered_methods() -> list[str]:
    """The methods that this visitor may run. Models trained on the host are not offered to a classroom."""
    return [*methods.available(), *([] if classroom() else methods.trained_models())]
