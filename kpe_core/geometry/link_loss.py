"""The loss that asks each point to be nearer to those that it links to than to others, and its gradient.

As in Nickel and Kiela (2017), a link from x to y competes with a sample N of points that x has no link to:

    p = exp(-d(x, y) / T) / (exp(-d(x, y) / T) + Σ_N exp(-d(x, n) / T)).

Its loss is not -log p but (1 - p^q) / q (Zhang and Sabuncu 2018), which gives up on a link that cannot be kept: in two
dimensions many cannot. The loss is averaged over each source's links, and summed over the sources.
Flat space runs the same code with c = 0.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kpe_core.arrays import Floats, Indices

TINY = 1e-12
NO_RIVAL = 1e-300  # Keeps p defined for a source that has none.
_ALIKE = 0.25  # A cosine.


@dataclass(frozen=True, eq=False)
class Links:
    """`matrix` is [sources, targets]. The sources are the first points, and the targets start at `first_target`.

    `robustness` is q, and `negatives` the size of N. Links among the sources may come with their `meanings`, as unit
    vectors: two sources that are alike in those are then no rivals, even without a link.
    """

    matrix: sparse.csr_array
    first_target: int
    weight: float = 1.0
    robustness: float = 0.3
    negatives: int = 128
    meanings: Floats | None = None

    @cached_property
    def sources(self) -> Indices:
        """Each link's source."""
        return np.repeat(np.arange(self.matrix.shape[0]), np.diff(self.matrix.indptr))

    @cached_property
    def targets(self) -> Indices:
        """Each link's target, numbered among all the points."""
        return np.asarray(self.matrix.indices + self.first_target, dtype=np.int64)

    @cached_property
    def link_weights(self) -> Floats:
        """What each link counts for in the loss."""
        return np.asarray(self.weight / np.diff(self.matrix.indptr)[self.sources])

    def sample_of_targets(self, size: int, random: np.random.Generator) -> Indices:
        """Up to `size` distinct targets, numbered among the targets."""
        return random.choice(self.matrix.shape[1], min(size, self.matrix.shape[1]), replace=False)

    def rivals_among(self, sample: Indices) -> NDArray[np.bool_]:
        """[sources, sample]: whether a target competes with a source's links."""
        columns = np.full(self.matrix.shape[1], len(sample))  # Links to other targets go to a spare column.
        columns[sample] = np.arange(len(sample))
        is_rival = np.ones((self.matrix.shape[0], len(sample) + 1), dtype=bool)
        is_rival[self.sources, columns[self.matrix.indices]] = False
        if self.first_target == 0:
            is_rival[sample, np.arange(len(sample))] = False
        if self.meanings is not None:
            is_rival[:, :-1] &= self.meanings @ self.meanings[sample].T < _ALIKE
        return is_rival[:, :-1]


def loss_gradient(points: Floats, links: Links, sample: Indices, *, c: float, temperature: float) -> Floats:
    """[n, d]: the gradient of the links' loss by the coordinates. All sources share one `sample` of negatives."""
    source_count, sources, targets = links.matrix.shape[0], links.sources, links.targets
    negatives, room = sample + links.first_target, room_of(points, c)

    gaps = squared_gaps(points[:source_count], points[negatives])
    distances, slopes = _distances_and_slopes(gaps, room[:source_count, None] * room[negatives], c)
    nearness = np.exp(distances / -temperature) * links.rivals_among(sample)
    rivalry = nearness.sum(axis=1) + NO_RIVAL

    between = points[sources] - points[targets]
    link_gaps = np.einsum("ij,ij->i", between, between)
    link_distances, link_slopes = _distances_and_slopes(link_gaps, room[sources] * room[targets], c)
    link_nearness = np.exp(link_distances / -temperature)
    shares = link_nearness / (link_nearness + rivalry[sources])
    losing = shares**links.robustness * (1 - shares) * links.link_weights

    # The loss's slope by each pair's squared gap, which then acts on both of its ends.
    pulls = losing * link_slopes
    pushes = (-np.bincount(sources, losing, source_count) / rivalry)[:, None] * nearness * slopes
    gradient = np.zeros_like(points)
    for ends, sign in ((sources, 1), (targets, -1)):
        pulls_at = sparse.csc_array((pulls, ends, np.arange(len(ends) + 1)), (len(points), len(ends)))
        gradient += sign * (pulls_at @ between) + (c * (pulls_at @ link_gaps) / room)[:, None] * points
    stretches = pushes * gaps
    for ends, others, weights, spans in (
        (np.arange(source_count), negatives, pushes, stretches),
        (negatives, np.arange(source_count), pushes.T, stretches.T),
    ):
        outward = weights.sum(axis=1) + c * spans.sum(axis=1) / room[ends]
        gradient[ends] += outward[:, None] * points[ends] - weights @ points[others]
    return 2 / temperature * gradient


def room_of(points: Floats, c: float) -> Floats:
    """1 - c‖x‖² for each point."""
    return np.asarray(1 - c * np.einsum("ij,ij->i", points, points))


def squared_gaps(x: Floats, y: Floats) -> Floats:
    """[x, y]: ‖x - y‖²."""
    return np.asarray((x**2).sum(axis=1)[:, None] + (y**2).sum(axis=1) - 2 * x @ y.T)


def distances_of(gaps: Floats, rooms: Floats, c: float) -> Floats:
    """Eq. 3 from ‖x - y‖² and (1 - c‖x‖²)(1 - c‖y‖²)."""
    return _distances_and_slopes(gaps, rooms, c)[0]


def _distances_and_slopes(gaps: Floats, rooms: Floats, c: float) -> tuple[Floats, Floats]:
    """The slopes are by the `gaps`."""
    chords = np.sqrt(np.maximum(gaps, TINY) / rooms)
    if not c:
        return 2 * chords, 1 / chords
    cosh = np.sqrt(1 + c * chords**2)
    return 2 / math.sqrt(c) * np.log(math.sqrt(c) * chords + cosh), 1 / (chords * cosh * rooms)
