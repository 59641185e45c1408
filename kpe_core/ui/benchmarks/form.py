"""Choose what to compare, and start the comparison."""

import io
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from kpe_core.documents.document import Document
from kpe_core.documents.predictions import read_predictions
from kpe_core.documents.readers.files import File
from kpe_core.documents.readers.streams import Allowance
from kpe_core.evaluation.comparison import USUAL_METHODS
from kpe_core.evaluation.predictions import Outputs, collect
from kpe_core.rankers import methods
from kpe_core.ui import session
from kpe_core.ui.corpus import CorpusChoice, corpus_picker
from kpe_core.ui.jobs import Job, start_job
from kpe_core.ui.messages import showing_errors
from kpe_core.ui.ranking import ready_ranker

JOB = "benchmark"
_MOST_CORPORA = 6
_PREDICTIONS_HELP = (
    'A line a document, such as {"id": "7", "keyphrases": ["best", "next best"]}, or the CSV of `kpe extract`. '
    "Every method is then scored only on the documents that the file covers."
)


@dataclass(frozen=True)
class Finished:
    """A job's outputs for each corpus, and the command that repeats it, less the protocol."""

    outputs: list[Outputs]
    command: str


def show_form() -> None:
    """The corpora, the methods, other systems' predictions, and the button."""
    left, right = st.columns(2, gap="medium")
    with left:
        corpora = _corpora()
    with right:
        offered = session.offered_methods()
        picked = st.multiselect(
            "Methods",
            offered,
            USUAL_METHODS,
            methods.label,
            key="benchmarks.methods",
            wrap=True,
            persist_state="session",
        )
        chosen = [method for method in picked if method in offered]  # A browser can send any value.
        if "mderank" in chosen:
            st.caption("MDERank encodes a document once for each phrase: seconds for an abstract, minutes for news.")
        if missing := [name for name in methods.METHODS if name not in offered and not session.classroom()]:
            st.caption(f"Other packages join this list once they are installed: `pip install {' '.join(missing)}`")
        limit = st.number_input(
            "Documents of each corpus",
            1,
            None,
            None,
            50,
            placeholder="All",
            key="benchmarks.limit",
            persist_state="session",
        )
        with st.expander("Predictions of another system"):
            uploads = st.file_uploader(
                "Predictions",
                ("jsonl", "json", "csv", "tsv", "txt"),
                accept_multiple_files=True,
                key="benchmarks.predictions",
                help=_PREDICTIONS_HELP,
            )
    files = [(upload.name, upload.getvalue()) for upload in uploads]
    ready = [corpus for corpus in corpora if corpus]
    if len(ready) < len(corpora):
        obstacle = "Upload the corpus first."
    elif files and len(ready) > 1:
        obstacle = "A predictions file belongs to one corpus. Keep only that corpus."
    else:
        obstacle = "" if chosen or files else "Choose a method, or upload predictions."
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button("Compare", type="primary", disabled=bool(obstacle))
        st.caption(obstacle or "Predictions are kept, so adding a method or changing the protocol repeats nothing.")
    if clicked and not obstacle:
        distinct = list({corpus.key: corpus for corpus in ready}.values())
        with showing_errors(stop=False):
            start_job(JOB, "Comparing", partial(_work, distinct, chosen, files, limit))


def _corpora() -> list[CorpusChoice | None]:
    count: int = st.session_state.setdefault("benchmarks.corpora", 1)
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
                change = partial(st.session_state.update, {"benchmarks.corpora": then})
                st.button(label, icon=f":material/{icon}:", type="tertiary", on_click=change)
    return corpora


def _work(
    corpora: list[CorpusChoice], chosen: list[str], files: list[tuple[str, bytes]], limit: int | None, job: Job
) -> Finished:
    def report(corpus: str, done: int, total: int, method: str) -> None:
        job.report(done, total, note=f"{method} on {corpus}")

    outputs = []
    for corpus in corpora:
        job.report(0, 0, note=f"Reading {corpus.name}")
        documents = corpus.load()
        given = [(name, _read(name, content, documents)) for name, content in files]
        load, progress = partial(ready_ranker, job=job), partial(report, corpus.name)
        outputs.append(collect(corpus.name, documents[:limit], chosen, given, load=load, progress=progress))
    words = ["kpe", "benchmark", *(corpus.data for corpus in corpora)]
    words += [word for method in chosen for word in ("--method", method)]
    words += [word for name, _ in files for word in ("--predictions", name)]
    return Finished(outputs, shlex.join(words + (["--limit", str(limit)] if limit else [])))


def _read(name: str, content: bytes, documents: Sequence[Document]) -> dict[str, list[str]]:
    return read_predictions(File(name, partial(io.BytesIO, content), Allowance()), documents)
