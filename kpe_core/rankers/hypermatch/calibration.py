"""From scores to the chance that an author would choose a phrase."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np
from numpy.typing import NDArray

from kpe_core.arrays import Floats, Indices
from kpe_core.rankers.ranking import Ranked, Ranking

_RIVALS = 100
_LENGTHS = (20, 1_200)  # Words. No labelled documents say what happens beyond these.
_PULL = 1.0  # Towards the uncalibrated weights. It matters only when there are a few documents.


def log_shares(ranking: Ranking, occurrences: Indices, logit_scale: float) -> Floats:
    """The log of each occurrence's softmax share among the best phrases.

    The losses only compare phrases of one document, so a score says nothing until it is set against its rivals.
    """
    rivals = float(np.logaddexp.reduce(ranking.scores[ranking.best[:_RIVALS]] * logit_scale))
    return ranking.scores[occurrences] * logit_scale - rivals


def evidence(ranking: Ranking, occurrences: Indices, logit_scale: float) -> Floats:
    """[occurrences, 3]: 1, the log share, and the text's log length."""
    share = log_shares(ranking, occurrences, logit_scale)
    length = math.log(np.clip(len(ranking.candidates.words), *_LENGTHS) / 200)
    return np.stack([np.ones_like(share), share, np.full_like(share, length)], axis=1)


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: the weights of a logistic regression on `evidence`. A better score never has less confidence."""

    intercept: float = 1.0
    share: float = 1.0
    length: float = 0.0

    def confidence(self, rows: Floats) -> Floats:
        """The chance, from 0 to 1, for each row of `evidence`."""
        return np.exp(-np.logaddexp(0, -rows @ (self.intercept, self.share, self.length)))

    def mixed_with(self, other: "Calibration", share: float) -> "Calibration":
        """`share` of `other`'s weights, and the rest of these."""
        pairs = zip(astuple(self), astuple(other), strict=True)
        return Calibration(*((1 - share) * mine + share * theirs for mine, theirs in pairs))

    def shifted_to(self, rows: Floats, chosen: NDArray[np.bool_]) -> "Calibration":
        """The same slopes, with the intercept that makes the mean confidence of `rows` the share that was `chosen`."""
        from scipy.optimize import minimize_scalar

        def gap(intercept: float) -> float:
            return abs(float(replace(self, intercept=intercept).confidence(rows).mean() - chosen.mean()))

        bounds = (self.intercept - 5, self.intercept + 5)
        return replace(self, intercept=round(float(minimize_scalar(gap, bounds=bounds).x), 4))

    @classmethod
    def fit(cls, rows: Floats, chosen: NDArray[np.bool_]) -> "Calibration":
        """The weights under which it is likeliest that just the `chosen` ones of `rows` were."""
        from scipy.optimize import minimize

        start = np.array(list(vars(cls()).values()))

        def cost(weights: Floats) -> float:
            logits = rows @ weights
            return float((np.logaddexp(0, logits) - chosen * logits).sum() + _PULL * ((weights - start) ** 2).sum())

        best: Sequence[float] = minimize(cost, start, bounds=[(None, None), (0.01, None), (None, None)]).x
        return cls(*(round(float(weight), 4) for weight in best))


def calibrated(ranking: Ranked, calibration: Calibration | None, logit_scale: float) -> Ranked:
    """`ranking`, with the confidence that `calibration` gives its scores."""
    if calibration is None:
        return ranking
    return replace(ranking, confidence=lambda some: calibration.confidence(evidence(ranking, some, logit_scale)))
