"""From the ball to the disk around one centre: every radius is kept, and only the angles are fitted."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np
from scipy.optimize import minimize
from torch import Tensor

from kpe_core.arrays import Floats
from kpe_core.geometry import ball

Keep = Literal["neighbours", "distances"]
# The distances in the picture, [n, n] -> a loss, and its derivative by each of them.
_Loss = Callable[[Floats], tuple[float, Floats]]

_MOST_STEPS = 120
_LEADING = 15
_ELBOW_ANGLE = math.radians(30)
_TINY = 1e-9


def around(centre: Tensor, points: Tensor, *, c: float, keep: Keep = "neighbours") -> Floats:
    """[n, d] in the ball -> [n, 2] in the unit disk, with `centre` at the origin.

    A point at distance d from `centre` gets the radius tanh(√c d / 2). The angles start from the first two principal
    components of the directions from the centre, and are then fitted to the true distances between the points:
    to their sizes, if they are to `keep` distances, or else to their order.
    """
    centre, points = centre.double(), points.double()
    radii = math.sqrt(c) * ball.distance(points, centre, c=c).numpy()
    angles = _principal_angles(ball.mobius_add(-centre, points, c=c).numpy())
    if len(points) > 1:
        true = math.sqrt(c) * ball.pairwise_distances(points, points, c=c).numpy()
        fits_exactly = len(points) == 2 or points.shape[1] == 2
        angles = _fit(
            angles, radii, _stress(true) if keep == "distances" or fits_exactly else _neighbour_loss(true, radii)
        )
    return np.asarray(np.tanh(radii / 2)[:, None] * np.stack([np.cos(angles), np.sin(angles)], axis=1))


def _principal_angles(vectors: Floats) -> Floats:
    directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(_TINY)
    if vectors.shape[1] != 2:  # A model of two dimensions has its angles already, and the stress keeps them.
        if len(vectors) < 3 or vectors.shape[1] < 2:
            return np.arange(len(vectors), dtype=np.float64)
        left, sizes, _ = np.linalg.svd(directions - directions.mean(axis=0), full_matrices=False)
        directions = left[:, :2] * sizes[:2] * np.where(left[0, :2] < 0, -1, 1)  # The library chooses the signs.
    return np.asarray(np.arctan2(directions[:, 1], directions[:, 0]))


def _fit(start: Floats, radii: Floats, loss: _Loss) -> Floats:
    """The law of cosines as sinh²(d/2) = sinh²((r - s)/2) + sinh r sinh s sin²(θ/2), in which nothing cancels."""
    radial, spread = np.sinh((radii[:, None] - radii) / 2) ** 2, np.outer(np.sinh(radii), np.sinh(radii))

    def value_and_gradient(angles: Floats) -> tuple[float, Floats]:
        sines, cosines = np.sin(angles / 2), np.cos(angles / 2)
        half_sine = np.outer(sines, cosines) - np.outer(cosines, sines)
        half_cosine = np.outer(cosines, cosines) + np.outer(sines, sines)
        square = radial + spread * half_sine**2
        value, slopes = loss(2 * np.arcsinh(np.sqrt(square)))
        pulls = slopes * spread * half_sine * half_cosine / np.sqrt(square * (1 + square)).clip(_TINY)
        return value, pulls.sum(axis=1) - pulls.sum(axis=0)

    return np.asarray(
        minimize(value_and_gradient, start, method="L-BFGS-B", jac=True, options={"maxiter": _MOST_STEPS}).x
    )


def _stress(true: Floats) -> _Loss:
    """Σ (drawn - true)². A trained model's phrases lie to one side of their document, so this draws a narrow fan."""
    return lambda drawn: (float(((drawn - true) ** 2).sum()), 2 * (drawn - true))


def _neighbour_loss(true: Floats, radii: Floats) -> _Loss:
    """As in t-SNE, the cross-entropy between who is near each point in the ball, by rank, and who is in the picture.

    The first points get the labels, so a penalty holds them apart, by about `_ELBOW_ANGLE`.
    """
    wanted = (true.argsort(axis=1).argsort(axis=1) + 1.0) ** -1.5
    np.fill_diagonal(wanted, 0)
    wanted /= wanted.sum(axis=1, keepdims=True)
    room = 2 * math.asinh(math.sinh(np.median(radii[:_LEADING])) * math.sin(_ELBOW_ANGLE / 2))

    def loss(drawn: Floats) -> tuple[float, Floats]:
        kernel = 1 / (1 + drawn**2)
        shares = kernel / (kernel.sum(axis=1, keepdims=True) - 1)  # The diagonal is 1, and has no part in it.
        slopes = (wanted - shares) * 2 * drawn * kernel
        crowding = (room - drawn[:_LEADING, :_LEADING]).clip(0)
        slopes[:_LEADING, :_LEADING] -= 2 * crowding
        return float((crowding**2).sum() - (wanted * np.log(shares)).sum()), slopes

    return loss
