"""The ranks of a document's phrases at every layer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Ranks:
    """`gold` is [phrases], and `ranks` is [phrases, layers], counted from 1."""

    phrases: tuple[str, ...]
    gold: NDArray[np.bool_]
    ranks: NDArray[np.intp]

    def notable(self, top: int, most: int = 30) -> list[int]:
        """The phrases that are gold or in the `top` of some layer, at most `most`, in the last layer's order."""
        best = self.ranks.min(axis=1)
        wanted = [
            phrase for phrase in np.lexsort((best, ~self.gold)).tolist() if self.gold[phrase] or best[phrase] <= top
        ]
        return sorted(wanted[:most], key=lambda phrase: self.ranks[phrase, -1])
