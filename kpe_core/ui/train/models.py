"""The user's trained models: how each fared, and the ways to use, rename, delete and restore it."""

import json
from functools import partial
from pathlib import Path

import streamlit as st

from kpe_core.notices import Notice
from kpe_core.plotting.training import training_curves
from kpe_core.rankers import methods
from kpe_core.training import own_models
from kpe_core.training.report import TrainingReport
from kpe_core.ui import current, session, state
from kpe_core.ui.corpus import show_command
from kpe_core.ui.fields import field
from kpe_core.ui.jobs import own_jobs
from kpe_core.ui.messages import escape, show_notices, show_warning, showing_errors
from kpe_core.ui.page import script_of
from kpe_core.ui.widgets import chart

OUTCOME = "train.outcome"
_SHOWN = "train.model"
_SEEN = "train.seen"
_JUST_DELETED = "train.just_deleted"


def notices_key(model: str | None) -> str:
    """Where the notices of the run that made `model` are stored; for None, those of the last run that made none."""
    return f"train.notices.{model or ''}"


def show_models() -> None:
    """What became of the last run, and one of the models, at first the one trained last."""
    outcome = session.workspace().values.get(OUTCOME)
    with st.container(gap="xsmall"):
        if outcome and not outcome["model"]:
            _show_no_gain(outcome["name"])
    if folders := {folder.name: folder for folder in map(Path, methods.trained_models())}:
        if outcome and outcome["model"] and outcome["job"] != state.recall(_SEEN, None):
            state.remember(_SEEN, outcome["job"])
            state.remember(_SHOWN, outcome["model"])
        _show_model(folders)
    _show_deleted()


def _show_no_gain(name: str) -> None:
    st.info(
        escape(
            f"{name} was not saved: after training, it scored just as its start does on the held-out documents. Label "
            "more documents, or let the encoder learn too (in Settings). To learn from a few corrected documents, "
            "press “Use my corrections” on the Extract page."
        ),
        icon=":material/info:",
    )
    _show_notices_of(None)
    st.button("Dismiss", key="train.dismiss", on_click=session.workspace().values.remove, args=(OUTCOME,))


def _show_model(folders: dict[str, Path]) -> None:
    names = {id: methods.label(str(folder)) for id, folder in folders.items()}
    st.subheader("Your models", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        id = field(
            st.selectbox,
            "Model",
            names,
            format_func=names.__getitem__,
            label_visibility="collapsed",
            key=_SHOWN,
            default=next(iter(names)),
            url="model",
        )
        folder = folders[id]
        _offer_changes(folder, names[id])
        if st.button("Use it on the Extract page"):
            current.set_method(str(folder))
            st.switch_page(script_of("Extract"))
    with st.container(gap="xsmall"):
        if state.not_found("model") and not st.session_state.get(_JUST_DELETED):
            show_warning("The model that this address names is not here any more, so another is shown.")
        _show_notices_of(id)
    with showing_errors(stop=False):
        if report := TrainingReport.load(folder):
            _show_report(report, names[id])
    st.caption("It is in the method list of every page. On the command line, put your files in place of `demo`:")
    show_command(["kpe", "extract", "demo", "--limit", "1", "--method", str(folder)])


def _show_notices_of(model: str | None) -> None:
    show_notices(Notice(**notice) for notice in session.workspace().values.get(notices_key(model), []))


def _offer_changes(folder: Path, name: str) -> None:
    renaming = st.popover("Rename", icon=":material/edit:", key=f"train.rename.{folder.name}.{name}")
    with renaming, st.form(f"train.form.{folder.name}.{name}", border=False, width=280), showing_errors(stop=False):
        new_name = st.text_input("New name", name)
        if st.form_submit_button("Rename it"):
            own_models.rename(folder, new_name)
            st.rerun()
    busy = any(job.active and json.dumps(str(folder)) in json.dumps(job.arguments) for job in own_jobs())
    menu = partial(st.popover, disabled=busy, help="A job is using this model." if busy else None)
    deleting = menu("Delete", icon=":material/delete:", key=f"train.delete.{folder.name}")
    with deleting, st.container(width=280), showing_errors(stop=False):
        st.markdown(
            escape(
                f"This deletes {name} and its training report. Your documents, corrections and results stay, but a "
                f"result of this model needs it to run again. You can undo this for {own_models.DAYS_KEPT} days."
            )
        )
        if st.button("Delete this model"):
            own_models.delete(folder)
            st.session_state[_JUST_DELETED] = True
            st.rerun()


def _show_deleted() -> None:
    if not (deleted := own_models.deleted_models()):
        return
    with st.expander(f"Deleted models ({len(deleted)})", expanded=st.session_state.get(_JUST_DELETED, False)):
        st.caption(f"Each is removed for good {own_models.DAYS_KEPT} days after it was deleted.")
        for folder, entry in deleted.items():
            with st.container(horizontal=True, vertical_alignment="center"), showing_errors(stop=False):
                st.markdown(escape(entry.name), width="content")
                if st.button("Undo", icon=":material/undo:", key=f"train.restore.{folder.name}"):
                    own_models.restore(folder)
                    state.remember(_SHOWN, folder.name)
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
