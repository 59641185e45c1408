"""Lesson 9's list to score by hand, and BERT's layers."""

import streamlit as st

from kpe_core.ui.fields import field
from kpe_core.ui.page import script_of
from kpe_core.ui.widgets import chart

_TEXT = "Warm water causes coral bleaching, and a recent survey finds that marine heat waves now harm most reefs."
_KNOWN = ("coral bleaching", "marine heat waves", "reefs")
_CANDIDATES = ("warm water", "coral bleaching", "recent survey", "marine heat waves", "reefs")


def show() -> None:
    """What F1 measures, and then F1 by layer."""
    from kpe_core.lessons.probing import layer_scores, worked_f1
    from kpe_core.plotting.lesson_lines import lines_figure

    with st.container(border=True):
        st.markdown(f"**First score a list yourself.** “{_TEXT}” Say that its keyphrases are: {', '.join(_KNOWN)}.")
        listed = field(
            st.pills, "Your list", _CANDIDATES, selection_mode="multi", key="learn.list", default=list(_CANDIDATES[:2])
        )
        st.markdown(worked_f1(len(set(listed) & set(_KNOWN)), len(listed), len(_KNOWN)))
    standardized = field(st.toggle, "Standardize the layers for JointGL", key="learn.standardized", default=False)
    scores = layer_scores(standardized=standardized)
    chart(lines_figure(range(len(scores["Probe"])), scores, "Layer of BERT", "F1@10, %"), key="probing")
    st.caption(
        "Each point is that same F1, for a list of ten phrases, averaged over the 500 test abstracts of a collection "
        "called Inspec. The probe scores each abstract after training on others. The control with arbitrary answers "
        "is scored against those answers."
    )
    st.page_link(
        script_of("Layer sweep"), label="See each document's list, and other encoders", icon=":material/layers:"
    )
