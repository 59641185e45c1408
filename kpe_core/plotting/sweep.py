"""The layer sweep's charts."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from kpe_core.arrays import Floats
from kpe_core.evaluation.protocols import CUTOFFS, MEASURES
from kpe_core.plotting.style import BLUE, GREEN, GREY, VERMILION, colour, escape_label, styled, translucent
from kpe_core.probing.curves import Curves
from kpe_core.probing.mixes import short_name
from kpe_core.probing.ranks import Ranks
from kpe_core.probing.report import COLUMNS, SweepReport, label

_DASHES = ("dot", "dash", "dashdot")
_BELOW = {"orientation": "h", "yref": "container", "yanchor": "bottom", "y": 0, "x": 0}


def curves_figure(curves: Curves) -> go.Figure:
    """A measure by layer. A click on a point of the first run can read its row of the report from its custom data."""
    figure = go.Figure()
    last = max(curves.ticks)
    for index, curve in enumerate(curves.runs):
        layers = list(range(len(curve.mean)))
        figure.add_scatter(
            x=layers + layers[::-1],
            y=[*curve.high, *curve.low[::-1]],
            mode="lines",
            fill="toself",
            fillcolor=translucent(colour(index), 0.14),
            line_width=0,
            hoverinfo="skip",
            showlegend=False,
            legendgroup=str(index),
        )
        figure.add_scatter(
            x=layers,
            y=curve.mean.tolist(),
            name=escape_label(curve.name),
            mode="lines+markers",
            line={"color": colour(index), "width": 2.5},
            marker_size=9,
            unselected_marker_opacity=1,
            selected_marker_size=14,
            customdata=[[layer, index] for layer in layers],
            text=[_interval(low, high) for low, high in zip(curve.low, curve.high, strict=True)],
            hovertemplate="layer %{x}: %{y:.2f} %{text}",
            legendgroup=str(index),
        )
    if curves.untransformed is not None:
        line = {"color": translucent(BLUE, 0.5), "width": 1.5}
        figure.add_scatter(y=curves.untransformed.tolist(), name="before the transform", mode="lines", line=line)
    for dash, (name, value) in zip(_DASHES, curves.baselines.items(), strict=False):
        figure.add_scatter(
            x=[-0.3, last + 0.3],
            y=[value, value],
            name=f"{name} ({value:.2f})",
            mode="lines",
            line={"color": GREY, "dash": dash, "width": 1.5},
            hoverinfo="skip",
        )
    if curves.published:
        figure.add_scatter(
            x=list(curves.published),
            y=list(curves.published.values()),
            name="published",
            mode="markers",
            marker={"symbol": "diamond-open", "size": 13, "color": VERMILION, "line_width": 2},
        )
    if curves.mixes:
        figure.add_trace(_mixes(curves))
    places, span = curves.mix_places, [-0.3, last + 0.3]
    names = [escape_label(curves.ticks[place]) for place in places]
    mixes = {"tickvals": places, "ticktext": names, "tickangle": -35, "ticklabeloverflow": "allow", "tickfont_size": 12}
    return styled(
        figure,
        height=520,
        xaxis={
            "range": span,
            "tickvals": [place for place in curves.ticks if place not in places],
        },
        xaxis2={"overlaying": "x", "matches": "x", "automargin": True, "showgrid": False, "zeroline": False, **mixes},
        # The title goes with the axis whose labels reach lowest, which keeps it clear of them.
        **{"xaxis2_title" if curves.mixes else "xaxis_title": curves.axis},
        yaxis={"title": f"{curves.measure} (%)", "hoverformat": ".2f"},
        legend=_BELOW,
    )


def _interval(low: float, high: float) -> str:
    return "" if np.isnan(low) else f"({low:.2f} to {high:.2f})"


def _mixes(curves: Curves) -> go.Scatter:
    mean, low, high = np.array(list(curves.mixes.values())).T
    return go.Scatter(
        x=curves.mix_places,
        xaxis="x2",
        y=mean.tolist(),
        error_y={"array": (high - mean).tolist(), "arrayminus": (mean - low).tolist(), "thickness": 1.2, "width": 3},
        name="mixes of layers",
        mode="markers",
        marker={"symbol": "square", "size": 9, "color": colour(0)},
        unselected_marker_opacity=1,
        selected_marker_size=14,
        customdata=[[len(curves.runs[0].mean) + place, 0] for place in range(len(mean))],
        text=list(map(escape_label, curves.mixes)),
        hovertemplate="%{text}: %{y:.2f}<extra></extra>",
    )


def measures_figure(report: SweepReport) -> go.Figure:
    """The paper's Figure 1: precision, recall and F1 at every cutoff, by layer."""
    means = report.means[: report.run.last + 1].reshape(-1, len(MEASURES), len(CUTOFFS))
    figure = make_subplots(1, len(MEASURES), subplot_titles=["Precision (%)", "Recall (%)", "F1 (%)"])
    for column in range(len(MEASURES)):
        for index, k in enumerate(CUTOFFS):
            options = {"legendgroup": str(k), "showlegend": not column, "row": 1, "col": column + 1}
            figure.add_scatter(y=means[:, column, index].tolist(), name=f"at {k}", line_color=colour(index), **options)
    figure.update_traces(mode="lines+markers").update_xaxes(title="Layer", dtick=2).update_yaxes(hoverformat=".2f")
    return styled(figure, height=330, legend=_BELOW)


