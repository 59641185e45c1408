"""Points fitted so that each is nearer to those that it links to than to others, in the ball or in flat space.

The loss of ``link_loss.py`` is lowered by Riemannian Adam without momentum (Bécigneul and Ganea 2019), while its
temperature falls. Every few steps, the points are offered the jumps of ``link_jumps.py``.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse

from kpe_core.arrays import Floats, Indices
from kpe_core.geometry import ball
from kpe_core.geometry.link_jumps import Jumps
from kpe_core.geometry.link_loss import TINY, Links, loss_gradient, room_of
from kpe_core.progress import Progress, silent

_BURN_IN = 0.1  # The share of the steps over which the learning rate rises from 0.
_COOLING = 0.3  # The last temperature, as a share of the first.
_MEMORY = 0.99
_JUMPS_FROM, _JUMPS_UNTIL = 0.15, 0.9  # Shares of the steps.
_STEPS_A_JUMP = 5
_STEPS_A_REPORT = 20
_ROWS_AT_ONCE = 500


@dataclass(frozen=True, kw_only=True)
class FitSettings:
    """`rate` is the longest step, as a distance. No point of the ball goes farther than `reach` from its origin."""

    curvature: float
    rate: float
    temperature: float
    steps: int = 500
    reach: float = 12.0


def fit_links(
    start: Floats, links: Sequence[Links], settings: FitSettings, seed: int = 0, progress: Progress = silent
) -> Floats:
    """The fitted points, [n, d], from tangent vectors at the origin. The same arguments give the same points.

    All `links` have the same sources, and points jump along the first, if those lead to other points.
    """
    c, random = settings.curvature, np.random.default_rng(seed)
    points = ball.expmap0(torch.from_numpy(start.copy()), c=c).numpy()
    largest_norm = math.tanh(math.sqrt(c) * settings.reach / 2) / math.sqrt(c) if c else math.inf
    variance = np.zeros((len(points), 1))
    for step in range(1, settings.steps + 1):
        done = step / settings.steps
        temperature = settings.temperature * _COOLING**done
        if links[0].first_target and step % _STEPS_A_JUMP == 0 and _JUMPS_FROM < done < _JUMPS_UNTIL:
            jumps = Jumps(c, temperature, random)
            jumps.move_sources(points, links)
            jumps.move_targets(points, links[0])
        unit_length = room_of(points, c)[:, None] / 2  # In coordinates, at each point.
        gradient = np.zeros_like(points)
        for each in links:
            sample = each.sample_of_targets(each.negatives, random)
            gradient += unit_length * loss_gradient(points, each, sample, c=c, temperature=temperature)
        variance = _MEMORY * variance + (1 - _MEMORY) * (gradient**2).sum(axis=1, keepdims=True)
        rate = settings.rate * min(done / _BURN_IN, (1 - done) / (1 - _BURN_IN))
        move = -rate * gradient / np.sqrt(variance / (1 - _MEMORY**step) + TINY)
        points = ball.expmap(torch.from_numpy(points), torch.from_numpy(unit_length * move), c=c).numpy()
        points *= np.minimum(1, largest_norm / np.linalg.norm(points, axis=1, keepdims=True).clip(TINY))
        if step % _STEPS_A_REPORT == 0:
            progress(step, settings.steps, "Fitting the ball" if c else "Fitting flat space")
    return points


def mean_average_precision(sources: Floats, targets: Floats, linked: sparse.csr_array, *, c: float) -> float:
    """From 0 to 1. For each link, the share of linked targets among those that are no farther from its source.

    That is averaged over a source's links, and then over the sources that have any.
    """
    precisions = []
    for first in range(0, len(sources), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        distances = ball.pairwise_distances(torch.from_numpy(sources[rows]), torch.from_numpy(targets), c=c).numpy()
        for row, is_linked in zip(distances, linked[rows].toarray() > 0, strict=True):
            if is_linked.any():
                no_farther: Indices = row <= row[is_linked, None]
                precisions.append((no_farther[:, is_linked].sum(axis=1) / no_farther.sum(axis=1)).mean())
    return float(np.mean(precisions))
