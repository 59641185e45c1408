"""From the ball to the disk: what each layout keeps, and the measures of what it loses."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from kpe_core.geometry import ball
from kpe_core.geometry.angles import around
from kpe_core.geometry.fidelity import disk_distances, measure
from kpe_core.geometry.neighbourhoods import tsne_disk


def cloud(count, width, c=1.0, seed=0):
    vectors = torch.randn(count, width, dtype=torch.float64, generator=torch.Generator().manual_seed(seed))
    return ball.expmap0(vectors / width**0.5, c=c)


@pytest.mark.parametrize("keep", ["neighbours", "distances"])
@pytest.mark.parametrize("c", [0.25, 1.0, 3.0])
@pytest.mark.parametrize("count", [1, 2, 3, 40])
def test_every_radius_is_the_distance_to_the_centre(count, c, keep):
    centre, *points = cloud(count + 1, 32, c)
    points = torch.stack(points)
    disk = around(centre, points, c=c, keep=keep)
    drawn = 2 * np.arctanh(np.linalg.norm(disk, axis=1)) / c**0.5
    assert drawn == pytest.approx(ball.distance(points, centre, c=c).numpy(), abs=1e-9)


def test_a_model_of_two_dimensions_loses_nothing():
    points = cloud(30, 2)
    true = ball.pairwise_distances(points[1:], points[1:]).numpy()
    disk = around(points[0], points[1:], c=1)
    assert disk_distances(disk, c=1) == pytest.approx(true, abs=1e-5)
    fidelity = measure(true, disk, c=1, exact_radii=True)
    assert fidelity.recall == 1 and fidelity.correlation == pytest.approx(1)


def test_fitted_angles_beat_chance_and_shuffled_ones_do_not():
    points = cloud(60, 6)
    true = ball.pairwise_distances(points, points).numpy()
    disk = around(torch.zeros(6), points, c=1)
    fitted = measure(true, disk, c=1, exact_radii=True)
    shuffled = measure(true, np.random.default_rng(0).permutation(disk), c=1, exact_radii=False)
    assert fitted.recall > 2 * fitted.chance
    assert shuffled.chance == 5 / 59
    assert shuffled.recall == pytest.approx(shuffled.chance, abs=0.05)


def keeps_clusters_apart_inside_the_disk(lay_out, size=20):
    disk = lay_out(ball.mobius_add(cloud(3, 16).repeat_interleave(size, dim=0), cloud(3 * size, 16, seed=1) / 10))
    nearest = (disk_distances(disk, c=1) + 1e9 * np.eye(3 * size)).argmin(axis=1)
    return (np.linalg.norm(disk, axis=1) < 1).all() and (nearest // size == np.arange(3 * size) // size).all()


def test_tsne_keeps_clusters_apart():
    assert keeps_clusters_apart_inside_the_disk(lambda points: tsne_disk(points.numpy()))


def test_umap_keeps_clusters_apart(tmp_path):
    """In a process of its own, where numba is told not to compile: that would take minutes."""

    def lay_out(points):
        np.save(path := tmp_path / "array.npy", ball.pairwise_distances(points, points).numpy())
        script = "import sys, numpy as np; from kpe_core.geometry.neighbourhoods import umap_disk; "
        script += "np.save(sys.argv[1], umap_disk(np.load(sys.argv[1])))"
        subprocess.run([sys.executable, "-c", script, path], env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, check=True)
        return np.load(path)

    assert keeps_clusters_apart_inside_the_disk(lay_out, size=7)
