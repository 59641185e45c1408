"""From a point on the curve to its documents, and from a document to its phrases by layer."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.plotting.sweep import ranks_figure
from kpe_core.probing import saved
from kpe_core.probing.models import download_of
from kpe_core.probing.ranks import Ranks
from kpe_core.probing.report import SweepReport, label
from kpe_core.probing.run import Header, Run
from kpe_core.probing.scorers import described
from kpe_core.ui.fields import field
from kpe_core.ui.messages import escape, showing_errors
from kpe_core.ui.ranking import fetch_encoder
from kpe_core.ui.state import remember
from kpe_core.ui.sweep.runs import key_in_run
from kpe_core.ui.widgets import chart, document_editor

if TYPE_CHECKING:
    from kpe_core.encoders.encoder import Encoder

_MOVERS = 8


def show_documents(path: Path, report: SweepReport, measure: str) -> None:
    """The documents that gain and lose most against the last layer; for a chosen one, its phrases."""
    values, last, names, ids = report.values(measure), report.run.last, report.names, report.ids
    worst = names[int(np.argmin(values[:, :last].mean(axis=0)))]
    row_key, document_key = key_in_run(report, "row"), key_in_run(report, "document")
    name = field(st.selectbox, f"Compare with layer {last}", names, width=520, key=row_key, default=worst, url="row")
    row = names.index(name)
    change = values[:, row] - values[:, last]
    st.caption(
        f"{label(measure)} rises in {(change > 1e-9).sum()} documents, falls in {(change < -1e-9).sum()}, and is the "
        f"same in {(abs(change) <= 1e-9).sum()}. Click a document to see its phrases."
    )
    for column, title, sign in zip(st.columns(2, gap="large"), ("Gain most", "Lose most"), (1, -1), strict=True):
        with column, st.container(gap=None, key=f"sweep.{title[:4].lower()}"):
            st.subheader(title, anchor=False)
            order = np.argsort(-sign * change, kind="stable")[:_MOVERS]
            for index in order[sign * change[order] > 1e-9]:
                figures = f"{values[index, last]:.1f} → {values[index, row]:.1f}"
                text = f"**{change[index]:+.1f}** · :blue[{escape(ids[index])}] · :gray[{figures}]"
                st.button(
                    text, f"sweep.open.{index}", on_click=remember, args=(document_key, ids[index]), type="tertiary"
                )
    chosen = field(
        st.selectbox, "Document", ids, placeholder="Any document", width=520, key=document_key, default=None, url="id"
    )
    if chosen:
        with showing_errors(stop=False):
            document = corpus_of(path, report)[chosen]
            _show_ranks(report, document, measure)
            with st.expander("The text and all its keyphrases"):
                st.text(document.full_text[:20_000])
                st.caption(escape("; ".join(document.keyphrases)))


def show_pasted(report: SweepReport, measure: str) -> None:
    """The phrases by layer of a document without labels."""
    document = document_editor(key="sweep.pasted", height=140)
    with showing_errors(stop=False):
        _show_ranks(report, document, measure)


def _show_ranks(report: SweepReport, document: Document, measure: str) -> None:
    header, top = report.run.header, int(measure.partition("@")[2])
    state = (
        header.id,
        header.created,
        report.protocol,
        report.transform,
        report.scorer,
        document.id,
        document.full_text,
        document.keyphrases,
    )
    ranks = _ranks(state, report, model_for(report.run), document)
    chart(ranks_figure(ranks, measure), key="sweep.ranks", file_name="ranks-by-layer", dense=True)
    notes = [f"The rank under each layer and mix of the phrases that reach the top {top} of one."]
    if ranks.gold_count:
        notes.append("A star marks a gold phrase. The starred ranks within the top are the hits that the table counts.")
    if report.protocol == "jointgl" and described(report.scorer).lists_repeats:
        notes.append("Under this protocol every repeat counts and has its own row, so recall and F1 can pass 100.")
    elif report.protocol != "jointgl":
        notes.append("Phrases with the same stems count once, and share a row.")
    st.caption(" ".join([*notes, ranks.note]))


def corpus_of(path: Path, report: SweepReport) -> dict[str, Document]:
    """The documents of the run at `path`, by id."""
    return _corpus(path, report.run.header.corpus, report.run.header)


def model_for(run: Run) -> "Encoder":
    """The model that the run probed, after its download."""
    settings = run.header.settings
    fetch_encoder(*download_of(settings.encoder))
    return _model(settings.encoder, run.header.versions["encoder"], settings.needs_attention, run)


@st.cache_resource(max_entries=2, show_spinner="Reading the corpus")
def _corpus(path: Path, digest: str, _header: Header) -> dict[str, Document]:
    documents = saved.documents_of(path, _header)
    if saved.corpus_digest(documents) != digest:
        raise KpeError(f"The documents of {_header.settings.data} here differ from this run's. Run the sweep again.")
    return {document.id: document for document in documents}


@st.cache_resource(max_entries=32, show_spinner="Reading the document")
def _ranks(state: tuple[object, ...], _report: SweepReport, _encoder: "Encoder", _document: Document) -> Ranks:
    from kpe_core.probing.drill import ranks_by_layer

    return ranks_by_layer(_report, _document, _encoder)


@st.cache_resource(max_entries=1, show_spinner="Loading the model")
def _model(name: str, version: str, attention: bool, _run: Run) -> "Encoder":
    from kpe_core.probing.drill import model_of

    return model_of(_run)
