"""Extraction from many documents, in the background."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import streamlit as st

from kpe_core.documents.document import Document
from kpe_core.extraction.batch_run import BatchRun, answers, commonest, with_room
from kpe_core.extraction.record import ExtractionRecord
from kpe_core.plotting.extraction import commonest_figure
from kpe_core.rankers import methods
from kpe_core.rankers.selection import Selection
from kpe_core.text.languages import names
from kpe_core.ui import current
from kpe_core.ui.corpus import CorpusChoice
from kpe_core.ui.extract.downloads import offer_downloads
from kpe_core.ui.extract.result import show_result
from kpe_core.ui.jobs import Job, current_job, show_job, start_job
from kpe_core.ui.messages import cell, escape, showing_errors
from kpe_core.ui.ranking import ready_ranker
from kpe_core.ui.results import StoredResult, open_result, result_picker, stored_results
from kpe_core.ui.upload import show_problems
from kpe_core.ui.widgets import chart
from kpe_core.workspace.labels import corrections_of
from kpe_core.workspace.store import Workspace

_KIND = "batch"
_COMMONEST = 15
_LATEST = 8
_KEEP_EVERY_SECONDS = 15


def show_batch(
    corpus: CorpusChoice, method: str, selection: Selection, *, keep_all: bool, language: str, start: bool
) -> None:
    """The batches of `corpus`; with `start`, also one for these choices, unless there is one."""

    def is_wanted(arguments: Mapping[str, Any]) -> bool:
        made = (CorpusChoice.of(corpus.workspace, arguments["corpus"]).key, arguments["method"], arguments["keep_all"])
        same = made == (corpus.key, method, keep_all) and arguments.get("language", "") == language
        return same and answers(_selection(arguments["selection"]), selection)

    own = [result for result in stored_results(_KIND) if result.arguments["corpus"]["item"] == corpus.item]
    if start and (ready := next((result for result in own if result.finished and is_wanted(result.arguments)), None)):
        open_result(ready)
    elif start:
        choices = {"method": method, "selection": asdict(with_room(selection)), "keep_all": keep_all}
        choices |= {"language": language} if language else {}
        with showing_errors(stop=False):
            start_job(_KIND, f"Extracting from {corpus.name}", _extract, {"corpus": corpus.reference, **choices})
    job = show_batch_jobs(live=True, top=selection.top)
    running = job and job.active
    if result := result_picker([result for result in own if result.finished or not running], "Run"):
        if not running and not is_wanted(result.arguments):
            st.info("This run had another method, other options or other columns. Press Extract to apply the new ones.")
        with showing_errors():
            _show_finished(corpus, result, selection.top)
    elif not running:
        st.info(f"{len(corpus.reading().documents):,} documents are ready. Press Extract.")


def show_batch_jobs(*, live: bool, top: int = 0) -> Job | None:
    """The batches that are unfinished; if `live`, with the `top` phrases of their latest documents."""

    def show_latest(job: Job) -> None:
        if latest := job.partial.results(top)[-_LATEST:]:
            st.dataframe(_rows(latest), hide_index=True)

    with st.container():
        if job := current_job(_KIND):
            show_job(job, show_latest if live else None)
    return job


def _extract(job: Job, **arguments: Any) -> None:
    documents = _documents(job.workspace, arguments)
    ready_ranker(arguments["method"], job=job, documents=documents)
    model, before = methods.fingerprint(arguments["method"]), job.kept()
    run = _run(job.workspace, arguments, before["outcomes"] if before and before["model"] == model else [])
    title, last_kept = methods.label_for(run.method, documents), time.monotonic()

    def keep() -> None:
        nonlocal last_kept
        if run.outcomes:
            finished = len(run.outcomes) == len(run.documents)
            job.keep({"model": model, "outcomes": run.stored}, title, finished=finished)
        last_kept = time.monotonic()

    def report(done: int, total: int, stage: str) -> None:
        if time.monotonic() - last_kept > _KEEP_EVERY_SECONDS + done / 500:  # A long run takes longer to write.
            keep()
        job.report(done, total, stage, partial=run)

    try:
        run.finish(report)
    finally:
        keep()
        job.partial = None


def _selection(stored: Mapping[str, Any]) -> Selection:
    return Selection(**{**stored, "exclude": tuple(stored["exclude"]), "seeds": tuple(stored.get("seeds", ()))})


def _run(workspace: Workspace, arguments: Mapping[str, Any], outcomes: list[dict[str, Any]]) -> BatchRun:
    documents = _documents(workspace, arguments)
    return BatchRun.restored(documents, arguments["method"], _selection(arguments["selection"]), outcomes)


def _documents(workspace: Workspace, arguments: Mapping[str, Any]) -> Sequence[Document]:
    documents = CorpusChoice.of(workspace, arguments["corpus"]).load()
    given = {name: value for name in ("keep_all", "language") if (value := arguments.get(name))}
    return [replace(document, **given) for document in documents] if given else documents


def _show_finished(corpus: CorpusChoice, result: StoredResult, top: int) -> None:
    run = _run(corpus.workspace, result.arguments, result.value["outcomes"])
    results = run.results(top)
    if corpus.workspace.labels.all():
        results = [(one, corrections_of(corpus.workspace, one).applied(own, one.full_text)) for one, own in results]
    records = [record for _, record in results]
    st.subheader(escape(f"{corpus.name}: {len(results):,} documents by {result.title}"), anchor=False)
    show_problems(run.problems)
    chosen = st.dataframe(
        _rows(results),
        hide_index=True,
        column_config={"Title": st.column_config.TextColumn(width="medium")},
        key=f"batch.{result.id}",
        on_select="rerun",
        selection_mode="single-row",
    ).selection.rows
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_downloads(results, key="batch", several=True)
        st.caption("Tick a row to open its document, and correct it.", text_alignment="right")
    if chosen:
        document, record = results[chosen[0]]
        current.set_document(document, part_of=corpus)
        document = replace(document, language=record.get("language", ""))
        st.subheader(escape(document.title or document.id), anchor=False)
        show_result(document, run.method, None, replace(run.selection, top=min(top, run.selection.top)))
    st.subheader("Commonest phrases", anchor=False)
    if shared := [(phrase, count) for phrase, count in commonest(records, _COMMONEST) if count > 1]:
        chart(commonest_figure(shared), key="batch.commonest", file_name="commonest-phrases")
    else:
        st.caption("No phrase is listed for more than one document.")


def _rows(results: Sequence[tuple[Document, ExtractionRecord]]) -> dict[str, list[str]]:
    """The table's columns, without those that are empty throughout."""
    codes = [record.get("language") or "en" for _, record in results]
    columns = {
        "Document": [document.id for document, _ in results],
        "Title": [document.title for document, _ in results],
        "Language": [names()[code] for code in codes] if set(codes) != {"en"} else [],
        "Keyphrases": ["; ".join(phrase["text"] for phrase in record["keyphrases"]) for _, record in results],
        "Warnings": [" ".join(record["warnings"]) for _, record in results],
    }
    return {name: list(map(cell, cells)) for name, cells in columns.items() if any(cells)}
