"""A box of lines that the workspace keeps, and that a file can fill."""

import io
from collections.abc import Callable

import streamlit as st

from kpe_core.documents.readers.files import File
from kpe_core.documents.readers.streams import Allowance
from kpe_core.errors import KpeError
from kpe_core.ui import state
from kpe_core.ui.fields import field
from kpe_core.ui.messages import show_error

_MOST_MEGABYTES = 2


def lines_box(label: str, *, key: str, example: str, read: Callable[[File], str]) -> str:
    """What was typed, or what `read` made of a file. A file that it refuses leaves the box as it was."""
    box = f"{key}.file.{st.session_state.setdefault(f'{key}.uploads', 0)}"

    def take() -> None:
        if file := st.session_state[box]:
            st.session_state[f"{key}.uploads"] += 1  # A new box, which is empty.
            try:
                state.remember(
                    key, read(File(file.name, lambda: io.BytesIO(file.getvalue()), Allowance(_MOST_MEGABYTES << 22)))
                )
            except KpeError as error:
                st.session_state[f"{key}.refusal"] = str(error)

    typed, uploaded = st.columns(2)
    uploaded.file_uploader(
        "Or a file, in their place",
        ["txt", "csv", "tsv", "xlsx"],
        key=box,
        on_change=take,
        max_upload_size=_MOST_MEGABYTES,
    )
    if refusal := st.session_state.pop(f"{key}.refusal", None):
        show_error(refusal)
    text = str(field(typed.text_area, label, height=110, key=key, default=example) or "")
    typed.button(
        "Back to the example", key=f"{key}.reset", on_click=state.forget, args=(key,), disabled=text == example
    )
    return text
