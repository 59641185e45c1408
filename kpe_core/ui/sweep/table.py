"""The paper's Table 1 and Figure 1, and the exports."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from kpe_core.output import tables
from kpe_core.plotting.study import study_files, study_tables, zipped
from kpe_core.plotting.sweep import measures_figure
from kpe_core.plotting.sweep_file import KINDS
from kpe_core.probing.commands import commands, files_note
from kpe_core.probing.distance_report import per_document
from kpe_core.probing.methods_text import methods_text
from kpe_core.probing.pairing import Pairing
from kpe_core.probing.report import SweepReport
from kpe_core.probing.run import Header
from kpe_core.probing.scorers import PROBE
from kpe_core.ui import session
from kpe_core.ui.benchmarks.tables import show_table as show_titled
from kpe_core.ui.corpus import CorpusChoice, show_command
from kpe_core.ui.messages import escape
from kpe_core.ui.sweep.launch import CORPUS_OF
from kpe_core.ui.sweep.runs import Entry, delete_button
from kpe_core.ui.widgets import chart, download


def show_table(report: SweepReport, others: Sequence[SweepReport], measure: str) -> None:
    """Every layer, mix and baseline with its test, the tests against `others`, and all nine measures by layer."""
    run = report.run
    header, rows = _summary(run.header, report.protocol, report.transform, report.scorer, measure, report)
    cells = [[escape(tables.shown(cell)) for cell in row] for row in rows]
    st.table(pd.DataFrame(cells, columns=header), border="horizontal", hide_index=True)  # A long name wraps here.
    notes = [report.tests_note, "The paper's “first layer” is layer 1."]
    if report.scorer == PROBE:
        notes.append("Selectivity is the probe's score less its control's.")
    if report.published_as(measure):
        notes.append("Published is the paper's F1@5 / F1@10 / F1@15.")
    st.caption(" ".join(notes))
    for note in report.choices():
        st.caption(escape(note))
    for other in others:
        if not Pairing.possible(report, other):
            st.caption(escape(f"{other.title} has other documents, so there is no paired test against it."))
            continue
        for table in Pairing.tables(report, other, measure):
            show_titled(table)
    chart(measures_figure(report), key="sweep.measures", file_name="layer-sweep-measures", dense=True)


@st.cache_data(max_entries=64, show_spinner="Testing each row against the last layer", hash_funcs={Header: repr})
def _summary(
    header: Header, protocol: str, transform: str, scorer: str, measure: str, _report: SweepReport
) -> tuple[list[str], list[list[Any]]]:
    return _report.summary(measure)


def show_export(
    entry: Entry, report: SweepReport, others: Sequence[SweepReport], figure: Callable[[str], bytes], measure: str
) -> None:
    """The files, the command that repeats the run, and its versions. `figure` draws the chart in a kind of file."""
    with st.container(horizontal=True):
        download("The whole study", lambda: zipped(study_files(report, measure, others)), "study.zip")
        download("Per-document CSV", lambda: tables.csv_bytes(*per_document(report)), "layer-sweep.csv")
        download("LaTeX tables", partial(study_tables, report, measure, others), "layer-sweep.tex")
        for kind in KINDS:
            download(f"{kind.upper()} figure", partial(figure, kind), f"layer-sweep.{kind}")
    st.caption("The whole study has the figures, the tables, the data behind them, the methods and the command.")
    with st.expander("Methods, as a paragraph"):
        st.code(methods_text(report, measure), language=None, wrap_lines=True)
    _show_commands([report, *others], measure)
    header = report.run.header
    facts = {"started": header.created, "corpus digest": header.corpus, **header.versions}
    st.caption(escape(" · ".join(f"{name} {value}" for name, value in facts.items())))
    delete_button(entry)


def _show_commands(reports: Sequence[SweepReport], measure: str) -> None:
    *earlier, last = commands(reports[0], measure, reports[1:])
    lead = "These commands repeat the runs." if earlier else "This command repeats what is shown."
    st.markdown(escape(f"{lead} {files_note(reports)}"))
    for words in earlier:
        show_command(words)
    workspace = session.workspace()
    uploads = dict.fromkeys(workspace.values.get(CORPUS_OF + report.run.header.id) for report in reports)
    show_command(last, *(CorpusChoice(workspace=workspace, name="", item=item) for item in uploads))
