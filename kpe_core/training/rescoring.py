"""Fit a step of the second stage: a softmax regression over each document's best phrases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from kpe_core.arrays import Floats, Indices
from kpe_core.rankers.hypermatch.phrase_cues import PhraseCues
from kpe_core.rankers.hypermatch.second_stage import cue

POOL = 200  # A document's best phrases, among which a step learns.


@dataclass(frozen=True, eq=False, kw_only=True)
class PhrasePool:
    """Some `phrases` of a document, which of them are `right`, and all its phrases' `logits` before the step.

    `rivalry` is how much each counts as a rival of the right ones, and `weight` how much the document counts.
    """

    cues: PhraseCues
    logits: Floats
    phrases: Indices
    right: NDArray[np.bool_]
    rivalry: Floats | float = 1.0
    weight: float = 1.0


def fit_weights(
    pools: Sequence[PhrasePool], names: Sequence[str], pull: float, direction: Mapping[str, float] | None = None
) -> dict[str, float]:
    """The weights of the cues `names` that give the right phrases the largest shares of their pools' softmax.

    `pull` is the L2 penalty. Any multiple of the weights in `direction` is penalized as one small weight.
    """
    pools = [pool for pool in pools if pool.right.any()]
    if not pools:
        return dict.fromkeys(names, 0.0)
    basis = np.column_stack([np.eye(len(names)), [2 * (direction or {}).get(name, 0.0) for name in names]])
    tables = [np.column_stack([cue(name, pool.cues, pool.logits)[pool.phrases] for name in names]) for pool in pools]
    values = np.concatenate(tables) @ basis
    offsets = np.concatenate([pool.logits[pool.phrases] + np.log(pool.rivalry) for pool in pools])
    targets = np.concatenate([pool.weight * pool.right / pool.right.sum() for pool in pools])
    sizes = [len(pool.phrases) for pool in pools]
    firsts = np.cumsum([0, *sizes[:-1]])
    document_weights = np.repeat([pool.weight for pool in pools], sizes)

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        logits = offsets + values @ weights
        log_shares = logits - np.repeat(np.logaddexp.reduceat(logits, firsts), sizes)
        loss = pull * weights @ weights - targets @ log_shares
        return float(loss), 2 * pull * weights + values.T @ (document_weights * np.exp(log_shares) - targets)

    best = minimize(loss_and_gradient, np.zeros(basis.shape[1]), jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 3) for name, weight in zip(names, basis @ best, strict=True)}
