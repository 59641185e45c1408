"""One document's result: one method's, or two side by side."""

from collections.abc import Set
from dataclasses import dataclass, replace
from itertools import chain
from weakref import WeakKeyDictionary

import streamlit as st

from kpe_core.arrays import Indices
from kpe_core.documents.document import Document
from kpe_core.extraction.batch import extract_document
from kpe_core.extraction.explanation import WHOLE_TEXT
from kpe_core.extraction.record import record_of
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.extraction.result import Extraction, extraction_of
from kpe_core.notices import Notice
from kpe_core.rankers import methods
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Selection, choose
from kpe_core.text.keys import phrase_key
from kpe_core.text.languages import language
from kpe_core.text.omissions import omissions_sentence
from kpe_core.text.words import words_of
from kpe_core.ui import session
from kpe_core.ui.disk.small import small_disk
from kpe_core.ui.extract.downloads import offer_downloads
from kpe_core.ui.extract.learning import offer_learning
from kpe_core.ui.extract.reader import preview, reader
from kpe_core.ui.extract.why import show_why
from kpe_core.ui.messages import escape, show_notices, show_warning, showing_errors
from kpe_core.ui.ranking import rank
from kpe_core.workspace import labels
from kpe_core.workspace.job_queue import foreground

_STAND_IN = "positionrank"
_ASKED = "extract.explain"
_CONFIDENCE = {
    "keywords": "Confidence is the chance that an author, or a paper's reader, would choose the phrase.",
    "terms": "Confidence is the chance that an indexer would choose the phrase.",
}
_SCORE = "A score only orders this document's phrases: it has no fixed scale."
# The rankings of a document's sections last as long as that of the whole does.
_section_rankings: WeakKeyDictionary[Ranking, dict[Document, Ranking]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class _MethodResult:
    """`listed` holds the best occurrence of each phrase of `extraction`."""

    request: ExtractionRequest
    ranking: Ranking
    listed: Indices
    extraction: Extraction

    @property
    def keys(self) -> list[str]:
        spoken = language(self.extraction.language)
        return [phrase_key(phrase.text, spoken).replace(" ", "") for phrase in self.extraction]


def show_result(document: Document, request: ExtractionRequest, rival: str | None = None) -> None:
    """The keyphrases of `document`, beside those by the method `rival` if there is one."""
    if not document.full_text.strip():
        st.info("There is no text yet. Paste a document, or pick an example.")
        return
    document = request.applied_to(document)
    with st.container(gap=None), showing_errors():
        results = [_result(document, replace(request, method=name)) for name in (request.method, rival) if name]
        for warning in dict.fromkeys(chain(*(result.extraction.warnings for result in results))):
            show_warning(warning)
    if rival:
        _show_pair(document, *results)
    elif results[0].extraction:
        _show_alone(document, results[0])


def _result(document: Document, request: ExtractionRequest) -> _MethodResult:
    ranking = rank(document, request.method, meanwhile=lambda: _show_preview(document, request.selection))
    rankings = _section_rankings.setdefault(ranking, {})

    def kept_ranking(part: Document) -> Ranking:
        if part == document:
            return ranking
        if part not in rankings:
            with st.spinner("Reading the sections"):
                rankings[part] = request.ranker().rank(words_of(part))
        return rankings[part]

    extraction = extract_document(request, document, rank=kept_ranking)
    styled = ranking.in_style(request.selection.style)
    return _MethodResult(request, styled, choose(styled, request.selection), extraction)


def _show_preview(document: Document, selection: Selection) -> None:
    st.markdown(f"**Meanwhile, a preview by {methods.label(_STAND_IN)}**, a simpler method that needs no model.")
    ranking = rank(document, _STAND_IN)
    preview(ranking.candidates.words, extraction_of(ranking, replace(selection, min_confidence=0, style="keywords")))


def _show_alone(document: Document, result: _MethodResult) -> None:
    picked = _show_list(document, result, set(), "first")
    offer_learning(result.request)
    if foreground.crowded and not st.session_state.get(_ASKED):
        st.button("Show why, and the disk", _ASKED, help="Others are waiting for their lists, so these were left out.")
        return
    why, disk = st.columns(2)
    with foreground.in_turn():  # After the other tabs that still wait for their lists.
        with why:
            _show_why(document, result, picked, "first")
        if methods.is_hypermatch(result.request.method) and any(standing := _standing(document, result)):
            with disk:
                small_disk(result.ranking, result.listed[standing])


def _show_pair(document: Document, first: _MethodResult, second: _MethodResult) -> None:
    common = set(first.keys) & set(second.keys)
    for column, result, key in zip(st.columns(2), (first, second), ("first", "second"), strict=True):
        with column:
            st.subheader(escape(methods.label(result.extraction.method)), anchor=False)
            if result.extraction:
                shared = {position for position, phrase in enumerate(result.keys) if phrase in common}
                _show_why(document, result, _show_list(document, result, shared, key), key)


def _show_list(document: Document, result: _MethodResult, shared: Set[int], key: str) -> int:
    words, extraction = result.ranking.candidates.words, result.extraction
    named = replace(document, id=document.id or "pasted")
    with st.container():
        picked = reader(document, words, extraction, shared=shared, key=f"reader-{key}")
    record = labels.corrections_of(session.workspace(), document).applied(record_of(named, extraction), words.text)
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_downloads([(named, record)], key=key)
        with st.popover("Copy", icon=":material/content_copy:"):
            st.code("; ".join(phrase["text"] for phrase in record["keyphrases"]), language=None, wrap_lines=True)
    notes = [
        f"{language(extraction.language).name}, by {methods.label(extraction.method)}.",
        _SCORE if extraction[0].confidence is None else _CONFIDENCE[result.request.selection.style],
        "Click a phrase to see why it ranks there. What you accept, reject and add goes into the downloads.",
    ]
    if len(document.full_text) > WHOLE_TEXT:
        notes.append("This long text is shown in passages.")
    if left_out := omissions_sentence(words):
        notes.append(left_out)
    show_notices([Notice(" ".join(notes), "info")])
    with st.container():
        _show_sections(extraction)
    return picked


def _show_sections(extraction: Extraction) -> None:
    if not extraction.sections:
        return
    st.subheader("By section", anchor=False)
    for section in extraction.sections:
        phrases = "; ".join(phrase.text for phrase in section.keyphrases) or "No keyphrases."
        st.markdown(f"**{escape(section.heading or 'Opening')}**  \n{escape(phrases)}")


def _standing(document: Document, result: _MethodResult) -> list[bool]:
    """For each phrase, whether the user has not rejected it."""
    corrections = labels.corrections_of(session.workspace(), document)
    return [corrections.of(phrase.text) != "rejected" for phrase in result.extraction]


def _show_why(document: Document, result: _MethodResult, position: int, key: str) -> None:
    standing = _standing(document, result)[: position + 1]
    phrase, place = result.extraction[position].text, sum(standing) if standing[-1] else None
    show_why(result.ranking, int(result.listed[position]), phrase=phrase, place=place, key=f"why.{key}")
