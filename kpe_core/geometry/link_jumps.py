"""Moves that a gradient cannot make: a point jumps beside one that it is linked with, if that lowers the loss.

In two dimensions, a point that has started on the wrong side of its rivals cannot slide past them. Every point is
offered one jump at a time, and each is judged as if the others stayed where they are.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from kpe_core.arrays import Floats, Indices
from kpe_core.geometry import ball
from kpe_core.geometry.link_loss import NO_RIVAL, Links, distances_of, room_of, squared_gaps

_SAMPLE = 256
_SAMPLED_SHARE = 0.25  # Of the sources, to judge the targets' jumps by.
_LARGEST_RELIEF = 0.9  # The share of a source's rivalry that one target can take away.


@dataclass(frozen=True)
class Jumps:
    """One round of jumps, in a space of curvature `c`."""

    c: float
    temperature: float
    random: np.random.Generator

    def move_sources(self, points: Floats, links: Sequence[Links]) -> None:
        """Offer each source a place beside one of its targets in the first `links`. It changes `points`."""
        count = links[0].matrix.shape[0]
        places = points[:count]
        offers = self._beside(points[self._partners(np.arange(count), links[0].sources, links[0].targets)])
        changes = np.zeros(count)
        for each in links:
            sample = each.sample_of_targets(_SAMPLE, self.random)
            for sources, sign in ((offers, 1), (places, -1)):
                nearness = self._paired(sources[each.sources], points[each.targets])
                losses = _losses(each, nearness, self._rivalry(sources, points, each, sample)[each.sources])
                changes += sign * np.bincount(each.sources, losses, count)
        places[changes < 0] = offers[changes < 0]

    def move_targets(self, points: Floats, links: Links) -> None:
        """Offer each target a place beside one of its sources. It changes `points`."""
        (source_count, count), columns = links.matrix.shape, links.matrix.indices
        sources, places = points[:source_count], points[links.first_target :][:count]
        offers = self._beside(points[self._partners(links.first_target + np.arange(count), columns, links.sources)])
        rivalry = self._rivalry(sources, points, links, links.sample_of_targets(_SAMPLE, self.random))
        before, after = (self._paired(sources[links.sources], targets[columns]) for targets in (places, offers))
        own_changes = _losses(links, after, rivalry[links.sources]) - _losses(links, before, rivalry[links.sources])

        # A target is also a rival. Where p is small, a source's p^q falls as its rivalry to the power -q.
        q, shares = links.robustness, before / (before + rivalry[links.sources])
        at_stake = np.bincount(links.sources, shares**q * (1 - shares) * links.link_weights, source_count)
        rows = self.random.permutation(source_count)[: max(_SAMPLE, round(_SAMPLED_SHARE * source_count))]
        added = self._between_all(sources[rows], offers) - self._between_all(sources[rows], places)
        added *= (links.matrix[rows].toarray() == 0) * min(1, links.negatives / count)
        growth = 1 + np.maximum(added / rivalry[rows, None], -_LARGEST_RELIEF)
        other_changes = at_stake[rows] @ (1 - growth**-q) / q * source_count / len(rows)

        is_better = np.bincount(columns, own_changes, count) + other_changes < 0
        places[is_better] = offers[is_better]

    def _partners(self, themselves: Indices, ends: Indices, other_ends: Indices) -> Indices:
        """For each point, the other end of one of its links, chosen at random; itself if it has none."""
        order = self.random.permutation(len(ends))
        linked, first = np.unique(ends[order], return_index=True)
        partners = themselves.copy()
        partners[linked] = other_ends[order[first]]
        return partners

    def _beside(self, points: Floats) -> Floats:
        steps = self.random.normal(scale=self.temperature / (2 * points.shape[1]) ** 0.5, size=points.shape)
        return ball.mobius_add(
            torch.from_numpy(points), ball.expmap0(torch.from_numpy(steps), c=self.c), c=self.c
        ).numpy()

    def _rivalry(self, sources: Floats, points: Floats, links: Links, sample: Indices) -> Floats:
        """The sum over N that each source can expect, were it at its place in `sources`."""
        nearness = self._between_all(sources, points[sample + links.first_target]) * links.rivals_among(sample)
        return np.asarray(nearness.sum(axis=1) * min(1, links.negatives / len(sample)) + NO_RIVAL)

    def _paired(self, x: Floats, y: Floats) -> Floats:
        rooms = room_of(x, self.c) * room_of(y, self.c)
        return np.exp(distances_of(((x - y) ** 2).sum(axis=1), rooms, self.c) / -self.temperature)

    def _between_all(self, x: Floats, y: Floats) -> Floats:
        rooms = room_of(x, self.c)[:, None] * room_of(y, self.c)
        return np.exp(distances_of(squared_gaps(x, y), rooms, self.c) / -self.temperature)


def _losses(links: Links, nearness: Floats, rivalry: Floats) -> Floats:
    shares = nearness / (nearness + rivalry)
    return np.asarray((1 - shares**links.robustness) / links.robustness * links.link_weights)
