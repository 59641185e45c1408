"""The laws of the Poincaré ball on seeded random points, with geoopt as an independent oracle."""

import math
import warnings

import pytest
import torch
from torch.testing import assert_close

from kpe_core.geometry import ball

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import geoopt


@pytest.fixture(params=[0.01, 0.5, 1.0, 4.0])
def c(request):
    return request.param


@pytest.fixture(params=[2, 64])
def points(request, c):
    """Three sets of 200 points, out to 0.95 of the radius."""
    generator = torch.Generator().manual_seed(request.param)
    directions = torch.randn(3, 200, request.param, generator=generator, dtype=torch.float64)
    radii = 0.95 * torch.rand(3, 200, 1, generator=generator, dtype=torch.float64) / math.sqrt(c)
    return directions / directions.norm(dim=-1, keepdim=True) * radii


def test_every_operation_agrees_with_geoopt(points, c):
    x, y, v = points
    oracle = geoopt.PoincareBall(c=torch.tensor(c, dtype=torch.float64))
    matrix = torch.randn(5, x.shape[1], generator=torch.Generator().manual_seed(1), dtype=torch.float64) / 8
    v = v / 5
    pairs = [
        (ball.mobius_add(x, y, c=c), oracle.mobius_add(x, y)),
        (ball.mobius_matvec(matrix, x, c=c), oracle.mobius_matvec(matrix, x)),
        (ball.distance(x, y, c=c), oracle.dist(x, y)),
        (ball.pairwise_distances(x, y, c=c), oracle.dist(x[:, None], y[None])),
        (ball.expmap(x, v, c=c), oracle.expmap(x, v)),
        (ball.logmap(x, y, c=c), oracle.logmap(x, y)),
        (ball.expmap0(v, c=c), oracle.expmap0(v)),
        (ball.logmap0(y, c=c), oracle.logmap0(y)),
        (ball.einstein_midpoint(x, c=c), oracle.weighted_midpoint(x)),
    ]
    for ours, theirs in pairs:
        assert_close(ours, theirs.detach(), atol=1e-6, rtol=1e-6)


def test_addition_has_an_identity_and_inverses_and_cancels_on_the_left(points, c):
    x, y, _ = points
    assert_close(ball.mobius_add(torch.zeros_like(x), x, c=c), x)
    assert_close(ball.mobius_add(-x, x, c=c), torch.zeros_like(x))
    assert_close(ball.mobius_add(-x, ball.mobius_add(x, y, c=c), c=c), y)


def test_the_order_of_addition_changes_the_direction_but_not_the_norm(points, c):
    x, y, _ = points
    one, other = ball.mobius_add(x, y, c=c), ball.mobius_add(y, x, c=c)
    assert_close(one.norm(dim=-1), other.norm(dim=-1))
    assert not torch.allclose(one, other)


def test_distance_is_a_metric_that_translations_keep(points, c):
    x, y, z = points
    between = ball.distance(x, y, c=c)
    assert_close(between, ball.distance(y, x, c=c))
    assert ball.distance(x, x, c=c).max() < 1e-12
    assert (between <= ball.distance(x, z, c=c) + ball.distance(z, y, c=c) + 1e-9).all()
    assert_close(ball.distance(ball.mobius_add(z, x, c=c), ball.mobius_add(z, y, c=c), c=c), between)


def test_the_exponential_map_undoes_the_logarithm_whose_length_is_the_distance(points, c):
    x, y, _ = points
    tangent = ball.logmap(x, y, c=c)
    assert_close(ball.expmap(x, tangent, c=c), y)
    assert_close(ball.conformal_factor(x, c=c)[:, 0] * tangent.norm(dim=-1), ball.distance(x, y, c=c))


def test_klein_coordinates_lead_back_and_give_the_lorentz_factor(points, c):
    klein = ball.to_klein(points, c=c)
    assert_close(ball.to_poincare(klein, c=c), points)
    assert_close(ball.lorentz_factor(points, c=c), (1 - c * klein.square().sum(-1, keepdim=True)).rsqrt())


def test_the_midpoint_of_two_points_is_halfway(points, c):
    x, y, _ = points
    middle = ball.einstein_midpoint(torch.stack([x, y], dim=1), c=c)
    assert_close(ball.distance(x, middle, c=c), ball.distance(x, y, c=c) / 2)
    assert_close(ball.distance(y, middle, c=c), ball.distance(x, y, c=c) / 2)


def test_a_midpoint_taken_in_uneven_parts_is_the_midpoint_of_the_whole(points, c):
    sums = sum(ball.klein_sums(part, c=c) for part in points.split([1, 150, 49], dim=1))
    assert_close(ball.midpoint_of_sums(sums, points.dtype, c=c), ball.einstein_midpoint(points, c=c))


@pytest.mark.parametrize("flat", [0.0, 1e-12])
def test_without_curvature_everything_is_euclidean(flat):
    x, y = torch.randn(2, 50, 8, generator=torch.Generator().manual_seed(0), dtype=torch.float64)
    assert_close(ball.mobius_add(x, y, c=flat), x + y)
    assert_close(ball.distance(x, y, c=flat), 2 * (x - y).norm(dim=-1))
    assert_close(ball.expmap(x, y, c=flat), x + y)
    assert_close(ball.einstein_midpoint(x, c=flat), x.mean(dim=0))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("radius", [0.0, 1e-20, 1 - 1e-7, 1.0])
def test_values_and_gradients_are_finite_at_the_origin_and_on_the_rim(dtype, radius, c):
    x = (torch.tensor([[0.6, 0.8], [0.6, 0.8], [-0.6, -0.8]], dtype=dtype) * radius / math.sqrt(c)).requires_grad_()
    inside = [
        ball.mobius_add(x, x.flip(0), c=c),
        ball.mobius_matvec(torch.tensor([[3.0, 1.0], [0.0, 0.0]], dtype=dtype), x, c=c),
        ball.expmap0(1e4 * x, c=c),
        ball.expmap(x, x, c=c),
        ball.einstein_midpoint(x[:2], c=c),
    ]
    for result in [*inside, ball.distance(x, x.flip(0), c=c), ball.logmap0(x, c=c), ball.logmap(x, x.flip(0), c=c)]:
        assert result.isfinite().all()
        assert torch.autograd.grad(result.sum(), x)[0].isfinite().all()
    assert all(math.sqrt(c) * point.norm(dim=-1).max() < 1 for point in inside)


def test_the_rim_starts_at_99_percent_of_the_radius():
    assert ball.on_rim(torch.tensor([[0.494, 0.0], [0.0, 0.496]]), c=4).tolist() == [False, True]
