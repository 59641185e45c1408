"""Runs a script of ``kpe_core/web/`` inside the page."""

import json
from typing import Any

import streamlit as st

from kpe_core.storage.digests import digest
from kpe_core.web import assets


def show_script(entry: str, data: Any = None, *, key: str, saved_as: str | None = None, refusal: Any = None) -> Any:
    """Call the ``build`` of the module `entry` with `data`. Returns what it has just sent back, or None.

    While `data` stays the same, a rerun leaves the view as the person has moved it. A view that can be
    saved as an HTML file has `saved_as`, that file's title. `data` may be given as the text of its JSON.
    `refusal` tells the view why the last thing that it sent was not done.
    """
    script = f"""{assets.loader("component.js", entry)}
const [{{ mount }}, {{ build }}] = await Promise.all([load("component.js"), load("{entry}")]);
export default (mounted) => mount(build, mounted);"""
    name = entry.removesuffix(".js").replace("/", "_")
    # Registering the same script again changes nothing.
    component = st.components.v2.component(f"kpe_{name}", js=script, css=assets.styles())
    text = data if isinstance(data, str) else json.dumps(data)
    payload = {
        "json": text,
        "refusal": refusal,
        "version": digest(text),
        "page": None if saved_as is None else assets.page_around(entry, saved_as),
    }
    return component(data=payload, key=key, on_chosen_change=lambda: None).chosen
