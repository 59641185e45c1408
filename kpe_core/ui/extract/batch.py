"""Extraction from many documents, in the background."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from kpe_core.documents.document import Document
from kpe_core.extraction.batch_run import BatchRun, commonest
from kpe_core.extraction.record import Record
from kpe_core.figures.extraction import commonest_figure
from kpe_core.rankers import methods
from kpe_core.rankers.selection import Selection
from kpe_core.ui import session
from kpe_core.ui.extract.downloads import offer_downloads
from kpe_core.ui.extract.result import show_result
from kpe_core.ui.jobs import Job, current_job, show_job, start_job
from kpe_core.ui.messages import escape, showing_errors
from kpe_core.ui.ranking import ready_ranker
from kpe_core.ui.upload import Upload, show_problems
from kpe_core.ui.widgets import chart

BATCH = "batch"
_COMMONEST = 15
_LATEST = 8


def show_batch(upload: Upload | None, method: str, selection: Selection, *, start: bool) -> None:
    """The batch of `upload`, begun now if `start` is set. Without an upload, as after a reload, the last batch."""
    job = current_job(BATCH)
    if upload and start:
        with showing_errors():
            job = _start(upload, BatchRun.of(upload.documents, method, selection, job.partial[1] if job else None))
    if job is None or (upload and upload.key != job.partial[0].key):
        if upload:
            st.info(f"{len(upload.documents):,} documents are ready. Press Extract.")
        return
    source, run = job.partial
    show_job(job, live=lambda _: _show_latest(run, selection.top))
    if job.active or not run.outcomes:
        return
    if not run.answers(method, selection):
        st.info("The method or the options have changed since this run. Press Extract to apply them.")
    elif len(run.outcomes) < len(run.documents):
        st.caption("Press Extract to go on from here.")
    _show_finished(source.name, run, selection.top, key=job.id)


def _start(upload: Upload, run: BatchRun) -> Job:
    def work(job: Job) -> None:
        run.finish(ready_ranker(run.method, job=job), job.report)

    return start_job(BATCH, f"Extracting from {upload.name}", work, partial=(upload, run))


def _show_latest(run: BatchRun, top: int) -> None:
    if latest := run.results(top)[-_LATEST:]:
        st.dataframe(_rows(latest), hide_index=True)


def _show_finished(name: str, run: BatchRun, top: int, *, key: str) -> None:
    results = run.results(top)
    records = [record for _, record in results]
    st.subheader(escape(f"{name}: {len(results):,} documents by {methods.label(run.method)}"), anchor=False)
    show_problems(run.problems)
    chosen = st.dataframe(
        _rows(results),
        hide_index=True,
        column_config={"Title": st.column_config.TextColumn(width="medium")},
        key=f"batch.{key}",
        on_select="rerun",
        selection_mode="single-row",
    ).selection.rows
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_downloads(results.copy, key="batch", several=True)
        st.caption("Tick a row to open its document.", text_alignment="right")
    if chosen:
        document, _ = results[chosen[0]]
        session.set_current_document(document)
        st.subheader(escape(document.title or document.id), anchor=False)
        show_result(document, run.method, None, replace(run.selection, top=top))
    st.subheader("Commonest phrases", anchor=False)
    if shared := [(phrase, count) for phrase, count in commonest(records, _COMMONEST) if count > 1]:
        chart(commonest_figure(shared), key="batch.commonest", file_name="commonest-phrases")
    else:
        st.caption("No phrase is listed for more than one document.")


def _rows(results: Sequence[tuple[Document, Record]]) -> dict[str, list[str]]:
    """The table's columns, without those that are empty throughout."""
    columns = {
        "Document": [document.id for document, _ in results],
        "Title": [document.title for document, _ in results],
        "Keyphrases": ["; ".join(phrase["text"] for phrase in record["keyphrases"]) for _, record in results],
        "Warnings": [" ".join(record["warnings"]) for _, record in results],
    }
    return {name: cells for name, cells in columns.items() if any(cells)}
