"""The options of a finished map. They belong to that map, and do not carry over to the next."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kpe_core.collection.request import MapRequest, column_names
from kpe_core.ui import state
from kpe_core.ui.fields import field, reset_button
from kpe_core.ui.map.categories import OWN_CATEGORIES, count_key
from kpe_core.ui.map.disk import COLUMNS_HELP
from kpe_core.ui.messages import escape, showing_errors
from kpe_core.workspace import library
from kpe_core.workspace.collections import CorpusChoice
from kpe_core.workspace.map_lists import keep_lists, keep_vocabulary, lists_of
from kpe_core.workspace.maps import StoredMap, edits_of, request_of
from kpe_core.workspace.screening import screening_of

FORM = "map"
_OFFERED_COUNTS = (*range(1, 31), 35, 40, 50, 75, 100)
_AFRESH_HELP = "Cluster the papers that are on the map now, without regard to an earlier search or to dropped papers."


def chosen_request(stored: StoredMap, bar: DeltaGenerator) -> MapRequest:
    """Draw the options in `bar`, and return the request that they make."""
    records, kept = stored.records(), edits_of(stored.corpus).kept_themes
    labels = {0: "Automatic"}
    if lists_of(stored.corpus).categories:
        labels[OWN_CATEGORIES] = "Your categories"
    labels |= {count: str(count) for count in _OFFERED_COUNTS if count <= len(records)}
    count = field(
        bar.selectbox,
        "Themes",
        labels,
        format_func=labels.__getitem__,
        width=160 if OWN_CATEGORIES in labels else 130,
        key=count_key(stored.id),
        default=0,
        url="themes",
        form=FORM,
    )
    with bar.popover("Options", icon=":material/tune:"), st.container(width=300):
        keep_duplicates = stored.corpus.uploaded and _checkbox(
            stored, "Keep duplicates", "keep_duplicates", "Count every record, also the copies of one work."
        )
        can_recluster = bool(kept or screening_of(stored.corpus).steps)
        recluster = can_recluster and _checkbox(stored, "Find the themes afresh", "recluster", _AFRESH_HELP)
        columns = field(
            st.multiselect,
            "Columns in saved HTML",
            column_names(records),
            help=COLUMNS_HELP,
            key=library.key_for(stored.id, "columns"),
            default=[],
            url="columns",
            form=FORM,
        )
        reset_button(FORM, "Reset the options")
        _offer_vocabulary(stored.corpus)
    return replace(_request(stored.corpus, stored.method, count, keep_duplicates, recluster), columns=columns)


def last_request(stored: StoredMap) -> MapRequest:
    """The request under which the visitor last saw a map."""
    count = state.recall(count_key(stored.id), 0)
    flags = (state.recall(library.key_for(stored.id, name), False) for name in ("keep_duplicates", "recluster"))
    return _request(stored.corpus, stored.method, count, *flags)


def hand_options_on(earlier: StoredMap, map_id: str) -> None:
    """Let a map that updates an `earlier` one open with the same choice of themes and of duplicates."""
    state.remember(count_key(map_id), state.recall(count_key(earlier.id), 0))
    keep_duplicates = state.recall(library.key_for(earlier.id, "keep_duplicates"), False)
    state.remember(library.key_for(map_id, "keep_duplicates"), keep_duplicates)


def _request(corpus: CorpusChoice, method: str, count: int, keep_duplicates: bool, recluster: bool) -> MapRequest:
    return request_of(
        corpus,
        method,
        themes=count if count > 0 else None,
        by_categories=count == OWN_CATEGORIES,
        keep_duplicates=keep_duplicates,
        recluster=recluster,
    )


def _checkbox(stored: StoredMap, label: str, name: str, explanation: str) -> bool:
    key = library.key_for(stored.id, name)
    return bool(field(st.checkbox, label, help=explanation, key=key, default=False, url=name, form=FORM))


def _offer_vocabulary(corpus: CorpusChoice) -> None:
    lists = lists_of(corpus)
    if lists.vocabulary_name:
        st.caption(escape(f"Synonyms are merged by the vocabulary {lists.vocabulary_name}."))
        if st.button("Remove the vocabulary"):
            keep_lists(corpus, replace(lists, vocabulary_file="", vocabulary_name=""))
            st.rerun()
        return
    turn = st.session_state.setdefault("map.vocabularies", 0)
    explanation = "A list, a table of term and preferred term, or SKOS. The labels of one term are counted together."
    if upload := st.file_uploader("A vocabulary of synonyms", key=f"map.vocabulary.{turn}", help=explanation):
        with showing_errors(stop=False), st.spinner("Reading the vocabulary"):
            keep_vocabulary(corpus, upload.name, upload.getvalue())
            st.session_state["map.vocabularies"] = turn + 1  # A new box, which is empty.
            st.rerun()
