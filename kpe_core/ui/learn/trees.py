"""Lesson 4's choice of a hierarchy. The training runs in the browser."""

import io

import streamlit as st

from kpe_core.documents.corpora.downloads import MAMMALS_CREDIT
from kpe_core.documents.readers.streams import Peeked
from kpe_core.lessons.trees import BUILT_IN, MOST_NODES, Hierarchy, hierarchy_of, mammals, read_pairs
from kpe_core.ui.disk.component import show_script
from kpe_core.ui.messages import showing_errors

_MAMMALS = "WordNet's mammals"
_OWN = "Your own pairs"
_EXAMPLE = "apple, fruit\npear, fruit\nplum, fruit\nleek, vegetable\nkale, vegetable\nfruit, food\nvegetable, food"


def show() -> None:
    """The choice, and the hierarchy in training."""
    names = [*BUILT_IN, _MAMMALS, _OWN]
    name = st.pills("Hierarchy", names, default=names[0], required=True, label_visibility="collapsed") or names[0]
    with showing_errors(stop=False):
        hierarchy = _mammals() if name == _MAMMALS else _own() if name == _OWN else BUILT_IN[name]()
        show_script("lessons/trees.js", vars(hierarchy), key="trees")
        if name == _MAMMALS:
            st.caption(f"{MAMMALS_CREDIT}.")


@st.cache_resource(show_spinner="Fetching WordNet's mammals (240 KB, downloaded once)")
def _mammals() -> Hierarchy:
    return mammals()


def _own() -> Hierarchy:
    typed, uploaded = st.columns(2)
    label = f"A child and its parent, or any of its ancestors, on each line (up to {MOST_NODES:,} nodes)"
    file = uploaded.file_uploader("Or a file of such lines", type=["csv", "tsv", "txt"])
    text = typed.text_area(label, _EXAMPLE, key="learn.pairs", persist_state="session", disabled=file is not None)
    return hierarchy_of(read_pairs(Peeked(io.BytesIO(file.getvalue())).text().read() if file else text))
