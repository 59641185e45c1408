"""The charts of the Benchmarks page."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from kpe_core.evaluation.error_analysis import LABEL_OUTCOMES
from kpe_core.output.tables import Table
from kpe_core.plotting.paper_tables import PaperTable
from kpe_core.plotting.style import BLUE, GREEN, GREY, ORANGE, PALETTE, SKY, colour, escape_label, styled, translucent

_LABEL_SPAN = (0.17, 0.055)  # About what a label covers, as a share of the plot's width and height.


def _bars(estimates: Sequence[Sequence[float]], line: str) -> dict[str, Any]:
    """Error bars from (mean, low, high)."""
    above, below = [high - mean for mean, _, high in estimates], [mean - low for mean, low, _ in estimates]
    return {"array": above, "arrayminus": below, "color": translucent(line, 0.4), "thickness": 1.5, "width": 0}


def quality_against_speed(points: Mapping[str, tuple[float, Sequence[float]]], k: int, time_label: str) -> go.Figure:
    """Each method's seconds a document against its F1@k, given as (mean, low, high)."""
    times = np.array([max(1000 * seconds, 0.1) for seconds, _ in points.values()])
    estimates = [estimate for _, estimate in points.values()]
    names = list(map(escape_label, points))
    x, y = np.log10(times), np.array([estimate[0] for estimate in estimates])
    x_range = [x.min() - 0.3, x.max() + 0.7]
    y_range = [max(0, min(low for _, low, _ in estimates) - 2), max(high for *_, high in estimates) + 2]
    trace = go.Scatter(
        x=times,
        y=y,
        text=names,
        mode="markers",
        marker={"size": 11, "color": BLUE},
        error_y=_bars(estimates, BLUE),
        hovertemplate="%{text}<br>F1 %{y:.1f}, %{x:,.0f} ms<extra></extra>",
    )
    figure = go.Figure(trace)
    heights = _label_heights(x / np.ptp(x_range), y / np.ptp(y_range)) * np.ptp(y_range)
    for name, across, up, height in zip(names, x, y, heights, strict=True):
        figure.add_annotation(
            text=name, x=across, y=up, ax=26, ay=height, ayref="y", xanchor="left", arrowhead=0, arrowwidth=1,
            arrowcolor=GREY, standoff=7,
        )  # fmt: skip
    ticks = [step * 10**power for power in range(-1, 7) for step in (1, 3)]
    xaxis = {"type": "log", "title": time_label, "range": x_range, "tickvals": ticks, "tickformat": ",~r"}
    y_range[0] = min(y_range[0], heights.min() - 1)
    return styled(figure, height=430, xaxis=xaxis, yaxis={"title": f"F1@{k}, with its 95% interval", "range": y_range})


def _label_heights(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """From the top down, move each label below those that it would cover."""
    heights = y.astype(float)
    order = np.argsort(-y)
    for place, index in enumerate(order):
        near = [heights[other] for other in order[:place] if abs(x[other] - x[index]) < _LABEL_SPAN[0]]
        heights[index] = min([y[index], *(height - _LABEL_SPAN[1] for height in near)])
    return heights


def published_and_measured(paper: PaperTable, k: int) -> go.Figure:
    """A line a method, with its published F1@k and ours."""
    printed = {row.name: row.published[paper.cutoffs.index(k)] for row in paper.rows if row.published}
    here = {row.name: row.measured.f1[str(k)] for row in paper.rows if row.measured}
    hover = "%{y}: %{x:.2f}"
    traces = [
        go.Scatter(
            name="Published",
            x=list(printed.values()),
            y=list(printed),
            mode="markers",
            marker={"symbol": "diamond-open", "size": 11, "color": ORANGE, "line_width": 2},
            hovertemplate=hover,
        ),
        go.Scatter(
            name="Measured here, with its 95% interval",
            x=[estimate[0] for estimate in here.values()],
            y=list(here),
            mode="markers",
            marker={"size": 9, "color": BLUE},
            error_x=_bars(list(here.values()), BLUE),
            hovertemplate=hover,
        ),
    ]
    names = [row.name for row in reversed(paper.rows)]
    return styled(
        go.Figure(traces),
        height=110 + 23 * len(names),
        xaxis={"title": f"F1@{k}", "rangemode": "tozero"},
        yaxis={"categoryorder": "array", "categoryarray": names, "range": [-0.7, len(names) - 0.3], "dtick": 1},
    )


def margins(rows: Sequence[Mapping[str, Any]]) -> go.Figure:
    """The paper's Figure 3: F1@5 against the triplet loss's margin."""
    ordered = sorted(rows, key=lambda row: row["margin"])
    estimates = [[row["f1"]["5"][part] for part in ("mean", "low", "high")] for row in ordered]
    trace = go.Scatter(
        x=[f"{row['margin']:g}" for row in ordered],
        y=[estimate[0] for estimate in estimates],
        mode="lines+markers",
        error_y=_bars(estimates, BLUE),
        hovertemplate="δ = %{x}: %{y:.2f}<extra></extra>",
    )
    xaxis = {"title": "Margin δ", "type": "category"}
    return styled(go.Figure(trace), height=300, xaxis=xaxis, yaxis_title="F1@5, measured here")


def by_group(table: Table, axis: str, k: int) -> go.Figure:
    """Bars from a table whose rows are a group, its size, and each method's F1."""
    groups = [f"{row[0]}<br>n = {row[1]:,}" for row in table.rows]
    bars = [
        go.Bar(
            name=escape_label(name),
            x=groups,
            y=[row[2 + index] for row in table.rows],
            marker={"color": colour(index), "pattern_shape": "/" if index >= len(PALETTE) else ""},
            hovertemplate="%{y:.1f}",
        )
        for index, name in enumerate(table.header[2:])
    ]
    return styled(go.Figure(bars), height=360, showlegend=True, xaxis_title=axis, yaxis_title=f"F1@{k}")


def label_outcomes(table: Table) -> go.Figure:
    """What becomes of the gold, from the table of ceilings."""
    names = [escape_label(str(row[0])) for row in table.rows]
    bars = [
        go.Bar(
            name=outcome,
            y=names,
            x=[row[1 + index] for row in table.rows],
            orientation="h",
            marker_color=shade,
            texttemplate="%{x:.0f}",
            textangle=0,
            hovertemplate="%{x:.1f}%",
        )
        for index, (outcome, shade) in enumerate(zip(LABEL_OUTCOMES, (GREEN, SKY, ORANGE, GREY), strict=True))
    ]
    return styled(
        go.Figure(bars),
        barmode="stack",
        height=120 + 34 * len(names),
        legend_traceorder="normal",
        xaxis={"title": "Percent of the gold", "range": [0, 100]},
        yaxis={"autorange": "reversed", "type": "category"},
    )
