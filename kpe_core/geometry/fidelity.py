"""How much of the ball a picture in the disk keeps."""

import math
from dataclasses import dataclass, replace

import numpy as np
import torch

from kpe_core.arrays import Floats, Indices
from kpe_core.geometry import ball

NEIGHBOURS = 5
_SHUFFLES = 20
_SHEPARD_PAIRS = 1_200


@dataclass(frozen=True, eq=False)
class Fidelity:
    """`recall` is the share of each point's `neighbours` nearest that are nearest in the picture too.

    `chance` is the same for a shuffled picture. `shepard` is a sample of pairs, [pairs, 2]: the true distance and the
    drawn one. `correlation` is Spearman's over that sample, or None where it is undefined.
    """

    neighbours: int
    recall: float
    chance: float
    shepard: Floats
    correlation: float | None

    def plain(self) -> dict[str, object]:
        """The fields, ready for JSON."""
        return vars(self) | {"shepard": self.shepard.round(3).tolist()}


def nearest(distances: Floats, count: int = NEIGHBOURS) -> Indices:
    """[n, n] -> each point's nearest others, nearest first, [n, min(count, n - 1)]."""
    others = torch.tensor(distances).fill_diagonal_(math.inf)
    return others.topk(max(0, min(count, len(others) - 1)), largest=False).indices.numpy()


def disk_distances(disk: Floats, *, c: float) -> Floats:
    """The distances [n, n] between points of the unit disk, in the units of a ball of curvature -c."""
    points = torch.from_numpy(disk)
    return np.asarray(ball.pairwise_distances(points, points) / math.sqrt(c))


def measure(true: Floats, disk: Floats, *, c: float, exact_radii: bool) -> Fidelity | None:
    """Compare the picture `disk` with the `true` distances. Fewer than three points have nothing to lose.

    Exact radii alone keep some neighbours, so there chance is measured by shuffling only the angles.
    """
    fidelity = compare(true, disk_distances(disk, c=c))
    if not fidelity or not exact_radii:
        return fidelity
    random, wanted = np.random.default_rng(0), nearest(true, fidelity.neighbours)
    shuffled = (disk_distances(_shuffle_angles(disk, random), c=c) for _ in range(_SHUFFLES))
    return replace(fidelity, chance=float(np.mean([_recall(wanted, distances) for distances in shuffled])))


def compare(true: Floats, drawn: Floats) -> Fidelity | None:
    """The same for any two measures [n, n] of how far apart the points are."""
    if len(true) < 3:
        return None
    count = min(NEIGHBOURS, len(true) - 2)
    rows, columns = np.triu_indices(len(true), 1)
    some = np.random.default_rng(0).choice(len(rows), min(_SHEPARD_PAIRS, len(rows)), replace=False)
    shepard = np.stack([true[rows[some], columns[some]], drawn[rows[some], columns[some]]], axis=1)
    return Fidelity(count, _recall(nearest(true, count), drawn), count / (len(true) - 1), shepard, _spearman(shepard))


def _recall(wanted: Indices, distances: Floats) -> float:
    drawn = nearest(distances, wanted.shape[1])
    return float((wanted[:, :, None] == drawn[:, None]).any(axis=2).mean())


def _shuffle_angles(disk: Floats, random: np.random.Generator) -> Floats:
    angles = random.permutation(np.arctan2(disk[:, 1], disk[:, 0]))
    return np.asarray(np.linalg.norm(disk, axis=1, keepdims=True) * np.stack([np.cos(angles), np.sin(angles)], axis=1))


def _spearman(pairs: Floats) -> float | None:
    from scipy.stats import spearmanr

    return float(spearmanr(pairs).statistic) if (np.ptp(pairs, axis=0) > 0).all() else None
