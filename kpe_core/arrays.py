"""The kinds of array that pass between folders."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Weights = Mapping[str, NDArray[Any]]


def first_places(numbers: Indices) -> Indices:
    """Where each of the distinct `numbers` first stands, as ``np.unique`` gives it, but without sorting them."""
    places = np.full(numbers.max(initial=-1) + 1, len(numbers))
    np.minimum.at(places, numbers, np.arange(len(numbers)))
    return places[places < len(numbers)]
