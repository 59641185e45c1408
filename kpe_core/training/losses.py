"""Losses over one document's phrases: `scores` is [phrases], and `positive` marks the gold ones."""

import torch
from torch import Tensor
from torch.nn import functional


def phrase_scores(scores: Tensor, phrases: Tensor, count: int) -> Tensor:
    """[occurrences] -> [count]: a phrase scores as its best occurrence."""
    return scores.new_zeros(count).scatter_reduce(0, phrases, scores, "amax", include_self=False)


def triplet_loss(scores: Tensor, positive: Tensor, margin: float) -> Tensor:
    """Eq. 18, averaged over all pairs of a positive and a negative. `margin` is δ / √d_h."""
    return (margin - scores[positive, None] + scores[~positive]).clamp_min(0).mean()


def softmax_loss(scores: Tensor, positive: Tensor) -> Tensor:
    """The cross-entropy of each positive against all the negatives, which dwells on the hardest of them."""
    return functional.softplus(torch.logsumexp(scores[~positive], dim=0) - scores[positive]).mean()


def classifier_loss(scores: Tensor, positive: Tensor) -> Tensor:
    """Chunking-KPE's loss: is each phrase a keyphrase or not?"""
    return functional.binary_cross_entropy_with_logits(scores, positive.to(scores.dtype))


def distillation_loss(scores: Tensor, taught: Tensor) -> Tensor:
    """The cross-entropy from a teacher's softmax over the phrases (Hinton et al. 2015)."""
    return functional.cross_entropy(scores, taught.softmax(dim=0))
