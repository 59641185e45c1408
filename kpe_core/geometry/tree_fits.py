"""A tree in two dimensions with as little distortion as can be found, in the plane and in the disk.

Distortion is the mean, over all pairs of nodes, of |distance / (edge × edges between them) - 1|. Both fits lower that
same figure by L-BFGS. A tree is given by each node's parent: node 0 is the root, and a parent comes before its child.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from kpe_core.arrays import Floats
from kpe_core.geometry.trees import tree_layout

_RANDOM_STARTS = 3
_MOST_STEPS = 150
# |x| is smoothed to √(x² + s²). The first round is nearly least squares, which has fewer poor minima.
_SMOOTHING = (1.0, 0.02)
_TINY = 1e-12
# Coordinates [n, 2] -> distances [n, n], and what turns a loss's slopes by those into its slopes by the coordinates.
_Space = Callable[[Floats], tuple[Floats, Callable[[Floats], Floats]]]


@dataclass(frozen=True, eq=False)
class Fit:
    """The nodes' `points`, [n, 2], with the root at the origin."""

    points: Floats
    distortion: float


def hops_of(parents: Sequence[int]) -> Floats:
    """[n, n]: the number of edges between every two nodes."""
    hops = np.zeros((len(parents), len(parents)))
    for node in range(1, len(parents)):
        hops[node, :node] = hops[:node, node] = hops[parents[node], :node] + 1
    return hops


def in_plane(parents: Sequence[int]) -> Fit:
    """The best of five starts: classical scaling, a radial drawing, and random ones. An edge is 1 long."""
    hops = hops_of(parents)
    squares = hops**2 - (hops**2).mean(axis=0)
    sizes, axes = np.linalg.eigh((squares.mean(axis=1, keepdims=True) - squares) / 2)
    angles, random = tree_layout(parents).angles, np.random.default_rng(0)
    starts = [
        axes[:, -2:] * sizes[-2:].clip(0) ** 0.5,
        hops[0, :, None] * np.stack([np.cos(angles), np.sin(angles)], 1),
    ]
    starts += [random.normal(size=(len(hops), 2)) for _ in range(_RANDOM_STARTS)]
    fits = (_fitted(start + random.normal(0, 0.01, start.shape), hops, _flat) for start in starts)
    points, distortion = min(fits, key=lambda fit: fit[1])
    return Fit(points - points[0], distortion)


def in_disk(parents: Sequence[int], edge: float) -> Fit:
    """From one start, in which each node's edges fan out round it, with a wider fan for a larger branch."""
    start = _fanned(parents, edge)
    polar = np.stack([2 * np.arctanh(np.abs(start).clip(1e-3, 1 - _TINY)), np.angle(start)], axis=1)
    polar, distortion = _fitted(polar, edge * hops_of(parents), _hyperbolic)
    points = np.tanh(polar[:, 0] / 2) * np.exp(1j * polar[:, 1])
    points = (points - points[0]) / (1 - points[0].conjugate() * points)
    return Fit(np.stack([points.real, points.imag], axis=1), distortion)


def _fanned(parents: Sequence[int], edge: float) -> np.ndarray:
    """Points as complex numbers. A node is moved to the origin, gets its children there, and is moved back."""
    sizes = np.ones(len(parents))
    for node in range(len(parents) - 1, 0, -1):
        sizes[parents[node]] += sizes[node]
    points = np.zeros(len(parents), dtype=complex)
    for node in range(len(parents)):
        if len(children := np.flatnonzero(np.array(parents) == node)):
            here, above = points[node], points[max(parents[node], 0)]
            shares, behind = sizes[children] ** 0.7, (len(parents) - sizes[node]) ** 0.7
            behind = min(behind, shares.sum())
            turns = (behind / 2 + shares.cumsum() - shares / 2) / (behind + shares.sum())
            back = np.angle((above - here) / (1 - here.conjugate() * above))
            around = np.tanh(edge / 2) * np.exp(1j * (back + 2 * np.pi * turns))
            points[children] = (around + here) / (1 + here.conjugate() * around)
    return points


def _fitted(start: Floats, wanted: Floats, space: _Space) -> tuple[Floats, float]:
    pairs = ~np.eye(len(wanted), dtype=bool)
    inverse = pairs / wanted.clip(_TINY)

    def loss(flat: Floats, smoothing: float) -> tuple[float, Floats]:
        distances, pulled = space(flat.reshape(-1, 2))
        errors = distances * inverse - pairs
        sizes = np.sqrt(errors**2 + smoothing**2)
        return float(sizes.sum()), 2 * pulled(errors / sizes * inverse).ravel()

    flat = start.ravel()
    for smoothing in _SMOOTHING:
        options = {"maxiter": _MOST_STEPS, "ftol": 1e-7}
        flat = minimize(loss, flat, (smoothing,), method="L-BFGS-B", jac=True, options=options).x
    fits = [(each, float(np.abs(space(each)[0] * inverse - 1)[pairs].mean())) for each in (flat.reshape(-1, 2), start)]
    return min(fits, key=lambda fit: fit[1])


def _flat(points: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    distances = np.sqrt((points[:, :1] - points[:, 0]) ** 2 + (points[:, 1:] - points[:, 1]) ** 2)

    def pulled(slopes: Floats) -> Floats:
        pulls = slopes / distances.clip(_TINY)
        return np.asarray(pulls.sum(axis=1, keepdims=True) * points - pulls @ points)

    return distances, pulled


def _hyperbolic(polar: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    """sinh²(d/2) = sinh²((r - s)/2) + sinh r sinh s sin²(θ/2), for radii r and s and the angle θ between them."""
    radii, half = polar[:, 0], polar[:, 1] / 2
    sine = np.outer(np.sin(half), np.cos(half)) - np.outer(np.cos(half), np.sin(half))
    cosine = np.outer(np.cos(half), np.cos(half)) + np.outer(np.sin(half), np.sin(half))
    ratio, sinh = np.outer(np.exp(radii), np.exp(-radii)), np.sinh(radii)
    square = ((ratio + ratio.T - 2) / 4 + np.outer(sinh, sinh) * sine**2).clip(_TINY)

    def pulled(slopes: Floats) -> Floats:
        pulls = slopes / np.sqrt(square * (1 + square))
        outward = (pulls * (ratio - ratio.T)).sum(axis=1) / 4 + np.cosh(radii) * ((pulls * sine**2) @ sinh)
        return np.stack([outward, sinh * ((pulls * sine * cosine) @ sinh)], axis=1)

    return 2 * np.arcsinh(np.sqrt(square)), pulled
