"""Background jobs as a page sees them: start one, find it again after a reload, and watch it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from kpe_core.ui import session
from kpe_core.ui.job_queue import Job, JobQueue, Work
from kpe_core.ui.messages import escape, show_error

__all__ = ["Job", "current_job", "forget_job", "show_job", "start_job"]

_MOST_FOR_A_VISITOR = 2
_queue = JobQueue(most_each=_MOST_FOR_A_VISITOR) if session.classroom() else JobQueue()


def start_job(kind: str, title: str, work: Work, *, partial: Any = None) -> Job:
    """Run ``work(job)`` in the background, in place of this tab's last job of that `kind`.

    `work` must not call Streamlit or the session. `partial` is the job's first partial result.
    A full queue raises KpeError.
    """
    job = _queue.submit(session.visitor(), kind, title, work, partial=partial, replacing=_own_job(kind))
    st.session_state[f"job.{kind}"] = job
    return job


def current_job(kind: str) -> Job | None:
    """This tab's job of that `kind`; in a new or reloaded tab, the visitor's latest."""
    return _own_job(kind) or next(reversed(_queue.jobs(session.visitor(), kind)), None)


def forget_job(kind: str) -> None:
    """Cancel and drop the job that `current_job` gives."""
    if job := current_job(kind):
        _queue.forget(job)
    st.session_state.pop(f"job.{kind}", None)


def _own_job(kind: str) -> Job | None:
    job: Job | None = st.session_state.get(f"job.{kind}")
    return job


def show_job(job: Job, live: Callable[[Job], None] | None = None, *, every: float = 1.0) -> None:
    """Progress, time left and a cancel button, with ``live(job)`` redrawn below; once over, why it ended early.

    When the job ends, the whole page runs again.
    """

    @st.fragment(run_every=every)
    def watch() -> None:
        if not job.active:
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.progress(min(1.0, job.done / job.total) if job.total else 0.0, escape(_status(job)))
            st.button("Cancel", key=f"cancel.{job.id}", on_click=_queue.cancel, args=(job,), disabled=job.cancelled)
        if live and job.partial is not None:
            live(job)

    if job.active:
        watch()
    elif job.state == "failed":
        show_error(job.error)
    elif job.state == "cancelled":
        reached = f" after {job.done:,} of {job.total:,}" if job.total else ""
        st.info(escape(f"{job.title}: cancelled{reached}."))
    for other in _queue.jobs(job.owner, job.kind):
        if other is not job and other.active and not other.cancelled:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(escape(f"Begun in another tab, and not finished: {other.title}"), width="content")
                st.button("Stop it", key=f"stop.{other.id}", type="tertiary", on_click=_queue.cancel, args=(other,))


def _status(job: Job) -> str:
    if job.state == "waiting":
        ahead = _queue.ahead_of(job)
        return f"{job.title} · waiting in the queue, " + (f"{ahead} ahead of it" if ahead else "next to start")
    parts = [
        job.title,
        "stopping" if job.cancelled else job.note,
        f"{job.done:,} of {job.total:,}" if job.total else "",
    ]
    if (left := job.seconds_left) is not None:
        parts.append(f"about {left / 60:.0f} min left" if left > 90 else f"about {max(1, left):.0f} s left")
    return " · ".join(filter(None, parts))
