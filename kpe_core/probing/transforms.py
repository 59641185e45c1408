"""The transforms, each a rescaling made from the mean and deviation of a corpus's words."""

import torch
from torch import Tensor

from kpe_core.probing.settings import OUTLIERS, Transform
from kpe_core.rankers.jointgl.ranker import Rescaling


def rescaling(transform: Transform, mean: Tensor, deviation: Tensor) -> Rescaling:
    """`mean` and `deviation` are [..., width]. An outlier dimension is one of the largest by root mean square."""
    shift = mean if transform in ("centre", "standardize") else torch.zeros_like(mean)
    scale = torch.ones_like(mean)
    if transform == "standardize":  # A dimension that varies only by rounding stays out of the score.
        scale = torch.where(deviation > 1e-3 * mean.abs(), 1 / deviation, 0)
    if transform == "drop-outliers":
        scale.scatter_(-1, mean.hypot(deviation).topk(OUTLIERS).indices, 0)
    return Rescaling(shift, scale)
