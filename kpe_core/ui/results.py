"""The stored results of a kind of job, as a page sees them."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import streamlit as st

from kpe_core.ui import session, state
from kpe_core.ui.deleting import confirm_button
from kpe_core.ui.fields import field
from kpe_core.ui.messages import show_notices, show_warning
from kpe_core.workspace import deletion, results
from kpe_core.workspace.results import StoredResult

__all__ = ["StoredResult", "open_result", "result_picker", "stored_results", "when"]


def stored_results(kind: str) -> list[StoredResult]:
    """The results that the visitor's jobs of this `kind` have kept, newest first."""
    return results.of_kind(session.workspace(), kind)


def open_result(result: StoredResult) -> None:
    """Have `result_picker` turn to this result."""
    state.remember(f"{result.kind}.result", result.id)


def result_picker(
    offered: Sequence[StoredResult],
    label: str = "Result",
    *,
    url: str | None = "result",
    notices: bool = True,
) -> StoredResult | None:
    """One of these results of a kind, from a menu with a way to delete it; None if there is none.

    It turns to a new result when that is finished, and until then stays on the old one. The result's `notices` go below
    the menu, unless the page shows them in another place.
    """
    if not offered:
        return None
    by_id = {result.id: result for result in offered}
    newest = next((result for result in offered if result.finished), offered[0])
    key = f"{newest.kind}.result"
    if state.recall(f"{key}.seen", 0.0) < newest.made:
        state.remember(f"{key}.seen", newest.made)
        open_result(newest)
    labels = {id: _label(result) for id, result in by_id.items()}
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        id = field(st.selectbox, label, labels, format_func=labels.__getitem__, key=key, default=newest.id, url=url)
        with st.popover("Delete", icon=":material/delete:", key=f"{key}.menu.{id}"):
            confirm_button(deletion.of_result(by_id[id]), key=f"{key}.delete.{id}")
    with st.container():
        if url and state.not_found(url):
            show_warning("The result in this address has been deleted, or is not in this workspace. Here is another.")
        show_notices(by_id[id].notices if notices else ())
    return by_id[id]


def _label(result: StoredResult) -> str:
    label = f"{result.title} · {when(result.made)} · {result.id[:4]}"
    return label if result.finished else f"{label} · unfinished"


def when(seconds: float) -> str:
    """A time by the visitor's clock."""
    return f"{datetime.fromtimestamp(seconds, UTC) - timedelta(minutes=st.context.timezone_offset or 0):%d %b %H:%M}"
