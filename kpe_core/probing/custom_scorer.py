"""A user's function as a scorer: it is handed one layer at a time, as NumPy arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kpe_core.errors import KpeError

if TYPE_CHECKING:
    from torch import Tensor

    from kpe_core.probing.view import View


@dataclass(frozen=True, eq=False)
class Layer:
    """One document in one layer or mix: `words` [words, width], `document` [width], `phrases` [candidates, width]."""

    words: NDArray[np.float32]
    document: NDArray[np.float32]
    phrases: NDArray[np.float32]


class Candidate(NamedTuple):
    """An occurrence of a noun phrase, which is ``words[start:end]`` of a `Layer`."""

    text: str
    start: int
    end: int


CustomScorer = Callable[[Layer, Sequence[Candidate]], ArrayLike]


def custom_scores(name: str, function: CustomScorer, view: "View") -> "Tensor":
    """[mixes, occurrences]. The function gets copies, which it may change."""
    import torch

    occurrences = view.mixed.reading.candidates
    bounds = enumerate(zip(occurrences.starts.tolist(), occurrences.ends.tolist(), strict=True))
    candidates = tuple(Candidate(occurrences.text(index), start, end) for index, (start, end) in bounds)
    parts = (view.rescaled(part).numpy() for part in (view.mixed.words, view.document[:, None], view.mixed.phrases))
    scores = []
    for words, document, phrases in zip(*parts, strict=True):
        returned = np.asarray(function(Layer(words.copy(), document[0].copy(), phrases.copy()), candidates))
        if returned.shape != (len(candidates),) or returned.dtype.kind not in "biuf" or np.isnan(returned).any():
            raise KpeError(
                f"The scorer {name} must return a number, other than NaN, for each of the {len(candidates)} "
                f"candidates. It returned {returned.dtype} of shape {returned.shape}."
            )
        scores.append(returned.astype(np.float64))
    return torch.from_numpy(np.stack(scores))
