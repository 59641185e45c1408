"""Extraction from many documents, in the background."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

import streamlit as st

from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.decisions import DuplicateDecisions
from kpe_core.documents.duplicates.finder import DuplicateFinder
from kpe_core.extraction.record import DocumentResult
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.extraction.summary import commonest
from kpe_core.notices import Notice, collecting
from kpe_core.plotting.extraction import commonest_figure
from kpe_core.rankers import methods
from kpe_core.text.languages import names
from kpe_core.ui import current
from kpe_core.ui.corpus import CorpusChoice
from kpe_core.ui.duplicates import duplicates_panel
from kpe_core.ui.extract.downloads import offer_downloads
from kpe_core.ui.extract.result import show_result
from kpe_core.ui.extract.subjects import batch_subjects_panel
from kpe_core.ui.jobs import Job, current_job, show_job, start_job
from kpe_core.ui.messages import cell, escape, show_notices, showing_errors
from kpe_core.ui.ranking import ready_ranker
from kpe_core.ui.results import StoredResult, open_result, result_picker, stored_results
from kpe_core.ui.widgets import chart
from kpe_core.workspace import batches
from kpe_core.workspace.duplicates import decisions_of
from kpe_core.workspace.labels import corrections_of

_KIND = "batch"
_COMMONEST = 15


def show_batch(corpus: CorpusChoice, request: ExtractionRequest, *, start: bool) -> None:
    """The batches of `corpus`; with `start`, also one for this request, unless there is one."""

    def is_wanted(arguments: Mapping[str, Any]) -> bool:
        same_corpus = CorpusChoice.of(corpus.workspace, arguments["corpus"]).key == corpus.key
        return same_corpus and batches.answers(arguments, request)

    duplicates_panel(corpus, key="extract.duplicates")
    runs = [run for run in stored_results(_KIND) if run.arguments["corpus"]["item"] == corpus.item]
    ready = [run for run in runs if run.finished and is_wanted(run.arguments)]
    if start and ready and ready[0].value["model"] == methods.fingerprint(request.method):
        open_result(ready[0])
    elif start:
        arguments = {"corpus": corpus.reference, **batches.arguments_of(request)}
        with showing_errors(stop=False):
            start_job(_KIND, f"Extracting from {corpus.name}", _extract, arguments)
    job = show_batch_jobs(live=True, top=request.selection.top)
    running = job and job.active
    if run := result_picker([run for run in runs if run.finished or not running], "Run"):
        if not running and not is_wanted(run.arguments):
            st.info("This run had another method, other options or other columns. Press Extract to apply the new ones.")
        with showing_errors():
            _show_finished(CorpusChoice.of(corpus.workspace, run.arguments["corpus"]), run, request.selection.top)
    elif not running:
        st.info(f"{len(corpus.reading().documents):,} documents are ready. Press Extract.")


def show_batch_jobs(*, live: bool, top: int = 0) -> Job | None:
    """The batches that are unfinished; if `live`, with the `top` phrases of their latest documents."""

    def show_latest(job: Job) -> None:
        st.dataframe(_rows(job.partial or [], top), hide_index=True)

    with st.container():
        if job := current_job(_KIND):
            show_job(job, show_latest if live else None)
    return job


def _extract(job: Job, **arguments: Any) -> None:
    request = batches.request_of(arguments)
    documents = CorpusChoice.of(job.workspace, arguments["corpus"]).reading(every_row=True).documents
    ready_ranker(request.method, job=job, documents=list(map(request.applied_to, documents)))
    batches.run_batch(job, request, documents)


@st.cache_resource(max_entries=4, show_spinner=False)
def _copies(
    corpus: str, decisions: DuplicateDecisions, _documents: Sequence[Document]
) -> tuple[dict[str, str | None], list[Notice]]:
    """For each id, that of the earlier record which it copies, as ``kpe extract`` marks them."""
    with collecting() as notices, closing(DuplicateFinder(decisions)) as duplicates:
        originals = {document.id: duplicates.add(document) for document in _documents}
        duplicates.tell_marked()
    return originals, notices


def _results(corpus: CorpusChoice, run: StoredResult, top: int) -> list[DocumentResult]:
    """The stored results, with the user's corrections and with copies marked, which it says on the page."""
    documents = corpus.reading(every_row=True).documents
    originals, notices = _copies(corpus.key, decisions_of(corpus), documents)
    show_notices(notices)
    has_corrections = bool(corpus.workspace.labels.all())
    results = []
    for document, record in batches.results_of(run.value, documents, top):
        if has_corrections:
            record = corrections_of(corpus.workspace, document).applied(record, document.full_text)
        if original := originals.get(document.id):
            record["duplicate_of"] = original
        results.append((document, record))
    return results


def _show_finished(corpus: CorpusChoice, run: StoredResult, top: int) -> None:
    results = _results(corpus, run, top)
    st.subheader(escape(f"{corpus.name}: {len(results):,} documents by {run.title}"), anchor=False)
    chosen = st.dataframe(
        _rows(results),
        hide_index=True,
        column_config={"Title": st.column_config.TextColumn(width="medium")},
        key=f"batch.{run.id}",
        on_select="rerun",
        selection_mode="single-row",
    ).selection.rows
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_downloads(results, key="batch", several=True)
        st.caption("Tick a row to open its document, and correct it.", text_alignment="right")
    if chosen:
        document, record = results[chosen[0]]
        current.set_document(document, part_of=corpus)
        st.subheader(escape(document.title or document.id), anchor=False)
        with showing_errors(stop=False):
            request = batches.request_of(run.arguments)
            selection = replace(request.selection, top=min(top, request.selection.top))
            show_result(document, replace(request, selection=selection, language=record.get("language", "")))
    st.subheader("Commonest phrases", anchor=False)
    phrases = commonest((record for _, record in results), _COMMONEST)
    if shared := [(phrase, count) for phrase, count in phrases if count > 1]:
        chart(commonest_figure(shared), key="batch.commonest", file_name="commonest-phrases")
    else:
        st.caption("No phrase is listed for more than one document.")
    batch_subjects_panel(corpus, results, run.arguments, results[chosen[0]] if chosen else None)


def _rows(results: Sequence[DocumentResult], top: int | None = None) -> dict[str, list[str]]:
    """The table's columns, without those that are empty throughout."""
    codes = [record.get("language") or "en" for _, record in results]
    columns = {
        "Document": [document.id for document, _ in results],
        "Title": [document.title for document, _ in results],
        "Language": [names()[code] for code in codes] if set(codes) != {"en"} else [],
        "Keyphrases": ["; ".join(phrase["text"] for phrase in record["keyphrases"][:top]) for _, record in results],
        "Copy of": [record.get("duplicate_of", "") for _, record in results],
        "Warnings": [" ".join(record["warnings"]) for _, record in results],
    }
    return {name: list(map(cell, cells)) for name, cells in columns.items() if any(cells)}
