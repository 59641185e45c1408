"""Choose a collection and have it mapped."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kpe_core.rankers import methods
from kpe_core.ui import state
from kpe_core.ui.corpus import CorpusChoice, corpus_picker, follow_opened
from kpe_core.ui.jobs import Job, start_job
from kpe_core.collection.stored import is_current, read_in
from kpe_core.ui.messages import showing_errors
from kpe_core.ui.results import StoredResult, open_result
from kpe_core.ui.widgets import method_picker

KIND = "map"
_CHOICE, _UNFOLDED = "map.corpus", "map.unfolded"


def launch(maps: Sequence[StoredResult], bar: DeltaGenerator) -> None:
    """The form, which folds into `bar` unless there is no map yet, or a collection has been brought that has none.

    A collection that has been mapped with the same method is opened, and not read again.
    """
    before = state.recall(f"{_CHOICE}.followed", None)
    follow_opened(_CHOICE, labelled=False)
    if before != state.recall(f"{_CHOICE}.followed", None):
        own = [result for result in maps if result.arguments["corpus"]["item"] == state.recall(_CHOICE, None)]
        state.remember(_UNFOLDED, not own)
        if own:
            open_result(own[0])
    unfolded = state.recall(_UNFOLDED, False)
    if maps:
        label, icon = ("Close", "close") if unfolded else ("New map", "add")
        bar.button(label, icon=f":material/{icon}:", on_click=state.remember, args=(_UNFOLDED, not unfolded))
    if unfolded or not maps:
        _form(maps)


def _form(maps: Sequence[StoredResult]) -> None:
    corpus = corpus_picker("Collection", key=_CHOICE, labelled=False)
    if corpus and not corpus.uploaded:
        st.caption("For your own, choose **Your own files…**: a search's export, a table or a zipped folder.")
    with st.expander("Settings"):
        method = method_picker("Keyphrases by")
    if st.button("Map it", type="primary", disabled=corpus is None) and corpus:
        from kpe_core.collection.encoded import check_size

        with showing_errors():
            if corpus.uploaded:
                check_size(corpus.load())
            arguments = {"corpus": corpus.reference, "method": method}
            same = (result for result in maps if result.arguments == arguments)
            if ready := next((result for result in same if is_current(result, corpus.load(), method)), None):
                open_result(ready)
            else:
                start_job(KIND, f"Mapping {corpus.name}", _map, arguments)
        state.remember(_UNFOLDED, False)
        st.rerun()


def _map(job: Job, corpus: Mapping[str, Any], method: str) -> None:
    from kpe_core.collection.encoded import check_size

    choice = CorpusChoice.of(job.workspace, corpus)
    check_size(documents := choice.load())
    job.keep(read_in(job, documents, method), f"{choice.name}, by {methods.label_for(method, documents)}")
