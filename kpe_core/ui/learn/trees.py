"""Lesson 4's choice of a hierarchy. The training runs in the browser."""

import streamlit as st

from kpe_core.documents.corpora.downloads import MAMMALS_CREDIT
from kpe_core.lessons.course import EXAMPLE_PAIRS
from kpe_core.lessons.pairs import read_pairs, text_of
from kpe_core.lessons.trees import BUILT_IN, MOST_NODES, LessonTree, described, hierarchy_of, mammals
from kpe_core.ui.disk.component import show_script
from kpe_core.ui.fields import field
from kpe_core.ui.learn.lines import lines_box
from kpe_core.ui.messages import escape, showing_errors

_MAMMALS = "WordNet's mammals"
PAIRS = "Your own pairs"


def show() -> None:
    """The choice, and the hierarchy in training."""
    names = [*BUILT_IN, _MAMMALS, PAIRS]
    name = field(
        st.pills,
        "Hierarchy",
        names,
        required=True,
        label_visibility="collapsed",
        key="learn.hierarchy",
        default=names[0],
        url="hierarchy",
    )
    with showing_errors(stop=False):
        hierarchy = _mammals() if name == _MAMMALS else typed_pairs() if name == PAIRS else BUILT_IN[name]()
        show_script("lessons/trees.js", vars(hierarchy), key="trees")
        if name == _MAMMALS:
            st.caption(f"{MAMMALS_CREDIT}.")


@st.cache_resource(show_spinner="Fetching WordNet's mammals (240 KB, downloaded once)")
def _mammals() -> LessonTree:
    return mammals()


def typed_pairs() -> LessonTree:
    """The box for a student's own pairs, and their tree."""
    label = f"A child and its parent, or any of its ancestors, on each line (up to {MOST_NODES:,} nodes)"
    given = read_pairs(lines_box(label, key="learn.pairs", example=EXAMPLE_PAIRS, read=text_of))
    hierarchy = hierarchy_of(given.pairs)
    st.caption(escape(described(hierarchy, given)))
    return hierarchy