def by_layer_figure(series: Mapping[str, Floats], title: str, **y_axis: Any) -> go.Figure:
    """A small chart of some quantities by layer."""
    figure = go.Figure(
        [go.Scatter(y=values.tolist(), name=name, mode="lines+markers") for name, values in series.items()]
    )
    y_axis |= {"title": title, "hoverformat": ".2f"}
    return styled(figure, height=290, xaxis={"title": "Layer", "dtick": 1}, yaxis=y_axis, showlegend=True)


def outliers_figure(dimensions: Any, sizes: Floats, typical: Floats) -> go.Figure:
    """Each layer's largest dimension, named, and the next two, against the median. Arrays are [layers, ...]."""
    series = {name: sizes[:, place] for place, name in enumerate(("largest", "second", "third"))}
    figure = by_layer_figure(series | {"median": typical}, "Root mean square", rangemode="tozero")
    for place, trace in enumerate(figure.data[: len(series)]):
        trace.update(text=list(map(str, dimensions[:, place])), hovertemplate="dimension %{text}: %{y:.2f}")
    figure.data[0].update(mode="lines+markers+text", textposition="top center", textfont_size=11, cliponaxis=False)
    figure.data[-1].update(line_color=GREY)
    return figure


def _shortened(phrase: str) -> str:
    """The end stays, since it says whether the entry is a repeat."""
    return phrase if len(phrase) <= 60 else f"{phrase[:45]}…{phrase[-14:]}"


def ranks_figure(ranks: Ranks, measure: str) -> go.Figure:
    """A row a phrase and a column a layer or mix, darker for a better rank within the cutoff. A star marks gold.

    Below the phrases of a labelled document stand each column's hits, and the score that follows from them.
    """
    top = int(measure.partition("@")[2])
    shown = ranks.notable(top)
    shades = np.where(ranks.in_top(top), top + 1 - ranks.ranks, 0)[shown].tolist()
    cells = [[str(rank or "") for rank in row] for row in ranks.ranks[shown].tolist()]
    names = [escape_label(_shortened(ranks.phrases[phrase])) for phrase in shown]
    names = [
        f'<span style="color:{GREEN}"><b>★ {name}</b></span>' if ranks.gold[phrase] else name
        for phrase, name in zip(shown, names, strict=True)
    ]
    if ranks.gold_count:
        names += [f"<b>Hits in the top {top}, of {ranks.gold_count} gold</b>", f"<b>{label(measure)}</b>"]
        cells.append([str(hits) for hits in ranks.hits(top)])
        cells.append([f"{score:.1f}" for score in ranks.scores[:, COLUMNS.index(measure)]])
        shades += [[0] * len(ranks.columns)] * 2
    labels = [escape_label(short_name(name).removeprefix("layer ")) for name in ranks.columns]
    columns = {"tickvals": list(range(len(labels))), "ticktext": labels}
    heat = go.Heatmap(
        z=shades,
        text=cells,
        texttemplate="%{text}",
        textfont_size=11,
        hovertemplate="%{x}: %{text}<extra></extra>",
        colorscale=[[0, "#F1F3F6"], [0.5 / top, "#F1F3F6"], [0.5 / top, "#CFE5F4"], [1, BLUE]],
        zmin=0,
        zmax=top,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    return styled(
        go.Figure(heat),
        height=170 + 24 * len(names),
        xaxis={"title": "Layer or mix", "side": "top", "showgrid": False, **columns},
        yaxis={"tickvals": list(range(len(names))), "ticktext": names, "autorange": "reversed", "showgrid": False},
    )
