"""Background jobs as a page sees them: start one, find it again after a reload, and watch, cancel or resume it."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from kpe_core.errors import KpeError
from kpe_core.ui import session, state
from kpe_core.ui.messages import escape, show_error, show_notices
from kpe_core.workspace import results
from kpe_core.workspace.job_queue import Job, JobQueue, Work

__all__ = ["Job", "current_job", "forget_jobs", "own_jobs", "show_job", "show_jobs", "start_job"]

_MOST_FOR_A_VISITOR = 2
_DONE_BEFORE = "jobs.done"
_queue = JobQueue(most_each=_MOST_FOR_A_VISITOR) if session.classroom() else JobQueue()


def start_job(
    kind: str,
    title: str,
    work: Work,
    arguments: Mapping[str, Any] | None = None,
    *,
    partial: Any = None,
    page: str | None = None,
) -> Job:
    """Run ``work(job, **arguments)`` in the background, after the visitor's other jobs of that `kind`.

    `work` is a function of a module in ``kpe_core.ui``, and calls neither Streamlit nor the session. `arguments` are
    JSON. `partial` is the job's first partial result. Asking again for a job that was stopped resumes it.
    The sidebar shows it on every `page` but its own, which by default is this one. A full queue raises KpeError.
    """
    job = Job(
        workspace=session.workspace(),
        kind=kind,
        title=title,
        work=work,
        arguments=json.loads(json.dumps(arguments or {})),
        page=state.current_page() if page is None else page,
        partial=partial,
    )
    for other in own_jobs(kind):
        if (other.work, other.arguments) == (work, job.arguments) and other.state != "done" and not other.active:
            return _queue.resume(other)
    return _queue.submit(job)


def own_jobs(kind: str | None = None) -> list[Job]:
    """The visitor's jobs, oldest first."""
    return _queue.jobs(session.workspace(), kind)


def begin_run() -> None:
    """Note which jobs are done as a page begins to draw."""
    st.session_state[_DONE_BEFORE] = {job.id for job in own_jobs() if job.state == "done"}


def current_job(kind: str) -> Job | None:
    """The visitor's job of that `kind` that is running or next to run; if none is, their latest."""
    jobs = own_jobs(kind)
    return next((job for job in jobs if job.active), jobs[-1] if jobs else None)


def forget_jobs(jobs: Sequence[Job]) -> None:
    """Cancel and drop these jobs."""
    for job in jobs:
        _queue.forget(job)


def show_job(job: Job, live: Callable[[Job], None] | None = None, *, every: float = 1.0) -> None:
    """Each unfinished job of the kind of `job`: its progress and Cancel, or why it stopped and Resume.

    ``live(job)`` is redrawn below a job that has a partial result. When one ends, the whole page runs again.
    """
    jobs = own_jobs(job.kind)
    done = [other for other in jobs if other.state == "done"]
    if not all(other.id in st.session_state.get(_DONE_BEFORE, {other.id}) for other in done):
        st.rerun()  # It ended during this run, perhaps after the page had looked for its result.
    for other in jobs:
        other.seen = other in done
    show_jobs([other for other in jobs if other not in done], live, every=every)
    if job in done and not results.find(job.workspace, job.id):
        show_notices(job.notices)  # It has no stored result to carry them.


def show_jobs(
    jobs: Sequence[Job], live: Callable[[Job], None] | None = None, *, every: float = 1.0, narrow: bool = False
) -> None:
    """These jobs, as `show_job` draws them. If the place is `narrow`, the buttons go below."""
    active = [job for job in jobs if job.active or job.state == "done"]  # The second has only just ended.

    @st.fragment(run_every=every)
    def watch() -> None:
        if not all(job.active for job in active):
            st.rerun()
        for job in active:
            with st.container(horizontal=not narrow, vertical_alignment="bottom", gap="xsmall" if narrow else "small"):
                st.progress(min(1.0, job.done / job.total) if job.total else 0.0, escape(_status(job)))
                st.button(
                    "Cancel",
                    key=f"cancel.{job.id}.{narrow}",
                    on_click=_queue.cancel,
                    args=(job,),
                    disabled=job.cancelled,
                )
            if live and job.partial is not None:
                live(job)

    if active:
        watch()
    for job in jobs:
        if job not in active:
            _show_stopped(job, narrow)


def _show_stopped(job: Job, narrow: bool) -> None:
    reached = f" after {job.done:,} of {job.total:,}" if job.total and job.state == "cancelled" else ""
    why = "stopped when the app did" if job.state == "interrupted" else f"{job.state}{reached}"
    with st.container(border=not narrow, gap="xsmall"):
        if job.state == "failed" and not narrow:
            show_error(job.error)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(escape(f"{job.title}: {why}."), width="content" if narrow else "stretch")
            again = job.work and st.button(
                "Try again" if job.state == "failed" else "Resume", key=f"resume.{job.id}.{narrow}"
            )
            st.button("Dismiss", key=f"dismiss.{job.id}.{narrow}", on_click=_queue.forget, args=(job,))
        if again:
            try:
                _queue.resume(job)
                st.rerun()
            except KpeError as error:
                show_error(error)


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
