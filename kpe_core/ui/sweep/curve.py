"""The chart by layer, and what it says of a collapse."""

from collections.abc import Sequence

import streamlit as st

from kpe_core.documents.corpora.named import NAMED_CORPORA
from kpe_core.figures.sweep import curves_figure
from kpe_core.probing.curves import Curves, collapse, curves
from kpe_core.probing.report import Report, label
from kpe_core.probing.settings import OUTLIERS
from kpe_core.runtime.errors import KpeError
from kpe_core.ui.messages import escape, show_warning
from kpe_core.ui.sweep.runs import Entry, set_transform
from kpe_core.ui.widgets import chart

TAB = "sweep.tab"
ROW = "sweep.row"
_CHART = "sweep.curve"


def show_curve(report: Report, overlaid: Sequence[Entry], measure: str) -> Curves:
    """Draw `measure` by layer. A click on a point opens that layer's documents."""
    reports = [report]
    for entry in overlaid:
        try:
            reports.append(entry.report(report.protocol, report.transform))
        except KpeError as error:
            show_warning(f"{entry.label} is not overlaid. {error}")
    drawn = curves(reports, measure)
    chart(curves_figure(drawn), key=_CHART, file_name="layer-sweep", on_select=_open_layer, selection_mode="points")
    notes = ["The band is a bootstrap 95% interval. Click a point for the documents that gain or lose most there."]
    if unlabelled := report.run.header.unlabelled:
        notes.append(f"Left out for having no labels: {unlabelled}.")
    if named := NAMED_CORPORA.get(report.run.header.settings.data):
        notes.append(f"{named.credit}.")
    st.caption(escape(f"{report.caption}. {' '.join(notes)}"))
    _explain_collapse(report, measure)
    return drawn


def _open_layer() -> None:
    for point in st.session_state[_CHART]["selection"]["points"]:
        if point.get("curve_number") == 1:  # The first run's line; its band is curve 0.
            st.session_state[ROW] = f"layer {point['x']}"
            st.session_state[TAB] = "Documents"


def _explain_collapse(report: Report, measure: str) -> None:
    run = report.run
    plain = Report(run, report.protocol, "none")
    if "standardize" not in run.header.transforms or not (found := collapse(plain, measure)):
        return
    layer, loss = found
    with st.container(border=True, horizontal=True, wrap=False, vertical_alignment="center"):
        if report.transform == "none":
            largest, typical = run.diagnostics.sizes[0, :, 0], run.diagnostics.typical[0]
            st.markdown(
                f"**Layer {layer} collapses:** its {label(measure)} is {loss:.1f} below layer {run.last}'s. Its "
                f"dimension {run.diagnostics.dimensions[0, layer, 0]} is {largest[layer] / typical[layer]:.0f} times "
                f"the median size; the largest of layer {run.last} is {largest[-1] / typical[-1]:.0f} times.",
                width="stretch",
            )
            st.button("Standardize each dimension", on_click=set_transform, args=("standardize",))
            st.button(f"Drop the {OUTLIERS} largest", on_click=set_transform, args=("drop-outliers",))
        else:
            before, after = plain.values(measure).mean(axis=0), report.values(measure).mean(axis=0)
            st.markdown(
                f"**Layer {layer} goes from {before[layer]:.2f} to {after[layer]:.2f}** in {label(measure)} under this "
                f"transform, and layer {run.last} from {before[run.last]:.2f} to {after[run.last]:.2f}.",
                width="stretch",
            )
            st.button("Remove the transform", on_click=set_transform, args=("none",))
