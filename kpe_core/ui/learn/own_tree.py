"""Lesson 7's terms or collection."""

import io
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from kpe_core.documents.readers.files import File
from kpe_core.documents.readers.term_tables import read_terms
from kpe_core.encoders import hub
from kpe_core.lessons.course import EXAMPLE_TERMS
from kpe_core.storage.digests import digest
from kpe_core.ui.computed import computed
from kpe_core.ui.disk.component import show_script
from kpe_core.ui.fields import field
from kpe_core.ui.learn.lines import lines_box
from kpe_core.ui.map.launch import choose_map
from kpe_core.ui.map.viewer import map_with_options
from kpe_core.ui.messages import show_notices, showing_errors
from kpe_core.ui.ranking import fetch_encoder

if TYPE_CHECKING:
    from kpe_core.terms.hierarchy import Hierarchy

_Tree = tuple[list[str], list[int]]  # Names and parents.
_TERMS, _COLLECTION = _SOURCES = ("Your terms", "Your collection")


def show() -> None:
    """The choice, and its tree drawn twice."""
    source = field(
        st.pills,
        "Tree of",
        _SOURCES,
        required=True,
        label_visibility="collapsed",
        key="learn.source",
        default=_TERMS,
        url="source",
    )
    with showing_errors(stop=False):
        tree = _collection() if source == _COLLECTION else _terms()
        if drawings := _drawings(*tree):
            show_script("lessons/own_tree.js", drawings, key="own_tree")


def _terms() -> _Tree:
    text = lines_box("A term a line, in any order", key="learn.terms", example=EXAMPLE_TERMS, read=_lines_of)
    terms = _checked(File("Your terms", lambda: io.BytesIO(text.encode(errors="replace"))))
    with st.container(gap=None):
        fetch_encoder(hub.MINILM)
        forest = _arranged(terms)
    _show_parents(forest)
    return list(forest.terms), forest.parents.tolist()


def _show_parents(forest: "Hierarchy") -> None:
    guessed = forest.sources.count("model")
    label = f"Parents: {len(forest.edges) - guessed} looked up, {guessed} guessed by a model"
    with st.container(gap="xsmall"):
        show_notices(forest.notices)
        with st.expander(label):
            parents = [forest.terms[parent] if parent >= 0 else "(none)" for parent in forest.parents]
            st.dataframe({"Term": forest.terms, "Parent": parents, "Source": forest.sources}, hide_index=True)


def _checked(file: File) -> list[str]:
    from kpe_core.lessons.own_tree import check_size

    check_size(len(terms := list(dict.fromkeys(read_terms(file)))))
    return terms


def _lines_of(file: File) -> str:
    return "\n".join(" ".join(term.split()) for term in _checked(file))


@st.cache_data(max_entries=32, show_spinner="Finding each term's broader term")
def _arranged(terms: list[str]) -> "Hierarchy":
    from kpe_core.terms.hierarchy import hierarchy

    return hierarchy(terms)


def _collection() -> _Tree:
    """The Map page's own form and maps, so that a collection is read once for both."""
    from kpe_core.lessons.own_tree import tree_of

    theme_map = map_with_options(*choose_map(url=None))
    with st.container():
        show_notices(notice for notice in theme_map.notices if notice.level == "warning")
    return tree_of(theme_map)


def _drawings(names: list[str], parents: list[int]) -> dict[str, Any] | None:
    from kpe_core.lessons.own_tree import drawings_of

    key = digest(["drawings", names, parents])
    with st.container(gap=None):
        return computed("drawings", "Drawing the tree twice", key, partial(drawings_of, names, parents))
