"""Show errors, and users' text, as plain text."""

import logging
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

from kpe_core.errors import KpeError, reworded
from kpe_core.notices import Notice
from kpe_core.output.tables import escape_markdown

# Streamlit finds links, emoji codes and arrows after it has undone backslashes. An invisible joiner parts them.
_FOUND_LATER = re.compile(r"(?<=:)(?=//|[\w+/-]+:)|(?<=www)(?=\.)|(?<=\S@)|(?<=[<>~-])(?=[-=>](?:\s|>|$))", re.I)

_page_run = threading.local()  # In a thread that draws a page, `shown` has the notices that are on it.


def escape(text: str) -> str:
    """`text` as one line of Markdown that shows it literally, for messages, labels, captions and metrics."""
    return escape_markdown(_FOUND_LATER.sub("\u2060", " ".join(text.split())))


def show_error(error: KpeError | str) -> None:
    """An error's message, which may quote a user's text."""
    st.error(escape(reworded(str(error), _as_label)), icon=":material/error:")


def show_warning(message: str) -> None:
    """A warning, which may quote a user's text."""
    st.warning(escape(reworded(message, _as_label)), icon=":material/warning:")


def show_notices(notices: Iterable[Notice]) -> None:
    """The notices of a result: warnings in boxes, and the rest in small print. A page shows each once."""
    shown: set[Notice] = getattr(_page_run, "shown", set())
    for notice in notices:
        if notice in shown:
            continue
        shown.add(notice)
        if notice.level == "warning":
            show_warning(notice.message)
        else:
            st.caption(escape(reworded(notice.message, _as_label)))


def show_engine_warnings() -> None:
    """For the rest of this run, show a warning that no result will carry at the place where it is raised."""
    _page_run.shown = set()
    logging.getLogger("kpe_core").addFilter(_show_if_uncollected)


def _show_if_uncollected(record: logging.LogRecord) -> bool:
    if hasattr(_page_run, "shown") and record.levelno == logging.WARNING and not getattr(record, "collected", False):
        show_notices([Notice(record.getMessage())])
    return True


def _as_label(name: str, value: str) -> str:
    """An option as a page calls it."""
    label = f"“{name.replace('_', ' ').capitalize()}”"
    return label if value in ("", "True") else f"{label}: {value}"


@contextmanager
def showing_errors(*, stop: bool = True) -> Iterator[None]:
    """Show a KpeError from the block as a message, and then stop the page unless `stop` is off."""
    try:
        yield
    except KpeError as error:
        show_error(error)
        if stop:
            st.stop()


def cell(text: str) -> str:
    """`text` for a table that can be copied into a spreadsheet: an invisible joiner keeps it from being a formula."""
    return f"\u2060{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
