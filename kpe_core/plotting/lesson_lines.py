"""A lesson's chart of a few scores."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")
_DASHES = ("solid", "solid", "dash", "dot")


def lines_figure(steps: Sequence[int], scores: Mapping[str, Sequence[float]], across: str, up: str) -> go.Figure:
    """A line for each of `scores`, over evenly spaced `steps`. `across` and `up` name the axes."""
    figure = go.Figure()
    for (name, values), colour, dash in zip(scores.items(), _COLOURS, _DASHES, strict=False):
        figure.add_scatter(x=list(steps), y=list(values), name=name, line={"color": colour, "dash": dash})
    return figure.update_layout(
        xaxis={"title": across, "type": "category"},
        yaxis={"title": up},
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        margin={"t": 30, "b": 10, "l": 10, "r": 10},
        hovermode="x unified",
        height=380,
    )
