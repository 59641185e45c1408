"""The workspace beside every page: other pages' jobs, the recent documents and collections, and how to manage them."""

import json
from collections.abc import Callable

import streamlit as st

from kpe_core.storage import cache
from kpe_core.ui import current, session, state
from kpe_core.ui.jobs import forget_jobs, own_jobs, show_jobs
from kpe_core.ui.messages import escape, showing_errors
from kpe_core.ui.results import when
from kpe_core.workspace import library, visitors

_LISTED = 6
_ICONS = {"document": ":material/description:", "collection": ":material/folder:"}
_ALSO_SHOWS = {"Map": "collection", "Poincaré disk": "document"}
_MANAGING = "sidebar.managing"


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


def show_recent(go_to: Callable[[str], None]) -> None:
    """The latest items, each a click from being opened. ``go_to(page)`` turns to a page."""
    items = library.recent(session.workspace())
    with st.container(key="recent", gap=None):
        if items:
            st.caption("Recent")
        for item in items[:_LISTED]:
            icon, key = _ICONS[item.kind], f"recent.{item.id}"
            if st.button(escape(item.name), key, on_click=_open, args=(item,), type="tertiary", icon=icon, wrap=False):
                go_to(_page_for(item))
    with st.container(gap="xsmall"):
        if st.button("Your workspace", icon=":material/inventory_2:", width="stretch"):
            st.session_state[_MANAGING] = True
        st.caption(f"Yours alone, for {_lifetime()}." if session.classroom() else "Kept on this computer.")
    if item := st.session_state.pop("sidebar.opened", None):
        go_to(_page_for(item))


def show_dialog() -> None:
    """The whole workspace, from when it is asked for until it is closed."""
    if st.session_state.get(_MANAGING):
        _manage()


def _page_for(item: library.Item) -> str:
    """The page that is open, if it can show `item`."""
    return state.current_page() if _ALSO_SHOWS.get(state.current_page()) == item.kind else "Extract"


def _open(item: library.Item) -> None:
    page = _page_for(item)
    if item.kind == "document":
        current.open_document(item.id)
    else:
        current.open_collection(item.id, page=page)
    if page == "Extract":
        state.remember("extract.source", "Paste" if item.kind == "document" else "Upload")


def _lifetime() -> str:
    return f"{visitors.hours_kept():g} hours after your last visit"


def _close() -> None:
    st.session_state[_MANAGING] = False


@st.dialog("Your workspace", width="medium", on_dismiss=_close)
def _manage() -> None:
    workspace = session.workspace()
    what = f"Your texts, files, options and results ({workspace.size() / 1e6:,.1f} MB) are kept"
    if session.classroom():
        st.markdown(f"{what} on the computer that serves this page, for {_lifetime()}. Only this browser opens them.")
    else:
        st.markdown(f"{what} on this computer until you delete them, in:")
        st.code(str(workspace.folder), language=None, wrap_lines=True)
    items = {item.id: item for item in library.recent(workspace)}
    if items:
        labels = {id: f"{item.name} · {item.kind} · {when(item.used)}" for id, item in items.items()}
        with st.container(border=True):
            id = st.selectbox("Document or collection", items, format_func=labels.__getitem__, key="sidebar.item")
            if id in items:
                _manage_item(items[id])
    _offer_to_forget()


def _manage_item(item: library.Item) -> None:
    name = st.text_input("Its name", item.name, max_chars=library.LONGEST_NAME, key=f"sidebar.name.{item.id}")
    with st.container(horizontal=True):
        opened, renamed = st.button("Open", type="primary"), st.button("Rename")
        with st.popover("Delete", icon=":material/delete:", key=f"sidebar.delete.{item.id}"):
            st.caption("Its corrections and results go with it. A saved layer sweep stays: its page deletes that.")
            deleted = st.button("Delete it for good")
    with showing_errors(stop=False):
        if opened:
            _open(item)
            _close()
            st.session_state["sidebar.opened"] = item
        elif renamed:
            library.rename(session.workspace(), item, name)
        elif deleted:
            forget_jobs([job for job in own_jobs() if item.id in json.dumps(job.arguments)])
            library.delete(session.workspace(), item)
        if opened or renamed or deleted:
            st.rerun()


def _offer_to_forget() -> None:
    from kpe_core.probing import saved

    runs = list(saved.runs_folder(session.visitor_dir()).glob("*.npz"))
    with st.popover("Forget everything", icon=":material/delete_forever:"):
        models = "" if session.classroom() else " Trained models stay: the Train page deletes those."
        st.caption(f"This stops your jobs, and deletes every text, file, correction, option and result.{models}")
        sweeps = bool(runs) and st.checkbox(f"And the saved layer sweeps ({len(runs)})", True)
        size = 0 if session.classroom() else sum(map(cache.size_of, cache.OF_DOCUMENTS))
        cached = bool(size) and st.checkbox(f"And what the cache holds of documents ({size / 1e6:,.1f} MB)", True)
        if st.button("Forget it all for good", type="primary"):
            forget_jobs(own_jobs())
            visitors.erase(session.visitor_dir())
            with showing_errors():
                for run in runs if sweeps else ():
                    saved.delete(run)
                for kind in cache.OF_DOCUMENTS if cached else ():
                    cache.clear(kind)
            st.rerun()
