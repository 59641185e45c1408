"""The look that all figures share. Its colours stay distinct for colour-blind viewers, on white and on black."""

import html
import threading
from typing import Any

import plotly.graph_objects as go

# Okabe and Ito's palette without its yellow and black, then a purple and an olive.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#8C6BB1", "#999933")
BLUE, ORANGE, GREEN, PINK, VERMILION, SKY, PURPLE, OLIVE = PALETTE
GREY = "#8A94A3"
SEQUENTIAL = "Viridis"
FONT = '"Source Sans", "Source Sans Pro", Helvetica, Arial, sans-serif'
DRAWING = threading.Lock()  # Matplotlib's fonts are shared by all figures.


def colour(index: int) -> str:
    """The colour of the `index`-th series."""
    return PALETTE[index % len(PALETTE)]


def translucent(hex_colour: str, opacity: float) -> str:
    """``#RRGGBB`` as ``rgba(...)``, for bands and fills."""
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def escape_label(text: str) -> str:
    """`text` as a Plotly label that shows it literally: no tag, no LaTeX and no ``%{...}`` template."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def styled(figure: go.Figure, **layout: Any) -> go.Figure:
    """`figure` with the shared layout, and then `layout`. The background is the page's, light or dark."""
    grid = translucent(GREY, 0.2)
    figure.update_layout(
        template="none",
        colorway=PALETTE,
        font={"family": FONT, "size": 14},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        margin={"l": 10, "r": 10, "t": 30, "b": 10},
        legend={"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0},
        hoverlabel={"namelength": -1},
        modebar={"bgcolor": "rgba(0,0,0,0)", "color": GREY, "activecolor": BLUE},
    )
    figure.update_xaxes(automargin=True, gridcolor=grid, zeroline=False)
    figure.update_yaxes(automargin=True, gridcolor=grid, zeroline=False)
    figure.update_layout(**layout)
    return figure
