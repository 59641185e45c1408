"""Choose a collection and have it mapped."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kpe_core.collection.request import MapRequest
from kpe_core.ui import state
from kpe_core.ui.corpus import CorpusChoice, corpus_picker, follow_opened
from kpe_core.ui.jobs import Job, current_job, show_job, start_job
from kpe_core.ui.messages import showing_errors
from kpe_core.ui.results import StoredResult, open_result, result_picker, stored_results
from kpe_core.ui.widgets import method_picker
from kpe_core.workspace.maps import encode_for_map

KIND = "map"
_CHOICE, _UNFOLDED = "map.corpus", "map.unfolded"


def choose_map(bar: DeltaGenerator, *, url: str | None = "result") -> StoredResult | None:
    """The form for a new map, its job, and in `bar` the menu of those that were made."""
    maps = stored_results(KIND)
    with st.container(width=620):
        _folding_form(maps, bar)
    with st.container(gap=None):
        if job := current_job(KIND):
            show_job(job)
    with bar:
        return result_picker(maps, "Map", url=url)


def _folding_form(maps: Sequence[StoredResult], bar: DeltaGenerator) -> None:
    """The form folds into `bar` unless there is no map yet, or a collection has been brought that has none."""
    before = state.recall(f"{_CHOICE}.followed", None)
    follow_opened(_CHOICE, labelled=False)
    if before != state.recall(f"{_CHOICE}.followed", None):
        earlier = [result for result in maps if result.arguments["corpus"]["item"] == state.recall(_CHOICE, None)]
        state.remember(_UNFOLDED, not earlier)
        if earlier:
            open_result(earlier[0])
    unfolded = state.recall(_UNFOLDED, False)
    if maps:
        label, icon = ("Close", "close") if unfolded else ("New map", "add")
        bar.button(label, icon=f":material/{icon}:", on_click=state.remember, args=(_UNFOLDED, not unfolded))
    if unfolded or not maps:
        _form()


def _form() -> None:
    corpus = corpus_picker("Collection", key=_CHOICE, labelled=False)
    if corpus and not corpus.uploaded:
        st.caption("For your own, choose **Your own files…**: a search's export, a table or a zipped folder.")
    with st.expander("Settings"):
        method = method_picker("Keyphrases by")
    if st.button("Map it", type="primary", disabled=corpus is None) and corpus:
        with showing_errors():
            if corpus.uploaded:
                MapRequest(method=method).check(corpus.load())
            start_job(KIND, f"Mapping {corpus.name}", _map, {"corpus": corpus.reference, "method": method})
        state.remember(_UNFOLDED, False)
        st.rerun()


def _map(job: Job, corpus: Mapping[str, Any], method: str) -> None:
    choice = CorpusChoice.of(job.workspace, corpus)
    content = encode_for_map(choice, method, job.report)
    job.keep(content, f"{choice.name}, by {content['model']}")
