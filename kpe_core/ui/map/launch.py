"""Choose a collection and have it mapped."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kpe_core.collection.request import check_size
from kpe_core.errors import KpeError
from kpe_core.rankers import methods
from kpe_core.ui import session, state
from kpe_core.ui.corpus import CorpusChoice, corpus_picker, follow_opened
from kpe_core.ui.fields import reset_button
from kpe_core.ui.jobs import Job, current_job, show_job, start_job
from kpe_core.ui.map.options import hand_options_on, last_request
from kpe_core.ui.messages import escape, showing_errors
from kpe_core.ui.results import StoredResult, open_result, result_picker, stored_results, when
from kpe_core.ui.widgets import method_picker
from kpe_core.workspace import library
from kpe_core.workspace.maps import StoredMap, carry_over, encode_for_map

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap

KIND = "map"
CLASS_COLLECTION_VARIABLE = "KPE_CLASS_COLLECTION"
_CHOICE, _UNFOLDED, _FORM = "map.corpus", "map.unfolded", "new map"
_OPENING = 160  # Characters that stand in for a title.
_ABOUT_THE_EXAMPLE = (
    "**Below is an example**: a search on urban heat. Its abstracts are model-written for demonstration, and describe "
    "no real studies. To map your own, upload a database's export, a table or a zipped folder. Several exports of one "
    "search are merged."
)


def choose_map(*, url: str | None = "result") -> tuple[StoredMap, DeltaGenerator]:
    """The form for a new map, its job, and the map to show, with the bar that is to hold its controls.

    Until the visitor has made a map, the form stays open and the example is shown.
    """
    maps = stored_results(KIND)
    _follow_sidebar(maps)
    unfolded = state.recall(_UNFOLDED, False)
    with st.container(gap=None):
        if unfolded or not maps:
            left, right = st.columns([3, 2], gap="large")
            with left:
                _class_collection()
                _form(maps)
            if not maps:
                right.info(_ABOUT_THE_EXAMPLE, icon=":material/info:")
    with st.container(gap=None):
        if job := current_job(KIND):
            show_job(job, _show_early_themes)
    with (bar := st.container(horizontal=True, vertical_alignment="bottom")):
        result = result_picker(maps, "Map", url=url, notices=False)
        if maps:
            label, icon = ("Close the form", "close") if unfolded else ("New map", "add")
            st.button(label, icon=f":material/{icon}:", on_click=state.remember, args=(_UNFOLDED, not unfolded))
        else:
            st.subheader("Example: urban heat", anchor=False)
    return StoredMap.of(result) if result else StoredMap.example(session.workspace()), bar


def _follow_sidebar(maps: Sequence[StoredResult]) -> None:
    """A collection that is opened from the sidebar shows its latest map, or else the form."""
    if follow_opened(_CHOICE, labelled=False):
        earlier = [result for result in maps if result.arguments["corpus"]["item"] == state.recall(_CHOICE, None)]
        state.remember(_UNFOLDED, not earlier)
        if earlier:
            open_result(earlier[0])


def _class_collection() -> None:
    """The collection that the host gives to every visitor. A visitor who takes it gets a copy of their own."""
    if not (name := os.environ.get(CLASS_COLLECTION_VARIABLE)):
        return
    path = Path(name)
    if st.button(f"Use the class's collection: {escape(path.name)}", type="primary", icon=":material/school:"):
        with showing_errors():
            if not path.is_file():
                raise KpeError("The class's collection is no longer where it was. Tell your teacher.")
            item = library.add_collection(session.workspace(), [(path.name, path.read_bytes())])
            state.remember(_CHOICE, item.id)
            _start(CorpusChoice.of_item(session.workspace(), item, labelled=False), methods.DEFAULT)


def _form(maps: Sequence[StoredResult]) -> None:
    if not (corpus := corpus_picker("Collection", key=_CHOICE, default="upload", labelled=False)):
        return
    earlier = _earlier_map([result for result in maps if result.arguments["corpus"]["item"] != corpus.item])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = method_picker("Keyphrases by", form=_FORM)
        reset_button(_FORM, "Reset the method")
        pressed = st.button("Map it", type="primary")
    if pressed:
        with showing_errors():
            _start(corpus, method, earlier)


def _earlier_map(maps: Sequence[StoredResult]) -> StoredMap | None:
    """The map that the new one updates, if the visitor says that it does."""
    if not maps:
        return None
    by_id = {result.id: result for result in maps}
    id = st.selectbox(
        "It updates",
        by_id,
        index=None,
        format_func=lambda id: f"{by_id[id].title} · {when(by_id[id].made)}",
        placeholder="No earlier search",
        help="The earlier map's themes, names and decisions stay, and the new papers are placed and marked.",
    )
    return StoredMap.of(by_id[id]) if id else None


def _start(corpus: CorpusChoice, method: str, earlier: StoredMap | None = None) -> None:
    if corpus.uploaded:
        check_size(corpus.load())
    if earlier:
        with st.spinner("Opening the earlier map"):
            carry_over(earlier.opened(last_request(earlier)), earlier.corpus, corpus)
    job = start_job(KIND, f"Mapping {corpus.name}", _map, {"corpus": corpus.reference, "method": method})
    if earlier:
        hand_options_on(earlier, job.id)
    state.remember(_UNFOLDED, False)
    st.rerun()


def _map(job: Job, corpus: Mapping[str, Any], method: str) -> None:
    choice = CorpusChoice.of(job.workspace, corpus)

    def keep_early_themes(theme_map: "ThemeMap") -> None:
        job.report(0, 0, partial=_early_themes(theme_map))

    content = encode_for_map(choice, method, job.report, keep_early_themes)
    job.keep(content, f"{choice.name}, by {content['model']}")


def _early_themes(theme_map: "ThemeMap") -> str:
    """A list in Markdown, with each theme's size and the title of its most typical document."""
    lines = []
    for theme in sorted((theme_map.themes[top] for top in theme_map.tops), key=lambda theme: int(theme.id)):
        typical = theme_map.collection.documents[theme.typical[0]]
        title = typical.title or typical.text[:_OPENING]
        lines.append(f"{theme.id}. **{escape(theme.name)}** ({len(theme.typical):,}), such as “{escape(title)}”")
    return "\n".join(lines)


def _show_early_themes(job: Job) -> None:
    st.caption("These are the themes. Their names will improve once the keyphrases are found.")
    st.markdown(job.partial)
