"""Deleting as a page does it: it says what will go, and offers Undo afterwards."""

import streamlit as st

from kpe_core.ui import session
from kpe_core.ui.jobs import forget_jobs, own_jobs
from kpe_core.ui.messages import escape
from kpe_core.workspace import deletion

_LATEST = "deleting.latest"


def confirm_button(planned: deletion.Deletion, *, key: str) -> bool:
    """What will go, and the button that deletes it. It returns whether that has just happened."""
    if planned.contents:
        listed = "".join(f"\n- {escape(line)}" for line in planned.contents)
        st.markdown(f"This deletes **{escape(planned.name)}**, and with it:\n{listed}")
    else:
        st.markdown(f"This deletes **{escape(planned.name)}**, and nothing else.")
    st.caption(f"You can restore it from **Your workspace** for {deletion.DAYS_KEPT} days.")
    return st.button("Delete it", key=key, type="primary", on_click=_delete, args=(planned,))


def show_undo() -> None:
    """This tab's latest deletion, until it is undone or dismissed."""
    id = st.session_state.get(_LATEST, "")
    if record := session.workspace().deleted.get(id):
        with st.container(horizontal=True, vertical_alignment="center", border=True, key="undo"):
            st.markdown(f"Deleted: **{escape(record['name'])}**", width="stretch")
            st.button("Undo", key="deleting.undo", on_click=deletion.restore, args=(session.workspace(), id))
            st.button(
                "Dismiss", key="deleting.dismiss", type="tertiary", on_click=st.session_state.pop, args=(_LATEST,)
            )


def _delete(planned: deletion.Deletion) -> None:
    job_ids = {*planned.keys.get("jobs", ()), *planned.keys["results"]}
    jobs = [job for job in own_jobs() if job.id in job_ids]
    st.session_state[_LATEST] = deletion.carry_out(session.workspace(), planned)
    forget_jobs(jobs)
