"""A training run's curves."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from kpe_core.plotting.style import BLUE, ORANGE, styled, translucent
from kpe_core.training.report import TrainingStep


def training_curves(history: Sequence[TrainingStep]) -> go.Figure:
    """The loss with its running mean, beside the validation F1@5."""
    losses = pd.Series({point.step: point.loss for point in history if point.loss is not None}, dtype=float)
    scores = {point.step: point.f1 for point in history if point.f1 is not None}
    figure = make_subplots(cols=2, subplot_titles=("Training loss", "Validation F1@5"), horizontal_spacing=0.08)
    figure.add_scatter(x=losses.index, y=losses, mode="lines", line_color=translucent(BLUE, 0.25), name="one step")
    figure.add_scatter(x=losses.index, y=losses.ewm(span=12).mean(), mode="lines", line_color=BLUE, name="running mean")
    figure.add_scatter(
        x=list(scores), y=list(scores.values()), mode="lines+markers", line_color=ORANGE, name="F1@5", row=1, col=2
    )
    steps = history[-1].steps
    figure.update_xaxes(title="Step", range=[-0.03 * steps, 1.03 * steps])
    figure.update_yaxes(rangemode="nonnegative")
    return styled(figure, showlegend=False, height=300)
