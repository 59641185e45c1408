"""The ranks of a document's phrases at every layer and mix, and what one head sees in it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Ranks:
    """`gold` is [phrases], and `ranks` is [phrases, columns], counted from 1. Column `last` is the last layer."""

    columns: tuple[str, ...]
    last: int
    phrases: tuple[str, ...]
    gold: NDArray[np.bool_]
    ranks: NDArray[np.intp]

    def notable(self, top: int, most: int = 30) -> list[int]:
        """The phrases that are gold or in the `top` of some column, at most `most`, in the last layer's order."""
        best = self.ranks.min(axis=1)
        wanted = [
            phrase for phrase in np.lexsort((best, ~self.gold)).tolist() if self.gold[phrase] or best[phrase] <= top
        ]
        return sorted(wanted[:most], key=lambda phrase: self.ranks[phrase, self.last])


@dataclass(frozen=True, eq=False)
class HeadAttention:
    """One head on some `words`: the share that each gives to each, [from, to], and the `ranks` that it gives."""

    words: tuple[str, ...]
    attention: NDArray[np.float32]
    ranks: Ranks
