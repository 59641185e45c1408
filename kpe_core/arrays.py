"""The two kinds of array that pass between folders."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Weights = Mapping[str, NDArray[Any]]
