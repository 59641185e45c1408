"""From the ball to the disk for many points: umap-learn's hyperboloid output."""

import threading
import warnings

import numpy as np
import torch

from kpe_core.geometry import ball
from kpe_core.runtime.arrays import Floats

_NEIGHBOURS = 15
_one_at_a_time = threading.Lock()  # Concurrent calls into numba can abort the process.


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
