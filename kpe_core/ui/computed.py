"""Slow work that a page needs before it can draw, run as a job so that it shows its progress and can be cancelled.

The result is not stored in the workspace, since it can be made again from what is. The process keeps the latest few.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from kpe_core.progress import Progress
from kpe_core.ui.jobs import Job, forget_jobs, own_jobs, show_job, start_job

Outcome = TypeVar("Outcome")

_MOST_KEPT = 32
_results: OrderedDict[str, Any] = OrderedDict()
_lock = threading.Lock()


def computed(kind: str, title: str, key: str, work: Callable[[Progress], Outcome]) -> Outcome | None:
    """What `work` returns, or None while its job is shown instead. `key` is a digest of all that it depends on.

    The job starts by itself, and takes the place of this tab's earlier job of that `kind`.
    """
    asked_key = f"computed.{kind}"
    asked, st.session_state[asked_key] = st.session_state.get(asked_key), key
    outdated = (job for job in own_jobs(kind) if job.arguments["key"] == asked != key or job.state == "interrupted")
    forget_jobs(list(outdated))
    jobs = [job for job in own_jobs(kind) if job.arguments["key"] == key]
    with _lock:
        outcome: Outcome | None = _results.get(key)
        if outcome is not None:
            _results.move_to_end(key)
    if outcome is not None:
        forget_jobs(jobs)
        return outcome
    if not jobs or jobs[-1].state == "done":  # The second has lost its result to newer ones.
        was_dismissed = not jobs and asked == key and st.session_state.get(f"{asked_key}.stopped")
        if was_dismissed and not st.button(f"Start again: {title.lower()}", key=f"{asked_key}.again"):
            return None
        jobs = [start_job(kind, title, _compute, {"key": key}, partial=work)]
    st.session_state[f"{asked_key}.stopped"] = not jobs[-1].active
    show_job(jobs[-1], every=0.5)
    return None


def _compute(job: Job, key: str) -> None:
    if job.partial is None:
        return  # The app has been restarted. The page will ask again.
    outcome = job.partial(job.report)
    job.partial = None
    with _lock:
        _results[key] = outcome
        while len(_results) > _MOST_KEPT:
            _results.popitem(last=False)
