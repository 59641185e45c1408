"""Points fitted so that each is nearer to those that it links to than to others, in the ball or in flat space.

As in Nickel and Kiela (2017), a link from x to y competes with a sample N of points that x has no link to:

    p = exp(-d(x, y) / T) / (exp(-d(x, y) / T) + Σ_N exp(-d(x, n) / T)).

Its loss is not -log p but (1 - p^q) / q (Zhang and Sabuncu 2018), which gives up on a link that cannot be kept: in two
dimensions many cannot. The loss is averaged over each source's links, and summed over the sources.
It is lowered by Riemannian Adam (Bécigneul and Ganea 2019). Flat space runs the same code with c = 0.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse

from kpe_core.arrays import Floats, Indices
from kpe_core.geometry import ball

ROBUSTNESS = 0.5  # q
_NEGATIVES = 64
_BURN_IN = 0.1  # The share of the steps over which the learning rate rises from 0.
_MOMENTUM, _MEMORY = 0.9, 0.99
_TINY = 1e-12
_ROWS_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class Links:
    """`matrix` is [sources, targets]. The sources are the first points, and the targets start at `first_target`."""

    matrix: sparse.csr_array
    first_target: int
    weight: float = 1.0


@dataclass(frozen=True, kw_only=True)
class FitSettings:
    """`rate` is the longest step, as a distance. No point of the ball goes farther than `reach` from its origin."""

    curvature: float
    rate: float
    temperature: float
    steps: int = 500
    reach: float = 12.0


def fit_links(start: Floats, links: Sequence[Links], settings: FitSettings, seed: int = 0) -> Floats:
    """The fitted points, [n, d], from tangent vectors at the origin. The same arguments give the same points."""
    c, random = settings.curvature, np.random.default_rng(seed)
    points = ball.expmap0(torch.from_numpy(start), c=c).numpy()
    largest_norm = math.tanh(math.sqrt(c) * settings.reach / 2) / math.sqrt(c) if c else math.inf
    momentum, variance = np.zeros_like(points), np.zeros((len(points), 1))
    for step in range(1, settings.steps + 1):
        unit_length = _room(points, c)[:, None] / 2  # In coordinates, at each point.
        gradient = unit_length * sum(loss_gradient(points, each, settings, random) for each in links)
        momentum = _MOMENTUM * momentum + (1 - _MOMENTUM) * gradient
        variance = _MEMORY * variance + (1 - _MEMORY) * (gradient**2).sum(axis=1, keepdims=True)
        done = step / settings.steps
        rate = settings.rate * min(done / _BURN_IN, (1 - done) / (1 - _BURN_IN))
        move = -rate * momentum / np.sqrt(variance / (1 - _MEMORY**step) + _TINY)
        points = ball.expmap(torch.from_numpy(points), torch.from_numpy(unit_length * move), c=c).numpy()
        points *= np.minimum(1, largest_norm / np.linalg.norm(points, axis=1, keepdims=True).clip(_TINY))
    return points


def loss_gradient(points: Floats, links: Links, settings: FitSettings, random: np.random.Generator) -> Floats:
    """[n, d]: the gradient of the links' loss by the coordinates. All sources share one sample of negatives."""
    c, temperature = settings.curvature, settings.temperature
    source_count, target_count = links.matrix.shape
    link_counts = np.diff(links.matrix.indptr)
    sources = np.repeat(np.arange(source_count), link_counts)
    targets = links.matrix.indices + links.first_target
    sample = random.choice(target_count, min(_NEGATIVES, target_count), replace=False)
    negatives = sample + links.first_target
    room, squares = _room(points, c), (points**2).sum(axis=1)

    gaps = squares[:source_count, None] + squares[negatives] - 2 * points[:source_count] @ points[negatives].T
    distances, slopes = _distances(gaps, room[:source_count, None] * room[negatives], c)
    nearness = np.exp(-distances / temperature) * (links.matrix[:, sample].toarray() == 0)
    if links.first_target == 0:
        nearness[sample, np.arange(len(sample))] = 0  # A point is no rival of its own links.
    rivals = nearness.sum(axis=1) + 1e-300

    between = points[sources] - points[targets]
    link_gaps = (between**2).sum(axis=1)
    link_distances, link_slopes = _distances(link_gaps, room[sources] * room[targets], c)
    link_nearness = np.exp(-link_distances / temperature)
    shares = link_nearness / (link_nearness + rivals[sources])
    losing = shares**ROBUSTNESS * (1 - shares) / link_counts[sources]

    # The loss's slope by each pair's squared gap, which then acts on both of its ends.
    pulls = losing * link_slopes
    pushes = -np.bincount(sources, losing, source_count)[:, None] * (nearness / rivals[:, None]) * slopes
    gradient = np.zeros_like(points)
    for ends, sign in ((sources, 1), (targets, -1)):
        terms = pulls[:, None] * (sign * between + c * points[ends] * (link_gaps / room[ends])[:, None])
        ends_at = sparse.csc_array((np.ones(len(ends)), ends, np.arange(len(ends) + 1)), (len(points), len(ends)))
        gradient += ends_at @ terms
    for ends, others, weights, spans in (
        (np.arange(source_count), negatives, pushes, gaps),
        (negatives, np.arange(source_count), pushes.T, gaps.T),
    ):
        outward = weights.sum(axis=1) + c * (weights * spans).sum(axis=1) / room[ends]
        gradient[ends] += outward[:, None] * points[ends] - weights @ points[others]
    return 2 * links.weight / temperature * gradient


def _room(points: Floats, c: float) -> Floats:
    return np.asarray(1 - c * (points**2).sum(axis=1))


def _distances(gaps: Floats, rooms: Floats, c: float) -> tuple[Floats, Floats]:
    """Eq. 3 from ‖x - y‖² and (1 - c‖x‖²)(1 - c‖y‖²), and its slope by the first of these."""
    chords = np.sqrt(gaps.clip(_TINY) / rooms)
    cosh = np.sqrt(1 + c * chords**2)
    distances = 2 * np.log(math.sqrt(c) * chords + cosh) / math.sqrt(c) if c else 2 * chords
    return distances, 1 / (chords * cosh * rooms)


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
