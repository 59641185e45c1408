"""The workspace beside every page: other pages' jobs, and the recent documents and collections."""

from collections.abc import Callable

import streamlit as st

from kpe_core.ui import current, session, state
from kpe_core.ui.jobs import own_jobs, show_jobs
from kpe_core.ui.messages import escape
from kpe_core.workspace import library

_LISTED = 6
_ICONS = {"document": ":material/description:", "collection": ":material/folder:"}
_ALSO_SHOWS = {"Map": "collection", "Poincaré disk": "document"}  # Extract shows both kinds.
_GO_TO = "sidebar.go_to"


def show_other_jobs(link_to: Callable[[str, str], None]) -> None:
    """The jobs that were begun on another page. ``link_to(page, label)`` draws a link."""
    jobs = [job for job in own_jobs() if job.page != state.current_page() and not job.seen]
    jobs = [job for job in jobs if job.page or job.state != "done"]
    with st.container(key="jobs", gap="xsmall"):
        if jobs:
            st.caption("Jobs")
        show_jobs([job for job in jobs if job.state != "done"], every=2, narrow=True)
        for job in jobs:
            if job.state == "done":
                link_to(job.page, escape(f"Done: {job.title}"))


def show_recent() -> None:
    """The latest items, each a click from being opened."""
    items = library.recent(session.workspace())
    with st.container(key="recent", gap=None):
        if items:
            st.caption("Recent")
        for item in items[:_LISTED]:
            icon, key = _ICONS.get(item.kind), f"recent.{item.id}"
            st.button(escape(item.name), key, on_click=open_item, args=(item,), type="tertiary", icon=icon, wrap=False)


def open_item(item: library.Item) -> None:
    """Open `item` on this page if that can show it, and otherwise on the Extract page."""
    page = state.current_page() if _ALSO_SHOWS.get(state.current_page()) == item.kind else "Extract"
    if item.kind == "document":
        current.open_document(item.id)
    else:
        current.open_collection(item.id, page=page)
    if page == "Extract":
        state.remember("extract.source", "Paste" if item.kind == "document" else "Upload")
    st.session_state[_GO_TO] = page


def take_destination() -> str:
    """The page that an item has just been opened for; otherwise this page."""
    return str(st.session_state.pop(_GO_TO, state.current_page()))
