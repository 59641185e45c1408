"""The fit of linked points, in the ball and in flat space."""

import numpy as np
import pytest
import torch
from scipy import sparse

from kpe_core.geometry import ball
from kpe_core.geometry.link_fits import ROBUSTNESS, FitSettings, Links, fit_links, loss_gradient, mean_average_precision

LINKED = np.array([[1, 1, 0, 0, 0], [0, 1, 1, 0, 0], [0, 0, 0, 1, 1], [0, 0, 0, 0, 0]])


@pytest.mark.parametrize("c", [0.0, 0.5, 1.0])
def test_the_gradient_is_that_of_the_loss(c):
    points = torch.tensor(np.random.default_rng(0).uniform(-0.5, 0.5, (9, 3)), requires_grad=True)
    nearness = torch.exp(-ball.distance(points[:4, None], points[4:], c=c) / 0.7)
    is_linked = torch.from_numpy(LINKED > 0)
    shares = nearness / (nearness + (nearness * ~is_linked).sum(dim=1, keepdim=True))
    losses = (1 - shares**ROBUSTNESS) / ROBUSTNESS * is_linked / is_linked.sum(dim=1, keepdim=True).clamp_min(1)
    losses.sum().backward()
    settings = FitSettings(curvature=c, rate=0.1, temperature=0.7)
    links = Links(sparse.csr_array(LINKED), first_target=4)
    gradient = loss_gradient(points.detach().numpy(), links, settings, np.random.default_rng(0))
    assert gradient == pytest.approx(points.grad.numpy(), abs=1e-9)


@pytest.mark.parametrize("c", [0.0, 1.0])
def test_each_source_ends_nearest_to_its_own_targets_and_the_fit_repeats(c):
    start, linked = np.random.default_rng(0).normal(scale=0.1, size=(9, 2)), sparse.csr_array(LINKED)
    settings = FitSettings(curvature=c, rate=0.3, temperature=0.3, steps=100)
    points, again = (fit_links(start, [Links(linked, first_target=4)], settings) for _ in range(2))
    assert mean_average_precision(points[:4], points[4:], linked, c=c) == 1
    assert np.array_equal(points, again)


def test_average_precision_is_that_of_the_lesson_and_a_tie_is_no_hit():
    source, linked = np.zeros((1, 1)), sparse.csr_array([[1, 0, 0, 1]])
    assert mean_average_precision(source, np.arange(4.0)[:, None], linked, c=0) == 0.75
    assert mean_average_precision(source, np.ones((4, 1)), linked, c=0) == 0.5
