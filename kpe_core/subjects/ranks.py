"""Order among scores. Ties keep their order, so that a result never depends on the machine."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kpe_core.arrays import Indices


def best(scores: NDArray[Any], count: int) -> Indices:
    """The positions of the `count` highest scores, best first."""
    if count >= len(scores):
        return np.argsort(-scores, kind="stable")
    contenders = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]


def log_ranks(scores: NDArray[Any]) -> NDArray[np.float64]:
    """The logarithm of each score's rank, from 0 for the highest. Equal scores share the lowest of their ranks."""
    return np.log(len(scores) - np.searchsorted(np.sort(scores), scores), dtype=np.float64)
