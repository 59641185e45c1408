"""Runs a script of ``kpe_core/web/`` inside the page."""

import json
from typing import Any

import streamlit as st

from kpe_core.storage.digests import digest
from kpe_core.web import assets


def show_script(entry: str, data: Any = None, *, key: str, saved_as: str | None = None) -> Any:
    """Call the ``build`` of the module `entry` with `data`. Returns what it has just sent back, or None.

    While `data` stays the same, a rerun leaves the view as the person has moved it. A view that can be
    saved as an HTML file has `saved_as`, that file's title. `data` may be given as the text of its JSON.
    """
    script = f"const component = (() => {{\n{assets.script('component.js')}\nreturn main;\n}})();\n"
    script += f"{assets.script(entry)}export default (mounted) => component.mount(main.build, mounted);\n"
    name = entry.removesuffix(".js").replace("/", "_")
    # Registering the same script again changes nothing, and only the scripts that a page shows are ever read.
    component = st.components.v2.component(f"kpe_{name}", js=script, css=assets.styles())
    text = data if isinstance(data, str) else json.dumps(data)
    payload = {
        "json": text,
        "version": digest(text),
        "page": None if saved_as is None else assets.page_around(entry, saved_as),
    }
    return component(data=payload, key=key, on_chosen_change=lambda: None).chosen
