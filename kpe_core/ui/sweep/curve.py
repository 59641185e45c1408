"""The chart by layer, and what it says of a collapse."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from kpe_core.plotting.sweep import curves_figure
from kpe_core.probing.curves import Curves, collapse, curves
from kpe_core.probing.report import SweepReport, label
from kpe_core.probing.scorers import JOINTGL
from kpe_core.probing.settings import OUTLIERS
from kpe_core.probing.uncertainty import TOO_FEW
from kpe_core.ui.messages import escape
from kpe_core.ui.state import remember
from kpe_core.ui.sweep.runs import key_in_run, set_transform, show_settings
from kpe_core.ui.widgets import chart

TAB = "sweep.tab"
TABS = ("Why", "Table", "Heads", "Documents", "Your document", "Export")
_CHART = "sweep.curve"
_CLICKS = "sweep.clicks"


def show_curve(report: SweepReport, others: Sequence[SweepReport], measure: str) -> Curves:
    """Draw `measure` by layer. A click on a point opens that layer's or mix's documents."""
    drawn = curves([report, *others], measure)
    key = fresh_key(_CHART)
    opening = partial(_open_row, key, report)
    chart(
        curves_figure(drawn), key=key, file_name="layer-sweep", dense=True, on_select=opening, selection_mode="points"
    )
    notes = ["The band and bars are bootstrap 95% intervals." if report.has_intervals else TOO_FEW]
    notes.append("Click a point for the documents that gain or lose most.")
    if unlabelled := report.run.header.unlabelled:
        notes.append(f"Left out for having no labels: {unlabelled}.")
    st.caption(escape(f"{report.caption}. {' '.join(notes)}"))
    show_settings(report)
    _explain_collapse(report, measure)
    return drawn


def fresh_key(name: str) -> str:
    """A chart's key. A chart reports only a selection that has changed, so each click ends that chart's life."""
    return f"{name}.{st.session_state.get(_CLICKS, 0)}"


def clicked(key: str) -> list[Any]:
    """The custom data of the point that was clicked in the chart `key`; empty if it has none."""
    st.session_state[_CLICKS] = st.session_state.get(_CLICKS, 0) + 1
    data = next((point.get("customdata") for point in st.session_state[key]["selection"]["points"]), None) or []
    return list(data.values() if isinstance(data, Mapping) else data)


def _open_row(key: str, report: SweepReport) -> None:
    match clicked(key):
        case [row, 0]:  # A point of the first run.
            remember(key_in_run(report, "row"), report.names[row])
            remember(TAB, "Documents")


def _explain_collapse(report: SweepReport, measure: str) -> None:
    run = report.run
    plain = replace(report, transform="none")
    if report.scorer != JOINTGL or not run.header.transforms[1:] or not (collapsed := collapse(plain, measure)):
        return
    layer, loss = collapsed
    with st.container(border=True, gap="xsmall"):
        if report.transform == "none":
            largest, typical = run.diagnostics.sizes[0, :, 0], run.diagnostics.typical[0]
            st.markdown(
                f"**Layer {layer} collapses:** its {label(measure)} is {loss:.1f} below layer {run.last}'s. Its "
                f"dimension {run.diagnostics.dimensions[0, layer, 0]} is {largest[layer] / typical[layer]:.0f} times "
                f"the median size; the largest of layer {run.last} is {largest[-1] / typical[-1]:.0f} times."
            )
            with st.container(horizontal=True):
                st.button("Standardize each dimension", on_click=set_transform, args=("standardize",))
                st.button(f"Drop the {OUTLIERS} largest", on_click=set_transform, args=("drop-outliers",))
        else:
            before, after = plain.values(measure).mean(axis=0), report.values(measure).mean(axis=0)
            st.markdown(
                f"**Layer {layer} goes from {before[layer]:.2f} to {after[layer]:.2f}** in {label(measure)} under this "
                f"transform, and layer {run.last} from {before[run.last]:.2f} to {after[run.last]:.2f}."
            )
            st.button("Remove the transform", on_click=set_transform, args=("none",))
