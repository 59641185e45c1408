"""Why a layer scores as it does: outlier dimensions, anisotropy, and how far its terms track phrase length."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from kpe_core.arrays import Floats
from kpe_core.probing.run import Diagnostics
from kpe_core.probing.scorers import ALWAYS
from kpe_core.probing.states import Reading, States
from kpe_core.rankers.jointgl.ranker import Rescaling

_WORDS_A_DOCUMENT = 6
_LARGEST = 5


class Observer:
    """Gathers the diagnostics of one transform, document by document. `rescaling` is [layers, width]."""

    def __init__(self, rescaling: Rescaling) -> None:
        self._rescaling = rescaling
        self._directions = torch.zeros_like(rescaling.scale, dtype=torch.float64)
        self._words = 0
        self._correlations = np.zeros((len(ALWAYS), len(rescaling.scale)))
        self._documents = np.zeros_like(self._correlations)

    def add(self, reading: Reading, states: States, scores: Floats) -> None:
        """`scores` is [terms, layers, occurrences]. A few words, evenly spread, stand for the document."""
        inside = (reading.owners < len(reading.candidates)).nonzero().flatten()
        if not len(inside):
            return
        sample = states.words[:, inside[:: -(-len(inside) // _WORDS_A_DOCUMENT)]]
        self._directions += torch.nn.functional.normalize(self._rescaling(sample), dim=-1).sum(dim=1)
        self._words += sample.shape[1]
        lengths = reading.candidates.lengths - reading.candidates.lengths.mean()
        scores = scores - scores.mean(axis=-1, keepdims=True)
        spread = np.linalg.norm(scores, axis=-1) * np.linalg.norm(lengths)
        self._correlations += scores @ lengths / np.where(spread > 0, spread, np.inf)
        self._documents += spread > 0

    def result(self, mean: Tensor, deviation: Tensor) -> dict[str, Floats]:
        """This transform's part of each of the `Diagnostics`."""
        sizes = (mean - self._rescaling.shift).hypot(deviation) * self._rescaling.scale
        largest = sizes.topk(_LARGEST)
        # The cosines of all pairs sum to the squared length of the sum of the directions, less each with itself.
        cosines = (self._directions**2).sum(dim=-1) - self._words
        return {
            "dimensions": largest.indices.numpy(),
            "sizes": largest.values.numpy(),
            "typical": sizes.median(dim=-1).values.numpy(),
            "anisotropy": cosines.numpy() / max(1, self._words * (self._words - 1)),
            "tracking": (self._correlations / self._documents.clip(min=1)).T,
        }


def gathered(observers: Sequence[Observer], mean: Tensor, deviation: Tensor) -> Diagnostics:
    """The diagnostics of one observer a transform, given the layers' `mean` and `deviation`."""
    parts = [observer.result(mean, deviation) for observer in observers]
    return Diagnostics(**{name: np.stack([part[name] for part in parts]) for name in parts[0]})  # type: ignore[arg-type]
