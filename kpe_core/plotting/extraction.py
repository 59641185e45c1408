"""The Extract page's figures."""

from collections.abc import Sequence

import plotly.graph_objects as go

from kpe_core.extraction.explanation import LayerMix
from kpe_core.plotting.style import BLUE, ORANGE, escape_label, styled


def layer_mix_figure(mix: LayerMix) -> go.Figure:
    """A phrase's layer weights as bars, against the whole document's."""
    layers = list(range(1, len(mix.phrase) + 1))
    hover = "layer %{x}: %{y:.1%}"
    bars = go.Bar(x=layers, y=mix.phrase, name="this phrase", marker_color=BLUE, hovertemplate=hover)
    line = go.Scatter(x=layers, y=mix.document, name="whole document", line_color=ORANGE, hovertemplate=hover)
    return styled(
        go.Figure([bars, line]),
        height=210,
        xaxis={"title": "Encoder layer", "dtick": 1, "fixedrange": True},
        yaxis={"title": "Layer weight", "tickformat": ".0%", "fixedrange": True},
    )


def commonest_figure(counts: Sequence[tuple[str, int]]) -> go.Figure:
    """Phrases by the number of documents that list them, commonest at the top."""
    rows = list(range(len(counts)))
    labels = [escape_label(phrase) for phrase, _ in counts]
    documents = [count for _, count in counts]
    bars = go.Bar(x=documents, y=rows, orientation="h", marker_color=BLUE, text=documents, hoverinfo="skip")
    bars.update(textangle=0, textposition="outside", cliponaxis=False)
    return styled(
        go.Figure([bars]),
        height=70 + 24 * len(counts),
        margin_t=0,
        xaxis={"title": "Documents that list it", "fixedrange": True, "showticklabels": False, "showgrid": False},
        yaxis={"tickvals": rows, "ticktext": labels, "autorange": "reversed", "fixedrange": True, "showgrid": False},
    )
