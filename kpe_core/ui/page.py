"""The frame around every page."""

import secrets
from importlib.resources import files

import streamlit as st

from kpe_core.storage.files import app_folder
from kpe_core.ui import deleting, fields, jobs, manage, session, sidebar, state
from kpe_core.ui.messages import show_engine_warnings, show_warning, showing_errors

# Each page's script and icon.
_PAGES = {
    "Extract": ("app.py", "format_ink_highlighter"),
    "Map": ("pages/6_Map.py", "hub"),
    "Layer sweep": ("pages/1_Layer_sweep.py", "stacked_line_chart"),
    "Poincaré disk": ("pages/2_Poincare_disk.py", "target"),
    "Learn": ("pages/3_Learn.py", "school"),
    "Benchmarks": ("pages/4_Benchmarks.py", "leaderboard"),
    "Train": ("pages/5_Train.py", "model_training"),
}
_HOST_ONLY = "Train"
_ICON = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" fill="none" stroke="#2B87C8" stroke-width="2">
<circle cx="16" cy="16" r="14"/><path d="M8 4.5Q18 17 3 21M14 29.8Q16 15 30 15" stroke-width="1.5"/>
<circle cx="19" cy="11" r="3.2" fill="#E69F00" stroke="none"/></svg>"""
_SCRIPT = files("kpe_core.web").joinpath("frame.js").read_text(encoding="utf-8")
_STYLES = files("kpe_core.web").joinpath("frame.css").read_text(encoding="utf-8")


def set_up(title: str, tagline: str = "") -> None:
    """Begin a page: the tab's title, the navigation and the workspace, the heading, and what the page is for."""
    st.set_page_config(f"{title} · Keyphrase Lab", _ICON, layout="wide", initial_sidebar_state=250)
    show_engine_warnings()
    with showing_errors(), st.container(key="scripts", gap=None):
        st.html(f"<style>{_STYLES}</style>")
        _watch_connection()
        with st.container():
            session.arrive()
        state.begin(title)
        fields.begin_run()
        jobs.begin_run()
    with st.sidebar:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.image(_ICON, width=28, alt="")
            st.markdown("**Keyphrase Lab**")
        with st.container(gap="xsmall", key="navigation"):
            for name, (script, icon) in _PAGES.items():
                if (app_folder() / script).is_file() and not (name == _HOST_ONLY and session.classroom()):
                    st.page_link(script, label=name, icon=f":material/{icon}:", width="stretch")
        sidebar.show_other_jobs(_link_to)
        sidebar.show_recent()
        with st.container(gap="xsmall", key="manage"):
            manage.show_button()
    if (destination := sidebar.take_destination()) != title:
        st.switch_page(script_of(destination))
    with st.container(gap=None, key="heading"):
        st.title(title, anchor=False)
        if tagline:
            st.caption(tagline)
        for trouble in session.workspace().troubles.copy().values():
            show_warning(trouble)
        deleting.show_undo()
    manage.show_dialog(sidebar.open_item)
    if title == _HOST_ONLY and session.classroom():
        st.info("Training is off in a classroom. To train a model, run `kpe app` on your own computer.")
        st.stop()


def script_of(title: str) -> str:
    """A page's script, for ``st.page_link`` and ``st.switch_page``."""
    return _PAGES[title][0]


def _watch_connection() -> None:
    """``frame.js`` watches the hidden button, and presses it to learn whether this is still the same session."""
    session_id = st.session_state.setdefault(session.TAB, secrets.token_hex(8))
    st.html(f"<script>window.kpeSession ??= '{session_id}'; {_SCRIPT}</script>", unsafe_allow_javascript=True)
    st.button("Check the connection", key="connection")
    # The comment differs on every run, so that the browser runs the script again.
    answer = f"window.kpeSession = '{session_id}'; window.kpeAnswered?.() // {secrets.token_hex(4)}"
    st.html(f"<script>{answer}</script>", unsafe_allow_javascript=True)


def _link_to(title: str, label: str) -> None:
    st.page_link(script_of(title), label=label, icon=":material/check_circle:")
