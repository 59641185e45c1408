"""Why a layer scores as it does."""

import plotly.graph_objects as go
import streamlit as st

from kpe_core.plotting.sweep import by_layer_figure, outliers_figure
from kpe_core.probing.controls import READING_ORDER
from kpe_core.probing.report import SweepReport, label
from kpe_core.probing.scorers import ALWAYS, JOINTGL
from kpe_core.ui.widgets import chart

_TERMS = dict(zip(ALWAYS, ("whole score", "global relevance", "local salience"), strict=True))


def show_why(report: SweepReport, measure: str) -> None:
    """Four charts by layer, under the report's transform."""
    diagnostics, view = report.run.diagnostics, report.run.header.transforms.index(report.transform)
    left, right = st.columns(2, gap="large")
    with left:
        _panel(
            "Outlier dimensions",
            "The size of the three largest dimensions over the corpus's words. A few large ones swamp the dot products "
            "from which local salience is made.",
            outliers_figure(diagnostics.dimensions[view], diagnostics.sizes[view], diagnostics.typical[view]),
        )
    with right:
        _panel(
            "Anisotropy",
            "The mean cosine between two candidate words of the corpus. At 0 they point in all directions, and at 1 "
            "all the same way.",
            by_layer_figure({"mean cosine": diagnostics.anisotropy[view]}, "Cosine", range=[-0.05, 1]),
        )
    left, right = st.columns(2, gap="large")
    with left:
        tracking = {_TERMS[term]: diagnostics.tracking[view, :, index] for index, term in enumerate(ALWAYS)}
        _panel(
            "Tracking phrase length",
            "The correlation of each of JointGL's terms with the number of words, averaged over documents. A phrase is "
            "the maximum of its words, so a longer one has a larger vector.",
            by_layer_figure(tracking, "Pearson's r", range=[-1, 1]),
        )
    with right:
        layers = report.run.last + 1
        alone = {_TERMS[term]: report.values(measure, term).mean(axis=0)[:layers] for term in ALWAYS}
        alone["position"] = report.values(measure, JOINTGL)[:, [report.names.index(READING_ORDER)] * layers].mean(
            axis=0
        )
        _panel(
            "Each term alone",
            "JointGL is the product of three terms; here each ranks the phrases by itself. Position alone is "
            "document order, at any layer.",
            by_layer_figure(alone, f"{label(measure)} (%)"),
        )


def _panel(title: str, meaning: str, figure: go.Figure) -> None:
    st.subheader(title, anchor=False)
    st.caption(meaning)
    chart(figure, key=f"sweep.why.{title}", file_name=title.lower().replace(" ", "-"))
