"""The frame around every page."""

import streamlit as st

from kpe_core.runtime.serving import app_folder
from kpe_core.ui import session

_PAGES = {
    "Extract": ("app.py", "format_ink_highlighter"),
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


def set_up(title: str, tagline: str = "") -> None:
    """Begin a page: the tab's title, the navigation, the heading, and a line that says what the page is for."""
    st.set_page_config(f"{title} · Keyphrase Lab", _ICON, layout="wide", initial_sidebar_state=250)
    with st.sidebar:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.image(_ICON, width=28)
            st.markdown("**Keyphrase Lab**")
        with st.container(gap="xsmall", key="navigation"):
            for name, (script, icon) in _PAGES.items():
                if (app_folder() / script).is_file() and not (name == _HOST_ONLY and session.classroom()):
                    st.page_link(script, label=name, icon=f":material/{icon}:", width="stretch")
            session.remember_visitor()
    with st.container(gap=None):
        st.title(title, anchor=False)
        if tagline:
            st.caption(tagline)
    if title == _HOST_ONLY and session.classroom():
        st.info("Training is off in a classroom. To train a model, run `kpe app` on your own computer.")
        st.stop()


def script_of(title: str) -> str:
    """A page's script, for ``st.page_link`` and ``st.switch_page``."""
    return _PAGES[title][0]
