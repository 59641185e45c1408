"""Many points in the disk, with their neighbours kept: by t-SNE, or by umap-learn's hyperboloid output."""

import threading
import warnings

import numpy as np
import torch

from kpe_core.arrays import Floats
from kpe_core.geometry import ball

_NEIGHBOURS = 15
_REACH = 1.25  # Half the distance from the origin of the farthest point.
_one_at_a_time = threading.Lock()  # Concurrent calls into numba can abort the process.


def tsne_disk(points: Floats) -> Floats:
    """[n, d] -> [n, 2] in the unit disk: t-SNE's plane, taken as the tangent plane at the origin."""
    from sklearn.manifold import TSNE

    nudged = points + np.random.default_rng(0).normal(scale=1e-6, size=points.shape)  # Copies have no axes to start on.
    rate = max(2.0, len(points) / 48)  # The default's floor of 50 throws a few dozen points about at random.
    plane = TSNE(perplexity=min(20, len(points) / 6), learning_rate=rate, max_iter=500, random_state=0).fit_transform(
        nudged
    )
    centred = torch.from_numpy(plane - plane.mean(axis=0)).double()
    return np.asarray(ball.expmap0(_REACH * centred / centred.norm(dim=1).max()))


def umap_disk(distances: Floats) -> Floats:
    """Distances [n, n] -> [n, 2] in the unit disk, with the Einstein midpoint at the origin."""
    with _one_at_a_time, warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # It says that a seed means one thread, and the like.
        import umap

        plane = umap.UMAP(
            n_neighbors=min(_NEIGHBOURS, len(distances) - 1),
            metric="precomputed",
            output_metric="hyperboloid",
            spread=0.7,  # With the defaults, the clusters are pressed flat against the rim.
            min_dist=0.4,
            repulsion_strength=0.5,
            compatibility_layout=True,
            random_state=0,
        ).fit_transform(distances)
    sheet = torch.from_numpy(plane).double()
    disk = ball.project(sheet / (1 + (1 + sheet.square().sum(dim=1, keepdim=True)).sqrt()))
    return np.asarray(ball.mobius_add(-ball.einstein_midpoint(disk), disk))
