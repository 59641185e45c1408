"""The Map page's screening view: a question, one paper at a time, and the search terms that the kept ones propose."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import streamlit as st

from kpe_core.collection.request import MapRequest
from kpe_core.collection.screening.record import LONGEST_TEXT, Screening
from kpe_core.errors import KpeError
from kpe_core.notices import collecting
from kpe_core.ui import state
from kpe_core.ui.disk.component import show_script
from kpe_core.ui.fields import widget_key
from kpe_core.ui.messages import cell, escape, show_error, showing_errors
from kpe_core.workspace import library
from kpe_core.workspace.collections import CorpusChoice
from kpe_core.workspace.duplicates import decisions_of
from kpe_core.workspace.maps import StoredMap
from kpe_core.workspace.screening import change_screening, screening_of

if TYPE_CHECKING:
    from kpe_core.collection.screening.screener import Screener
    from kpe_core.collection.theme_map import ThemeMap
    from kpe_core.plotting.screening_scene import ScreeningView

SCREENING_VIEW = "screening"
_COMPONENT, _ANSWER, _TEXT_REFUSAL = "screening", "screening.answer", "screening.refusal"
_MORE = 50


def show_screening(stored: StoredMap) -> None:
    """No map is built here. A decision runs only the part of the page that shows the paper."""
    screener = _screener(stored)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _text_box(stored.corpus, "question", "Your question, or the abstract of a paper that fits it")
        st.button("Rank")  # Leaving the box stores its text.
    with st.container(gap=None):
        if refusal := st.session_state.pop(_TEXT_REFUSAL, None):
            show_error(refusal)
    _show_paper(stored, screener)
    with st.expander("Find search terms that your query lacks", icon=":material/manage_search:"):
        _show_search_terms(stored.corpus, screener)


def show_dropped(theme_map: "ThemeMap", corpus: CorpusChoice) -> None:
    """Above a map, say how many papers screening has taken out of it, with the way to get them back."""
    selection, screening = theme_map.collection.selection, theme_map.request.screening
    if not (taken_out := len(selection.candidates) - len(selection.documents)):
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        shown = "Only the kept papers are shown. " if screening.only_kept else ""
        st.caption(
            f"{shown}Papers that screening leaves out of this map and its counts: {taken_out:,}.", width="content"
        )
        st.button("See or restore them", type="tertiary", on_click=state.remember, args=("map.view", SCREENING_VIEW))
        theme = screening.steps[-1].theme if screening.steps else ""
        if theme and st.button(f"Undo dropping “{escape(theme)}”", type="tertiary", icon=":material/undo:"):
            change_screening(corpus, lambda present: _undone(present, len(screening.steps)))
            st.rerun()


def _screener(stored: StoredMap) -> "Screener":
    """A tab keeps its last one, with the features of its ranking."""
    from kpe_core.collection.screening.screener import Screener

    keep_duplicates = state.recall(library.key_for(stored.id, "keep_duplicates"), False)
    request = MapRequest(method=stored.method, keep_duplicates=keep_duplicates, decisions=decisions_of(stored.corpus))
    last, screener = st.session_state.get("screening.screener", (None, None))
    with st.container(gap=None), st.spinner("Reading the papers", show_time=True), collecting():
        if last != (stored.id, request):
            screener = Screener.of_source(request, stored.source(), stored.encodings())
            screener.prepare()
    st.session_state["screening.screener"] = (stored.id, request), screener
    return screener  # type: ignore[no-any-return]


def _text_box(corpus: CorpusChoice, name: str, label: str) -> None:
    """A box for the screening's text of this `name`."""
    text = getattr(screening_of(corpus), name)
    key = widget_key(f"screening.{name}", text)

    def store() -> None:
        try:
            change_screening(corpus, lambda screening: replace(screening, **{name: st.session_state[key]}))
        except KpeError as error:
            st.session_state[_TEXT_REFUSAL] = f"{error} You wrote: {st.session_state[key]}"

    st.text_area(label, text, height=68, key=key, on_change=store)


@st.fragment
def _show_paper(stored: StoredMap, screener: "Screener") -> None:
    from kpe_core.plotting.screening_scene import ScreeningView, screening_scene

    view_key = f"screening.view.{stored.id}"
    view = st.session_state.get(view_key, ScreeningView())
    answer = st.session_state.get(_ANSWER, {})
    # The action is done before anything is drawn, so the next paper never shows until the decision is stored.
    action = (st.session_state.get(_COMPONENT) or {}).get("chosen")
    if isinstance(action, Mapping) and action.get("id") != answer.get("id"):
        answer = {"id": action.get("id")}
        try:
            view = _after(action, view, stored.corpus, screener)
        except KpeError as error:
            answer["refusal"] = str(error)
        st.session_state[_ANSWER], st.session_state[view_key] = answer, view
    with showing_errors():
        scene = screening_scene(screener, screening_of(stored.corpus), view)
    show_script("screening/view.js", scene | {"answer": answer}, key=_COMPONENT)


def _after(
    action: Mapping[str, Any], view: "ScreeningView", corpus: CorpusChoice, screener: "Screener"
) -> "ScreeningView":
    """Do what the browser asks for, and return what it is to show next."""
    from kpe_core.plotting.screening_scene import PAPER_LISTS, ScreeningView

    name, value = action.get("action"), action.get("value")
    if name in ("keep", "drop", "restore"):
        change_screening(corpus, lambda screening: screener.decided(screening, **{name: [value]}))
    elif name == "undo":
        last_steps = screening_of(corpus).steps[-1:]
        change_screening(corpus, lambda screening: _undone(screening, value))
        ids = screener.papers.ids_in(last_steps[0])
        return replace(view, opened=ids[0] if len(ids) == 1 else None)
    elif name == "restore theme":
        change_screening(corpus, lambda screening: screener.with_theme_restored(screening, str(value)))
    elif name == "only kept":
        change_screening(corpus, lambda screening: replace(screening, only_kept=bool(value)))
    elif name == "open":
        return replace(view, opened=str(value))
    elif name == "more":
        return replace(view, first=view.first + _MORE)
    elif name == "search":
        return ScreeningView(view.paper_list, str(value)[:LONGEST_TEXT])
    elif name == "list" and value in PAPER_LISTS:
        return ScreeningView(str(value), view.search)
    return replace(view, opened=None)


def _undone(screening: Screening, steps_seen: object) -> Screening:
    if not screening.steps or steps_seen != len(screening.steps):
        raise KpeError("Another tab has decided something meanwhile, so nothing was undone. Look again first.")
    return replace(screening, steps=screening.steps[:-1])


@st.fragment
def _show_search_terms(corpus: CorpusChoice, screener: "Screener") -> None:
    from kpe_core.collection.screening.search_terms import proposed_terms

    with showing_errors(stop=False):
        _text_box(corpus, "query", "The query that you searched the databases with")
        if refusal := st.session_state.pop(_TEXT_REFUSAL, None):
            show_error(refusal)
        if not st.button("Propose terms"):
            return
        proposal = proposed_terms(screener, screening_of(corpus))
        st.markdown(escape(proposal.summary))
        if proposal.terms:
            st.code(proposal.block, language=None, wrap_lines=True)
            columns = ("Term", "Kept papers that it adds", "Kept papers with it", "Other papers with it")
            rows = [(cell(term.term), term.adds, term.kept, term.others) for term in proposal.terms]
            st.dataframe([dict(zip(columns, row, strict=True)) for row in rows], hide_index=True, height="content")
            st.caption(
                "A term adds a paper that neither your query nor a term above it finds. Try each in your database."
            )
