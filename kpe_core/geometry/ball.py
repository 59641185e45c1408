"""The Poincaré ball of curvature -c, as in Eq. 1-9 of the HyperMatch paper.

Points and vectors lie along the last axis, and the other axes broadcast. ``c = 0`` is the flat limit.
Every function keeps its input's precision and has finite values and gradients at the origin and on the rim.
"""

import math

import torch
from torch import Tensor

RIM = 0.99
_TINY = 1e-15


def _edge(x: Tensor) -> float:
    """The largest √c‖x‖ that the precision of `x` tells from 1."""
    return 1 - (1e-12 if x.dtype == torch.float64 else 1e-5)


def _square(x: Tensor) -> Tensor:
    return (x * x).sum(dim=-1, keepdim=True)


def _norm(x: Tensor) -> Tensor:
    norm: Tensor = x.norm(dim=-1, keepdim=True)
    return norm.clamp_min(_TINY)


def _tanh(r: Tensor, c: float) -> Tensor:
    """tanh(√c r) / √c, which tends to r with c."""
    return torch.tanh(math.sqrt(c) * r).clamp_max(_edge(r)) / math.sqrt(c) if c else r


def _artanh(r: Tensor, c: float) -> Tensor:
    """artanh(√c r) / √c, which tends to r with c."""
    return torch.atanh((math.sqrt(c) * r).clamp_max(_edge(r))) / math.sqrt(c) if c else r


def _room(x: Tensor, c: float) -> Tensor:
    """1 - c‖x‖², kept above zero."""
    return (1 - c * _square(x)).clamp_min(1 - _edge(x) ** 2)


def project(x: Tensor, *, c: float = 1.0) -> Tensor:
    """Pull a point that rounding put on or past the rim back inside."""
    return x * (_edge(x) / math.sqrt(c) / _norm(x)).clamp_max(1) if c else x


def on_rim(x: Tensor, *, c: float = 1.0) -> Tensor:
    """Whether √c‖x‖ > 0.99. Drops the last axis."""
    return math.sqrt(c) * _norm(x).squeeze(-1) > RIM


def conformal_factor(x: Tensor, *, c: float = 1.0) -> Tensor:
    """λ_x = 2 / (1 - c‖x‖²). Keeps the last axis, with size 1."""
    return 2 / _room(x, c)


def mobius_add(x: Tensor, y: Tensor, *, c: float = 1.0) -> Tensor:
    """Eq. 1: x ⊕ y, regrouped around x + y so that nothing cancels when y is near -x."""
    total = x + y
    gap = c * _square(total)
    return project((_room(x, c) * total + gap * x) / (_room(x, c) * _room(y, c) + gap), c=c)


def mobius_matvec(matrix: Tensor, x: Tensor, *, c: float = 1.0) -> Tensor:
    """Eq. 2: M ⊗ x = exp_0(M log_0(x)), for M of shape [m, n] and x of shape [..., n]."""
    norm = _norm(x)
    return expmap0(x @ matrix.T * (_artanh(norm, c) / norm), c=c)


def distance(x: Tensor, y: Tensor, *, c: float = 1.0) -> Tensor:
    """Eq. 3: (2/√c) artanh(√c‖-x ⊕ y‖), in the equal arsinh form, which is exact near the rim. Drops the last axis."""
    return _from_chord(_norm(x - y) / (_room(x, c) * _room(y, c)).sqrt(), c).squeeze(-1)


def pairwise_distances(x: Tensor, y: Tensor, *, c: float = 1.0) -> Tensor:
    """Eq. 3 for every pair: [n, d] and [m, d] -> [n, m]."""
    chords = torch.cdist(x, y, compute_mode="donot_use_mm_for_euclid_dist")
    return _from_chord(chords / (_room(x, c) * _room(y, c).T).sqrt(), c)


def _from_chord(chord: Tensor, c: float) -> Tensor:
    return 2 * torch.asinh(math.sqrt(c) * chord) / math.sqrt(c) if c else 2 * chord


def expmap(x: Tensor, v: Tensor, *, c: float = 1.0) -> Tensor:
    """Eq. 4: the point reached from x along the tangent vector v."""
    return mobius_add(x, expmap0(v / _room(x, c), c=c), c=c)


def expmap0(v: Tensor, *, c: float = 1.0) -> Tensor:
    """Eq. 4 at the origin: tanh(√c‖v‖) v / (√c‖v‖)."""
    norm = _norm(v)
    return v * (_tanh(norm, c) / norm)


def logmap(x: Tensor, y: Tensor, *, c: float = 1.0) -> Tensor:
    """Eq. 5: the tangent vector at x that leads to y."""
    return _room(x, c) * logmap0(mobius_add(-x, y, c=c), c=c)


def logmap0(y: Tensor, *, c: float = 1.0) -> Tensor:
    """Eq. 5 at the origin: artanh(√c‖y‖) y / (√c‖y‖)."""
    norm = _norm(y)
    return y * (_artanh(norm, c) / norm)


def to_poincare(klein: Tensor, *, c: float = 1.0) -> Tensor:
    """Eq. 8: from Klein to Poincaré coordinates."""
    return klein / (1 + _room(klein, c).sqrt())


def to_klein(x: Tensor, *, c: float = 1.0) -> Tensor:
    """Eq. 9: from Poincaré to Klein coordinates."""
    return 2 * x / (1 + c * _square(x))


def lorentz_factor(x: Tensor, *, c: float = 1.0) -> Tensor:
    """Eq. 7's γ = 1 / √(1 - c‖x_K‖²) of a Poincaré point, without the detour through x_K. Keeps the last axis."""
    return conformal_factor(x, c=c) - 1


def einstein_midpoint(x: Tensor, *, c: float = 1.0) -> Tensor:
    """Eq. 7, by way of Eq. 9 and Eq. 8: [..., points, d] -> [..., d]. At c = 0 it is Eq. 6, the mean."""
    return midpoint_of_sums(klein_sums(x, c=c), x.dtype, c=c)


def klein_sums(x: Tensor, *, c: float = 1.0) -> Tensor:
    """Eq. 7's numerator and then its denominator, [..., points, d] -> [..., d + 1]. Those of parts add up."""
    exact = x.double() if x.device.type != "mps" else x  # Klein coordinates crowd the rim twice as fast.
    room = _room(exact, c)  # γ x_K is 2x over it, and γ is 2 over it, less 1.
    return torch.cat([(exact * (2 / room)).sum(dim=-2), (2 / room - 1).sum(dim=-2)], dim=-1)


def midpoint_of_sums(sums: Tensor, dtype: torch.dtype, *, c: float = 1.0) -> Tensor:
    """The Einstein midpoint of the points that have these `klein_sums`."""
    return project(to_poincare(sums[..., :-1] / sums[..., -1:], c=c).to(dtype), c=c)
