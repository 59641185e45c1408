"""Choose what to compare, and start the comparison."""

import io
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any

import streamlit as st

from kpe_core.documents.duplicates.decisions import NO_DECISIONS, DuplicateDecisions
from kpe_core.documents.readers.files import File
from kpe_core.documents.readers.streams import Allowance
from kpe_core.evaluation.request import USUAL_METHODS, EvaluationRequest, evaluate_systems, styled_request
from kpe_core.rankers import methods
from kpe_core.rankers.ranking import STYLES, Style
from kpe_core.rankers.selection import Selection
from kpe_core.ui import current, session
from kpe_core.ui.corpus import CorpusChoice, corpus_picker
from kpe_core.ui.duplicates import duplicates_panel
from kpe_core.ui.fields import field, reset_button
from kpe_core.ui.jobs import Job, start_job
from kpe_core.ui.messages import escape, showing_errors
from kpe_core.ui.state import recall, remember
from kpe_core.workspace.duplicates import decisions_of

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
        offered = current.offered_methods()
        names = field(
            st.multiselect,
            "Methods",
            offered,
            format_func=lambda name: methods.label(offered[name]),
            wrap=True,
            key="benchmarks.methods",
            default=list(USUAL_METHODS),
            form=JOB,
        )
        chosen = [offered[name] for name in names]
        if "mderank" in chosen:
            st.caption("MDERank encodes a document once for each phrase: seconds for an abstract, minutes for news.")
        if missing := [name for name in methods.METHODS if name not in offered and not session.classroom()]:
            st.caption(f"Other packages join this list once they are installed: `pip install {' '.join(missing)}`")
        with st.container(horizontal=True):
            limit = field(
                st.number_input,
                "Documents of each corpus",
                min_value=1,
                step=50,
                placeholder="All",
                key="benchmarks.limit",
                default=None,
                form=JOB,
            )
            style = field(
                st.selectbox, "HyperMatch's style", STYLES, key="benchmarks.style", default=Selection.style, form=JOB
            )
        with field(st.expander, "Predictions of another system", key="benchmarks.theirs", default=False):
            files = _predictions()
    ready = [corpus for corpus in corpora if corpus]
    for number, corpus in enumerate(ready):
        duplicates_panel(corpus, key=f"benchmarks.duplicates.{number}")
    if len(ready) < len(corpora):
        obstacle = "Upload the corpus, and answer any question about it."
    elif files and len(ready) > 1:
        obstacle = "A predictions file belongs to one corpus. Keep only that corpus."
    else:
        obstacle = "" if chosen or files else "Choose a method, or upload predictions."
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button("Compare", type="primary", disabled=bool(obstacle))
        reset_button(JOB)
        st.caption(obstacle or "Predictions are kept, so adding a method or changing the protocol repeats nothing.")
    if clicked and not obstacle:
        distinct = list({corpus.key: corpus for corpus in ready}.values())
        title = f"{', '.join([*map(methods.label, chosen), *files])} on {', '.join(corpus.name for corpus in distinct)}"
        references = [corpus.reference for corpus in distinct]
        decisions = [decisions_of(corpus).to_json() for corpus in distinct]
        arguments = {"corpora": references, "chosen": chosen, "files": files, "limit": limit}
        with showing_errors(stop=False):
            start_job(JOB, title, compare, arguments | {"style": style, "decisions": decisions})


def _corpora() -> list[CorpusChoice | None]:
    count: int = recall("benchmarks.corpora", 1)
    corpora = [
        corpus_picker(
            f"Corpus {index + 1}" if index else "Corpus",
            key=f"benchmarks.corpus.{index}",
            default="inspec" if index else "demo",
            follow=not index,
            url=f"corpus{index + 1}",
            form=JOB,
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
            remember(_FILES, others := {other: kept_file for other, kept_file in files.items() if other != name})
            workspace.drop_files([] if file in others.values() else [file])
            st.rerun()
    return files


def compare(
    job: Job,
    corpora: list[dict[str, Any]],
    chosen: list[str],
    files: dict[str, str],
    limit: int | None,
    style: Style = Selection.style,
    decisions: Sequence[Any] = (),
) -> None:
    """The work of a comparison. It keeps the `CorpusPredictions` of each corpus."""

    def report(corpus: str, done: int, total: int, method: str) -> None:
        job.report(done, total, note=f"{method} on {corpus}")

    request = EvaluationRequest(
        methods=tuple(styled_request(method, style) for method in chosen),
        files=tuple(
            File(name, partial(io.BytesIO, job.workspace.file(file)), Allowance()) for name, file in files.items()
        ),
        limit=limit,
    )
    predictions = []
    for reference, decided in zip_longest(corpora, decisions):
        corpus = CorpusChoice.of(job.workspace, reference)
        job.report(0, 0, note=f"Reading {corpus.name}")
        request = replace(
            request,
            keep_duplicates=not corpus.uploaded,
            decisions=DuplicateDecisions.from_json(decided) if decided else NO_DECISIONS,
        )
        predictions.append(evaluate_systems(request, corpus.name, corpus.load(), progress=partial(report, corpus.name)))
    job.keep([corpus.to_json() for corpus in predictions])
