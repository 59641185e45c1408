"""The dialog Your workspace: open, rename, delete and restore what it holds, or forget all of it."""

from collections.abc import Callable

import streamlit as st

from kpe_core.storage import cache
from kpe_core.ui import session
from kpe_core.ui.deleting import confirm_button
from kpe_core.ui.fields import widget_key
from kpe_core.ui.jobs import forget_jobs, own_jobs
from kpe_core.ui.messages import escape, showing_errors
from kpe_core.ui.results import when
from kpe_core.workspace import deletion, labels, library, visitors

_IS_OPEN = "manage.open"
_CHOSEN = "manage.chosen"


def show_button() -> None:
    """The button that opens the dialog, and how long the work is kept."""
    if st.button("Your workspace", icon=":material/inventory_2:", width="stretch"):
        st.session_state[_IS_OPEN] = True
        st.session_state.pop(_CHOSEN, None)
    st.caption(f"Yours alone, for {_lifetime()}." if session.classroom() else "Kept on this computer.")


def show_dialog(open_item: Callable[[library.Item], None]) -> None:
    """The dialog, from when it is asked for until it is closed."""
    if st.session_state.get(_IS_OPEN):
        _dialog(open_item)


def _lifetime() -> str:
    return f"{visitors.hours_kept():g} hours after your last visit"


def _close() -> None:
    st.session_state[_IS_OPEN] = False


@st.dialog("Your workspace", width="medium", on_dismiss=_close)
def _dialog(open_item: Callable[[library.Item], None]) -> None:
    workspace = session.workspace()
    if st.session_state.setdefault("manage.deleted", []) != (deleted := list(workspace.deleted.all())):
        st.session_state["manage.deleted"] = deleted
        st.rerun()  # A click in the dialog redraws only the dialog, and the page behind it has changed too.
    what = f"Your texts, files, options and results ({workspace.size() / 1e6:,.1f} MB) are kept"
    if session.classroom():
        st.markdown(
            f"{what} on the computer that serves this page, for {_lifetime()}. Other visitors cannot open them, "
            "but whoever runs that computer can."
        )
    else:
        st.markdown(f"{what} on this computer until you delete them, in:")
        st.code(str(workspace.folder), language=None, wrap_lines=True)
    if items := {item.id: item for item in library.recent(workspace)}:
        with st.container(border=True):
            _manage_item(_choose(items), open_item)
    _show_deleted()
    with st.container(horizontal=True):
        if corrected := labels.count(workspace):
            with st.popover(f"Delete all corrections ({corrected:,})", icon=":material/delete:"):
                confirm_button(deletion.of_corrections(workspace), key="manage.corrections")
        _offer_to_forget()


def _choose(items: dict[str, library.Item]) -> library.Item:
    def choose() -> None:
        st.session_state[_CHOSEN] = st.session_state[key]

    names = {id: f"{item.name} · {item.kind} · {when(item.used)}" for id, item in items.items()}
    chosen = items.get(st.session_state.get(_CHOSEN, "")) or next(iter(items.values()))
    st.session_state[_CHOSEN] = chosen.id
    key = widget_key("manage.item", chosen.id, label=names[chosen.id])
    index = list(names).index(chosen.id)
    st.selectbox("Document or collection", names, index, names.__getitem__, key=key, on_change=choose)
    return chosen


def _manage_item(item: library.Item, open_item: Callable[[library.Item], None]) -> None:
    workspace = session.workspace()
    name = st.text_input("Its name", item.name, max_chars=library.LONGEST_NAME, key=f"manage.{item.id}.{item.name}")
    with st.container(horizontal=True):
        opened = st.button("Open", type="primary")
        renamed = st.button("Rename")
        # It runs only while open, because finding an upload's corrected texts reads the upload.
        menu = st.popover("Delete", icon=":material/delete:", key=f"manage.delete.{item.id}", on_change="rerun")
    if menu.open:
        with menu:
            corrected = labels.keys_in(workspace, item)
            label = f"Also delete the corrections of its texts ({len(corrected):,}), wherever else they appear"
            with_corrections = bool(corrected) and st.checkbox(label, key=f"manage.corrections.{item.id}")
            planned = deletion.of_item(workspace, item, corrected if with_corrections else ())
            confirm_button(planned, key=f"manage.confirm.{item.id}")
    with showing_errors(stop=False):
        if opened:
            _close()
            open_item(item)
        if renamed:
            library.rename(workspace, item, name)
        if opened or renamed:
            st.rerun()


def _show_deleted() -> None:
    workspace = session.workspace()
    records = sorted(workspace.deleted.all().items(), key=lambda pair: -pair[1]["time"])
    if not records:
        return
    with st.container(border=True, gap="xsmall", key="deleted"):
        st.caption(f"Deleted in the last {deletion.DAYS_KEPT} days")
        for id, record in records:
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.markdown(escape(f"{record['name']} · {when(record['time'])}"), width="stretch")
                st.button("Restore", key=f"restore.{id}", on_click=deletion.restore, args=(workspace, id))
                st.button("Delete for good", key=f"remove.{id}", on_click=workspace.deleted.remove, args=(id,))


def _offer_to_forget() -> None:
    from kpe_core.probing import saved

    runs = list(saved.runs_folder(session.visitor_dir()).glob("*.npz"))
    with st.popover("Forget everything", icon=":material/delete_forever:"):
        st.caption(
            "This stops your jobs, and deletes every text, file, correction, option and result. There is no undo."
        )
        if not session.classroom():
            st.caption("Trained models stay: the Train page deletes those.")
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
            if session.classroom():
                cache.expire(0)  # The cache does not record whose document a value came from.
            st.rerun()
