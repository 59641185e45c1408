"""The user's trained models: how each fared, and the ways to use, rename and delete it."""

import json
from functools import partial
from pathlib import Path

import streamlit as st

from kpe_core.plotting.training import training_curves
from kpe_core.rankers import methods
from kpe_core.training import own_models
from kpe_core.training.report import TrainingReport
from kpe_core.ui import current, session
from kpe_core.ui.corpus import show_command
from kpe_core.ui.jobs import own_jobs
from kpe_core.ui.messages import escape, showing_errors
from kpe_core.ui.page import script_of
from kpe_core.ui.state import kept, recall, remember
from kpe_core.ui.widgets import chart

_SHOWN = "train.model"


def show_models() -> None:
    """One of the models, at first the one trained last."""
    folders = {folder.name: folder for folder in map(Path, methods.trained_models())}
    if not folders:
        return
    if (latest := session.workspace().values.get("train.latest")) != recall("train.seen", None):
        remember("train.seen", latest)
        remember(_SHOWN, latest[0])
    st.subheader("Your models", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shown = kept(_SHOWN, next(iter(folders)), among=folders, url="model")
        folder = folders[st.selectbox("Model", folders, label_visibility="collapsed", **shown)]
        _offer_changes(folder)
        if st.button("Use it on the Extract page"):
            current.set_method(str(folder))
            st.switch_page(script_of("Extract"))
    with showing_errors(stop=False):
        if report := TrainingReport.load(folder):
            _show_report(report, methods.label(str(folder)))
    st.caption("It is in the method list of every page. On the command line, put your files in place of `demo`:")
    show_command(["kpe", "extract", "demo", "--limit", "1", "--method", str(folder)])


def _offer_changes(folder: Path) -> None:
    busy = any(job.active and json.dumps(str(folder)) in json.dumps(job.arguments) for job in own_jobs())
    menu = partial(st.popover, disabled=busy, help="A job is using this model." if busy else None)
    renaming = menu("Rename", icon=":material/edit:", key=f"train.rename.{folder.name}")
    with renaming, st.form(f"train.form.{folder.name}", border=False, width=280), showing_errors(stop=False):
        name = st.text_input("New name", folder.name)
        if st.form_submit_button("Rename it"):
            in_use = current.method() == str(folder)
            renamed = own_models.rename(folder, name.strip())
            remember(_SHOWN, renamed.name)
            if in_use:
                current.set_method(str(renamed))
            st.rerun()
    with menu("Delete", icon=":material/delete:", key=f"train.delete.{folder.name}"), showing_errors(stop=False):
        if st.button("Delete this model for good"):
            own_models.delete(folder)
            st.rerun()


def _show_report(report: TrainingReport, name: str) -> None:
    st.markdown(escape(report.verdict(name)))
    rows = [
        {"On the held-out documents": label} | {f"F1@{k}": f1 for k, f1 in scores.items()}
        for label, scores in ((report.start, report.before), (name, report.after))
    ]
    figures = {f"F1@{k}": st.column_config.NumberColumn(format="%.1f") for k in report.after}
    st.dataframe(rows, hide_index=True, width="content", column_config=figures)
    if report.history:
        chart(training_curves(report.history), key="train.curves", file_name="training")
    st.caption(escape(f"Trained from {report.start} on {report.corpus}."))
