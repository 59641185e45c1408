"""The charts of the scorer ``distance``: the ball against flat space, by layer and by dimension."""

import math
from collections.abc import Sequence

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from kpe_core.plotting.style import colour, styled, translucent
from kpe_core.probing.distance_report import DistancePanel
from kpe_core.probing.report import label
from kpe_core.probing.settings import GEOMETRIES


def colour_of(name: str) -> str:
    """A geometry has the same colour whether or not the other is drawn."""
    return colour(list(GEOMETRIES.values()).index(name))


def distance_figure(panels: Sequence[DistancePanel], measure: str) -> go.Figure:
    """The panels in rows of two, each geometry with its 95% band. Those by layer share their scale."""
    rows = math.ceil(len(panels) / 2)
    titles = [panel.title for panel in panels]
    figure = make_subplots(rows, 2, subplot_titles=titles, horizontal_spacing=0.09, vertical_spacing=0.36 / rows)
    for number, panel in enumerate(panels):
        cell = {"row": number // 2 + 1, "col": number % 2 + 1}
        places = list(range(len(panel.ticks)))
        for curve in panel.curves:
            ink = colour_of(curve.name)
            band = {"fill": "toself", "fillcolor": translucent(ink, 0.14), "line_width": 0, "hoverinfo": "skip"}
            outline = {"x": places + places[::-1], "y": [*curve.high, *curve.low[::-1]], "mode": "lines"}
            figure.add_scatter(showlegend=False, legendgroup=curve.name, **outline, **band, **cell)
            line = {"name": curve.name, "legendgroup": curve.name, "mode": "lines+markers", "line_color": ink}
            figure.add_scatter(x=places, y=curve.mean.tolist(), showlegend=not number, **line, **cell)
        for curve, control in zip(panel.curves, panel.controls, strict=False):
            dotted = {"mode": "lines+markers", "line": {"color": colour_of(curve.name), "dash": "dot"}}
            figure.add_scatter(x=places, y=control.tolist(), name=f"{curve.name}, control", **dotted, **cell)
        figure.update_xaxes(title=panel.axis, tickvals=places, ticktext=panel.ticks, **cell)
        shared = {"matches": "y"} if number and not panel.controls else {}
        figure.update_yaxes(title=f"{label(measure)} (%)", hoverformat=".2f", **shared, **cell)
    legend = {"orientation": "h", "yref": "container", "yanchor": "bottom", "y": 0, "x": 0}
    return styled(figure, height=60 + 330 * rows, legend=legend)
