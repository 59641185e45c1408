"""The fit of linked points, in the ball and in flat space."""

import numpy as np
import pytest
import torch
from scipy import sparse

from kpe_core.geometry import ball
from kpe_core.geometry.link_fits import FitSettings, fit_links, mean_average_precision
from kpe_core.geometry.link_jumps import Jumps
from kpe_core.geometry.link_loss import Links, loss_gradient

LINKED = np.array([[1, 1, 0, 0, 0], [0, 1, 1, 0, 0], [0, 0, 0, 1, 1], [0, 0, 0, 0, 0]])


@pytest.mark.parametrize("c", [0.0, 0.5, 1.0])
def test_the_gradient_is_that_of_the_loss(c):
    points = torch.tensor(np.random.default_rng(0).uniform(-0.5, 0.5, (9, 3)), requires_grad=True)
    nearness = torch.exp(-ball.distance(points[:4, None], points[4:], c=c) / 0.7)
    is_linked = torch.from_numpy(LINKED > 0)
    shares = nearness / (nearness + (nearness * ~is_linked).sum(dim=1, keepdim=True))
    losses = (1 - shares**0.4) / 0.4 * is_linked / is_linked.sum(dim=1, keepdim=True).clamp_min(1)
    losses.sum().backward()
    links = Links(sparse.csr_array(LINKED), first_target=4, robustness=0.4)
    gradient = loss_gradient(points.detach().numpy(), links, np.array([3, 0, 4, 1, 2]), c=c, temperature=0.7)
    assert gradient == pytest.approx(points.grad.numpy(), abs=1e-9)


@pytest.mark.parametrize("c", [0.0, 1.0])
def test_each_source_ends_nearest_to_its_own_targets_and_the_fit_repeats(c):
    start, linked = np.random.default_rng(0).normal(scale=0.1, size=(9, 2)), sparse.csr_array(LINKED)
    settings = FitSettings(curvature=c, rate=0.3, temperature=0.3, steps=100)
    points, again = (fit_links(start, [Links(linked, first_target=4)], settings) for _ in range(2))
    assert mean_average_precision(points[:4], points[4:], linked, c=c) == 1
    assert np.array_equal(points, again)


@pytest.mark.parametrize("c", [0.0, 1.0])
def test_a_point_on_the_wrong_side_jumps_to_its_own_and_one_with_no_link_stays(c):
    links = Links(sparse.csr_array([[1, 0], [0, 1], [0, 1], [0, 0]]), first_target=4)
    left, right = [-0.8, 0.0], [0.8, 0.0]
    jumps = Jumps(c, 0.1, np.random.default_rng(0))
    points = np.array([left, right, left, [0, 0.5], left, right])
    jumps.move_sources(points, [links])
    assert (np.sign(points[:, 0]).tolist(), points[3].tolist()) == ([-1, 1, 1, 0, -1, 1], [0, 0.5])
    points = np.array([left, right, right, [0, 0.5], [-0.7, 0], left])
    jumps.move_targets(points, links)
    assert points[5, 0] > 0.5


def test_a_source_has_no_rival_in_itself_its_links_or_those_that_are_alike():
    meanings = np.array([[1.0, 0], [0, 1], [1, 0], [-1, 0]])
    links = Links(sparse.csr_array([[0, 1, 0, 0], *[[0] * 4] * 3]), first_target=0, meanings=meanings)
    assert links.rivals_among(np.arange(4))[0].tolist() == [False, False, False, True]


def test_average_precision_is_that_of_the_lesson_and_a_tie_is_no_hit():
    source, linked = np.zeros((1, 1)), sparse.csr_array([[1, 0, 0, 1]])
    assert mean_average_precision(source, np.arange(4.0)[:, None], linked, c=0) == 0.75
    assert mean_average_precision(source, np.ones((4, 1)), linked, c=0) == 0.5
