"""One document's disk as a Plotly figure, for notebooks."""

import os
from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.plotting.style import BLUE, GREY, SEQUENTIAL, escape_label, styled, translucent
from kpe_core.rankers.methods import DEFAULT, load_ranker
from kpe_core.text.words import words_of

if TYPE_CHECKING:
    from kpe_core.disk.picture import Picture

_LABEL_COLUMN = 1.08
_LABEL_SPACING = 0.17
_MOST_IN_A_COLUMN = 25
_RING_GAP = 0.035


def disk_figure(text: str, top: int = 15, *, title: str = "", method: str | os.PathLike[str] = DEFAULT) -> go.Figure:
    """The Poincaré disk of `text`: the document at the centre, and its phrases at their exact distance from it.

    The `top` keyphrases, at most 50, are labelled. `method` is a HyperMatch model's name or a checkpoint's folder.
    """
    from kpe_core.disk.one_document import POOL, document_picture, require_ball

    if not isinstance(text, str):
        raise KpeError(f"The text must be one str, not {type(text).__name__}. Call disk_figure once a document.")
    if not 1 <= top <= POOL:
        raise KpeError(f"Cannot label {top} phrases. Ask for 1 to {POOL}.")
    require_ball(os.fspath(method))
    ranking = load_ranker(os.fspath(method)).rank(words_of(Document(text=text, title=title)))
    picture = document_picture(ranking, title=title, all_views=False)
    if len(picture.marks) == 1:
        raise KpeError(picture.notices[0].message)
    return _figure(picture, top)


def _figure(picture: "Picture", top: int) -> go.Figure:
    marks = picture.marks[1:]
    named = [index for index, mark in enumerate(picture.marks) if mark.rank and mark.rank <= top]
    scores = [mark.score for mark in marks if mark.rank and mark.score is not None]
    phrases = go.Scatter(
        x=picture.layout.disk[1:, 0],
        y=picture.layout.disk[1:, 1],
        mode="markers",
        name="phrases",
        text=[escape_label(mark.text) for mark in marks],
        customdata=[[mark.distance, mark.score] for mark in marks],
        hovertemplate="%{text}<br>distance %{customdata[0]:.3f}, score %{customdata[1]:.3f}<extra></extra>",
        marker={
            "size": [13 if mark.rank and mark.rank <= top else 6 for mark in marks],
            "color": [mark.score for mark in marks],
            "cmin": min(scores),
            "cmax": max(scores),
            "colorscale": SEQUENTIAL,
            "reversescale": True,
            "colorbar": {"title": "score", "thickness": 10, "len": 0.5, "outlinewidth": 0},
        },
    )
    star = {"symbol": "star", "size": 16, "color": GREY}
    figure = go.Figure([phrases, go.Scatter(x=[0], y=[0], name="document", marker=star, hoverinfo="name")])
    _add_rings(figure, picture)
    _add_labels(figure, picture, named)
    caption = "Distances to the document (rings) are exact; angles come from meaning."
    if fidelity := picture.layout.fidelity:
        caption += f" Recall of {fidelity.neighbours} neighbours: {fidelity.recall:.0%}; chance: {fidelity.chance:.0%}."
    figure.add_annotation(text=caption, x=0.5, y=0, xref="paper", yref="paper", showarrow=False, font={"size": 12})
    return styled(
        figure,
        height=600,
        showlegend=False,
        xaxis={"visible": False, "range": [-2, 2]},
        yaxis={"visible": False, "range": [-1.18, 1.06], "scaleanchor": "x"},
    )


def _add_rings(figure: go.Figure, picture: "Picture") -> None:
    def circle(radius: float, **style: object) -> None:
        figure.add_shape(type="circle", x0=-radius, y0=-radius, x1=radius, y1=radius, layer="below", **style)

    circle(1, line={"color": GREY, "width": 1.5}, fillcolor=translucent(BLUE, 0.05))
    last, root = 0.0, np.sqrt(picture.curvature)
    for distance in np.arange(1, 10) * float(f"{1 / root:.1g}"):
        radius = np.tanh(root * distance / 2)
        if radius - last > _RING_GAP:
            circle(radius, line={"color": translucent(GREY, 0.45), "width": 1})
            figure.add_annotation(text=f"{distance:g}", x=0, y=-radius, showarrow=False, font={"size": 11})
        last = radius


def _add_labels(figure: go.Figure, picture: "Picture", named: list[int]) -> None:
    """In a column on each side of the disk, evenly spaced so that none can overlap."""
    from_left = sorted(named, key=lambda index: picture.layout.disk[index, 0])
    left = np.clip((picture.layout.disk[named, 0] < 0).sum(), len(named) - _MOST_IN_A_COLUMN, _MOST_IN_A_COLUMN)
    for side, column in ((-1, from_left[:left]), (1, from_left[left:])):
        spacing = min(_LABEL_SPACING, 2 / max(len(column), 1))
        for row, index in enumerate(sorted(column, key=lambda index: picture.layout.disk[index, 1])):
            x, y = picture.layout.disk[index]
            figure.add_annotation(
                text=escape_label(picture.marks[index].text),
                x=x,
                y=y,
                ax=side * _LABEL_COLUMN,
                ay=spacing * (row - (len(column) - 1) / 2),
                axref="x",
                ayref="y",
                xanchor="left" if side > 0 else "right",
                arrowhead=0,
                arrowwidth=0.7,
                arrowcolor=GREY,
                standoff=7,
                font={"size": 13},
            )
