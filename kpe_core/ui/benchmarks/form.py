"""Choose what to compare, and start the comparison."""

import io
from functools import partial
from typing import Any

import streamlit as st

from kpe_core.documents.readers.files import File
from kpe_core.documents.readers.streams import Allowance
from kpe_core.evaluation.request import USUAL_METHODS, EvaluationRequest, evaluate_systems
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.rankers import methods
from kpe_core.ui import session
from kpe_core.ui.corpus import CorpusChoice, corpus_picker
from kpe_core.ui.jobs import Job, start_job
from kpe_core.ui.messages import escape, showing_errors
from kpe_core.ui.state import kept, recall, remember

JOB = "benchmark"
_MOST_CORPORA = 6
_FILES = "benchmarks.predictions"
_PREDICTIONS_HELP = (
    'A line a document, such as {"id": "7", "keyphrases": ["best", "next best"]}, or the CSV of `kpe extract`. '
    "Every method is then scored only on the documents that the file covers."
)


def show_form() -> None:
    """The corpora, the methods, other systems' predictions, and the button."""
    left, right = st.columns(2, gap="medium")
    with left:
        corpora = _corpora()
    with right:
        offered = session.offered_methods()
        usual = kept("benchmarks.methods", list(USUAL_METHODS), among=offered)
        picked = st.multiselect("Methods", offered, format_func=methods.label, wrap=True, **usual)
        chosen = [method for method in picked if method in offered]  # A browser can send any value.
        if "mderank" in chosen:
            st.caption("MDERank encodes a document once for each phrase: seconds for an abstract, minutes for news.")
        if missing := [name for name in methods.METHODS if name not in offered and not session.classroom()]:
            st.caption(f"Other packages join this list once they are installed: `pip install {' '.join(missing)}`")
        limit = st.number_input(
            "Documents of each corpus", 1, None, None, 50, placeholder="All", **kept("benchmarks.limit", None)
        )
        with st.expander("Predictions of another system", **kept("benchmarks.theirs", False)):
            files = _predictions()
    ready = [corpus for corpus in corpora if corpus]
    if len(ready) < len(corpora):
        obstacle = "Upload the corpus, and answer any question about it."
    elif files and len(ready) > 1:
        obstacle = "A predictions file belongs to one corpus. Keep only that corpus."
    else:
        obstacle = "" if chosen or files else "Choose a method, or upload predictions."
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button("Compare", type="primary", disabled=bool(obstacle))
        st.caption(obstacle or "Predictions are kept, so adding a method or changing the protocol repeats nothing.")
    if clicked and not obstacle:
        distinct = list({corpus.key: corpus for corpus in ready}.values())
        title = f"{', '.join([*map(methods.label, chosen), *files])} on {', '.join(corpus.name for corpus in distinct)}"
        references = [corpus.reference for corpus in distinct]
        with showing_errors(stop=False):
            start_job(JOB, title, compare, {"corpora": references, "chosen": chosen, "files": files, "limit": limit})


def _corpora() -> list[CorpusChoice | None]:
    count: int = recall("benchmarks.corpora", 1)
    corpora = [
        corpus_picker(
            f"Corpus {index + 1}" if index else "Corpus",
            key=f"benchmarks.corpus.{index}",
            default="inspec" if index else "demo",
            follow=not index,
        )
        for index in range(count)
    ]
    with st.container(horizontal=True):
        for label, icon, then in (("Add a corpus", "add", count + 1), ("Remove the last", "remove", count - 1)):
            if 1 <= then <= _MOST_CORPORA:
                change = partial(remember, "benchmarks.corpora", then)
                st.button(label, icon=f":material/{icon}:", type="tertiary", on_click=change)
    return corpora


def _predictions() -> dict[str, str]:
    """Each uploaded file's name, and its name in the workspace."""
    workspace, turn = session.workspace(), st.session_state.get(f"{_FILES}.turn", 0)
    files: dict[str, str] = recall(_FILES, {})
    kinds, key = ("jsonl", "json", "csv", "tsv", "txt"), f"{_FILES}.{turn}"
    if uploads := st.file_uploader("Predictions", kinds, accept_multiple_files=True, key=key, help=_PREDICTIONS_HELP):
        with showing_errors(stop=False):
            remember(_FILES, files | {upload.name: workspace.add_file(upload.getvalue()) for upload in uploads})
            st.session_state[f"{_FILES}.turn"] = turn + 1  # An empty box, now that the workspace has them.
            st.rerun()
    for name, file in files.items():
        if st.button(escape(f"Remove {name}"), f"{_FILES}.remove.{name}", icon=":material/close:", type="tertiary"):
            remember(_FILES, others := {other: own for other, own in files.items() if other != name})
            workspace.drop_files([] if file in others.values() else [file])
            st.rerun()
    return files


def compare(
    job: Job, corpora: list[dict[str, Any]], chosen: list[str], files: dict[str, str], limit: int | None
) -> None:
    """The work of a comparison. It keeps the `CorpusPredictions` of each corpus."""

    def report(corpus: str, done: int, total: int, method: str) -> None:
        job.report(done, total, note=f"{method} on {corpus}")

    request = EvaluationRequest(
        methods=tuple(ExtractionRequest(method=method) for method in chosen),
        files=tuple(
            File(name, partial(io.BytesIO, job.workspace.file(file)), Allowance()) for name, file in files.items()
        ),
        limit=limit,
    )
    predictions = []
    for reference in corpora:
        corpus = CorpusChoice.of(job.workspace, reference)
        job.report(0, 0, note=f"Reading {corpus.name}")
        predictions.append(evaluate_systems(request, corpus.name, corpus.load(), progress=partial(report, corpus.name)))
    job.keep([corpus.to_json() for corpus in predictions])
