"""The map of all heads, and one head's attention on a document."""

import numpy as np
import plotly.graph_objects as go

from kpe_core.plotting.style import BLUE, SEQUENTIAL, VERMILION, escape_label, styled
from kpe_core.probing.heads import Heads
from kpe_core.probing.ranks import HeadAttention
from kpe_core.probing.report import label

MOST_WORDS = 60


def heads_figure(heads: Heads, measure: str, shown: tuple[int, int]) -> go.Figure:
    """A cell a head. The chosen ones are outlined, and the `shown` (layer, head) is ringed.

    Unseen points over the cells carry (layer, head) for a click.
    """
    means = heads.means(measure)
    layers, numbers = (np.indices(means.shape).reshape(2, -1) + 1).tolist()
    cells = go.Heatmap(
        z=means.tolist(),
        x0=1,
        y0=1,
        texttemplate="%{z:.1f}",
        colorscale=SEQUENTIAL,
        colorbar={"title": label(measure), "thickness": 12},
        hoverinfo="skip",
        xgap=1,
        ygap=1,
    )
    targets = go.Scatter(
        x=numbers,
        y=layers,
        customdata=list(zip(layers, numbers, strict=True)),
        text=[f"{mean:.2f}" for mean in means.ravel()],
        hovertemplate="layer %{y}, head %{x}: %{text}<extra></extra>",
        mode="markers",
        marker={"symbol": "square", "size": 30, "opacity": 0},
    )
    figure = go.Figure([cells, targets])
    for layer, head in set(heads.chosen):
        edges = {"x0": head - 0.5, "x1": head + 0.5, "y0": layer - 0.5, "y1": layer + 0.5}
        figure.add_shape(type="rect", line={"color": VERMILION, "width": 3}, **edges)
    layer, head = shown
    ring = {"x0": head - 0.38, "x1": head + 0.38, "y0": layer - 0.42, "y1": layer + 0.42}
    for ink, width in (("white", 5), ("black", 2)):  # One of the two stands out on any cell.
        figure.add_shape(type="circle", name="shown", line={"color": ink, "width": width}, **ring)
    axes = {
        name: {"title": title, "dtick": 1, "range": [0.5, size + 0.5], "showgrid": False, "fixedrange": True}
        for name, title, size in zip(("yaxis", "xaxis"), ("Layer", "Head"), means.shape, strict=True)
    }
    return styled(figure, height=110 + 34 * len(means), showlegend=False, **axes)


def attention_figure(head: HeadAttention) -> go.Figure:
    """A row for each of the first words, darker where it attends more."""
    words = [escape_label(word[:24]) for word in head.words[:MOST_WORDS]]
    cells = go.Heatmap(
        z=head.attention[: len(words), : len(words)].round(4).tolist(),
        text=[[f"{one} → {other}" for other in words] for one in words],
        hovertemplate="%{text}: %{z:.3f}<extra></extra>",
        colorscale=[[0, "#F1F3F6"], [0.15, "#9CCBE8"], [1, BLUE]],
        zmin=0,
        showscale=False,
    )
    ticks = {"tickvals": list(range(len(words))), "ticktext": words, "tickfont_size": 10, "showgrid": False}
    return styled(
        go.Figure(cells),
        height=160 + 12 * len(words),
        xaxis={"title": "To", "side": "top", "tickangle": -90, **ticks},
        yaxis={"title": "From", "autorange": "reversed", **ticks},
    )
