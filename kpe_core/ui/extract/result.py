"""One document's result: one method's, or two side by side."""

from collections.abc import Set
from dataclasses import dataclass, replace
from itertools import chain

import streamlit as st

from kpe_core.arrays import Indices
from kpe_core.documents.document import Document
from kpe_core.extraction.explanation import WHOLE_TEXT
from kpe_core.extraction.record import record_of
from kpe_core.extraction.result import Extraction, extraction_of
from kpe_core.rankers import methods
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Selection, choose
from kpe_core.text.keys import phrase_key
from kpe_core.text.languages import language
from kpe_core.ui import session
from kpe_core.ui.disk.small import small_disk
from kpe_core.ui.extract.downloads import offer_downloads
from kpe_core.ui.extract.reader import preview, reader
from kpe_core.ui.extract.why import show_why
from kpe_core.ui.messages import escape, show_warning, showing_errors
from kpe_core.ui.page import script_of
from kpe_core.ui.ranking import rank
from kpe_core.workspace import labels
from kpe_core.workspace.job_queue import foreground

_STAND_IN = "positionrank"
_ASKED = "extract.explain"
_CONFIDENCE = "Confidence is the chance that an author would choose the phrase."
_SCORE = "A score only orders this document's phrases: it has no fixed scale."


@dataclass(frozen=True, eq=False)
class _Result:
    """`listed` holds the best occurrence of each phrase of `extraction`."""

    method: str
    ranking: Ranking
    listed: Indices
    extraction: Extraction

    @property
    def keys(self) -> list[str]:
        return [
            phrase_key(phrase.text, language(self.extraction.language)).replace(" ", "") for phrase in self.extraction
        ]


def show_result(document: Document, method: str, rival: str | None, selection: Selection) -> None:
    """The keyphrases of `document` by `method`, beside those by `rival` if there is one."""
    if not document.full_text.strip():
        st.info("There is no text yet. Paste a document, or pick an example.")
        return
    results = []
    with st.container(gap=None), showing_errors():
        for name in filter(None, (method, rival)):
            ranking = rank(document, name, meanwhile=lambda: _show_preview(document, selection))
            extraction = extraction_of(ranking, selection, name)
            results.append(_Result(extraction.method, ranking, choose(ranking, selection), extraction))
        for warning in dict.fromkeys(chain(document.warnings, *(result.extraction.warnings for result in results))):
            show_warning(warning)
    if rival:
        _show_pair(document, *results)
    elif results[0].extraction:
        _show_alone(document, results[0])


def _show_preview(document: Document, selection: Selection) -> None:
    st.markdown(f"**Meanwhile, a preview by {methods.label(_STAND_IN)}**, a simpler method that needs no model.")
    ranking = rank(document, _STAND_IN)
    preview(ranking.candidates.words, extraction_of(ranking, replace(selection, min_confidence=0)))


def _show_alone(document: Document, result: _Result) -> None:
    picked = _show_list(document, result, set(), "first")
    if foreground.crowded and not st.session_state.get(_ASKED):
        st.button("Show why, and the disk", _ASKED, help="Others are waiting for their lists, so these were left out.")
        return
    why, disk = st.columns(2)
    with foreground.in_turn():  # After the other tabs that still wait for their lists.
        with why:
            _show_why(document, result, picked, "first")
        if methods.checkpoint_folder(result.method) and any(standing := _standing(document, result)):
            with disk:
                small_disk(result.ranking, result.listed[standing])


def _show_pair(document: Document, first: _Result, second: _Result) -> None:
    common = set(first.keys) & set(second.keys)
    for column, result, key in zip(st.columns(2), (first, second), ("first", "second"), strict=True):
        with column:
            st.subheader(escape(methods.label(result.method)), anchor=False)
            if result.extraction:
                shared = {position for position, phrase in enumerate(result.keys) if phrase in common}
                _show_why(document, result, _show_list(document, result, shared, key), key)


def _show_list(document: Document, result: _Result, shared: Set[int], key: str) -> int:
    words = result.ranking.candidates.words
    named = replace(document, id=document.id or "pasted")
    with st.container():
        picked = reader(document, words, result.extraction, shared=shared, key=f"reader-{key}")
    corrections = labels.corrections_of(session.workspace(), document)
    record = corrections.applied(record_of(named, result.extraction), words.text)
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_downloads([(named, record)], key=key)
        with st.popover("Copy", icon=":material/content_copy:"):
            st.code("; ".join(phrase["text"] for phrase in record["keyphrases"]), language=None, wrap_lines=True)
        if corrections.accepted and not session.classroom():
            count = labels.count(session.workspace())
            label = f"Train on your {count:,} corrected document{'s' * (count > 1)}"
            asked = {"corpus": "corrections"}
            st.page_link(script_of("Train"), label=label, icon=":material/model_training:", query_params=asked)
    notes = [
        escape(f"{language(result.extraction.language).name}, by {methods.label(result.method)}."),
        _SCORE if result.extraction[0].confidence is None else _CONFIDENCE,
        "Click a phrase to see why it ranks there. What you accept, reject and add goes into the downloads.",
        *["Grey text is left out."] * bool(words.left_out),
        *["This long text is shown in passages."] * (len(document.full_text) > WHOLE_TEXT),
    ]
    st.caption(" ".join(notes))
    return picked


def _standing(document: Document, result: _Result) -> list[bool]:
    """For each phrase, whether the user has not rejected it."""
    corrections = labels.corrections_of(session.workspace(), document)
    return [corrections.of(phrase.text) != "rejected" for phrase in result.extraction]


def _show_why(document: Document, result: _Result, position: int, key: str) -> None:
    standing = _standing(document, result)[: position + 1]
    phrase, place = result.extraction[position].text, sum(standing) if standing[-1] else None
    show_why(result.ranking, int(result.listed[position]), phrase=phrase, place=place, key=f"why.{key}")
