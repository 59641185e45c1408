"""A phrase's two points in the ball: its own, and the one at which it expects its broader term.

A point is a unit direction and a radius, its distance from the centre. The Euclidean twin differs in `distances` only.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

_INNERMOST, _OUTERMOST = 0.2, 5.0


@dataclass(frozen=True, eq=False)
class Points:
    """`directions` is [terms, width] and `radii` is [terms]."""

    directions: Tensor
    radii: Tensor

    def __getitem__(self, index: Tensor | list[int]) -> "Points":
        return Points(self.directions[index], self.radii[index])


def distances(x: Points, y: Points, *, hyperbolic: bool) -> Tensor:
    """[x, y], by the law of cosines: sinh²(d/2) = sinh²((r - s)/2) + sinh r sinh s sin²(θ/2), or its flat limit."""
    apart = ((1 - x.directions @ y.directions.T) / 2).clamp_min(1e-6)
    r, s = x.radii[:, None], y.radii[None, :]
    if hyperbolic:
        return 2 * torch.asinh((torch.sinh((r - s) / 2) ** 2 + torch.sinh(r) * torch.sinh(s) * apart).sqrt())
    return ((r - s) ** 2 + 4 * r * s * apart).sqrt()


class Placement(nn.Module):
    """From an encoder's vectors to points, and from points to how well one term would do as another's parent."""

    def __init__(self, width: int, *, hyperbolic: bool) -> None:
        super().__init__()
        self.hyperbolic = hyperbolic
        self.hidden = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.GELU())
        self.turn = nn.Linear(width, width)
        self.radii = nn.Linear(width, 2)
        self.log_sharpness = nn.Parameter(torch.full([2], math.log(8.0)))
        self.inward = nn.Parameter(torch.zeros(2))
        for layer in (self.turn, self.radii):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(self, vectors: Tensor) -> tuple[Points, Points]:
        """[terms, width] -> where the terms are, and where they expect their parents."""
        hidden = self.hidden(vectors)
        radii = _INNERMOST + (_OUTERMOST - _INNERMOST) * torch.sigmoid(self.radii(hidden) / 4)
        expected = functional.normalize(vectors + self.turn(hidden) / 2)
        return Points(functional.normalize(vectors), radii[:, 0]), Points(expected, radii[:, 1])

    def scores(self, own: Points, expected: Points, parents: Points) -> Tensor:
        """[2, children, parents]: a parent is near the centre, and near the child or where the child expects it."""
        gaps = torch.stack([distances(points, parents, hyperbolic=self.hyperbolic) for points in (own, expected)])
        return -self.log_sharpness.exp()[:, None, None] * gaps - self.inward[:, None, None] * parents.radii
