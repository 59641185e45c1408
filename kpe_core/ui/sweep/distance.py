"""The scorer ``distance``: the ball against flat space, by layer and by dimension."""

import plotly.graph_objects as go
import streamlit as st

from kpe_core.output.tables import Table
from kpe_core.plotting.distance import distance_figure
from kpe_core.probing.distance_report import DistanceReport
from kpe_core.probing.run import Header
from kpe_core.ui.benchmarks.tables import show_table
from kpe_core.ui.messages import escape
from kpe_core.ui.sweep.runs import show_settings
from kpe_core.ui.widgets import chart


def show_distances(distances: DistanceReport, measure: str) -> None:
    """The charts, the table by dimension, and on request the tables by layer."""
    report = distances.report
    figure, (by_dimension, *by_layer) = _drawn(report.run.header, report.protocol, measure, distances)
    chart(figure, key="sweep.distances", file_name="distance", dense=True)
    st.caption(
        escape(
            f"{distances.caption}. On each frozen layer, a phrase and its document are projected into a small space, "
            "where the nearest phrases are the keyphrases. The control learns shuffled labels, and shows what chance "
            f"and memory alone achieve. {distances.intervals_note}"
        )
    )
    show_settings(report)
    show_table(by_dimension)
    with st.expander("Layer by layer"):
        for table in by_layer:
            show_table(table)
    st.caption(
        "This scorer has no view of single documents, because a run does not keep its projections. The per-document "
        "CSV has every document's scores. Transforms and overlays apply to the other scorers."
    )


@st.cache_resource(max_entries=16, show_spinner="Resampling documents and seeds", hash_funcs={Header: repr})
def _drawn(header: Header, protocol: str, measure: str, _distances: DistanceReport) -> tuple[go.Figure, list[Table]]:
    return distance_figure(_distances.panels(measure), measure), _distances.tables(measure)
