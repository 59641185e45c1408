"""JointGL's three settings, apart from the ranker so that pages can read them without importing torch."""

import math
from dataclasses import dataclass

from kpe_core.errors import KpeError


@dataclass(frozen=True, kw_only=True)
class PhraseGraph:
    """α tilts the boundary distance toward the start, β sets the edge threshold, λ weighs edges toward the boundary."""

    alpha: float = 1.2
    beta: float = 0.1
    lam: float = 0.9

    def __post_init__(self) -> None:
        if not 0 < self.alpha < math.inf:
            raise KpeError(f"α is {self.alpha}. Choose a number above 0; the paper's is 1.2.")
        if not 0 <= self.beta < 1:
            raise KpeError(f"β is {self.beta}. Choose it from 0 to just under 1, at which no edge is left.")
        if not 0 <= self.lam <= 1:
            raise KpeError(f"λ is {self.lam}. Choose it from 0 to 1.")
