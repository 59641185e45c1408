"""HyperMatch's matching on frozen states (Eq. 14-17), for many layers and seeds at once.

One projection takes a phrase to the tangent space and another a word. The exponential map puts both in the ball, the
document is the Einstein midpoint of its words, and a phrase scores minus its squared distance to the document. Flat
space is the same at curvature 0. Eq. 17's linear term is left out, so that only the distance ranks.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from kpe_core.geometry import ball

CURVATURES = {"ball": 1.0, "flat": 0.0}
_START_NORM = 0.1  # Of a tangent vector. So near the centre, the two geometries start out alike.
_LARGEST_NORM = 6.0  # Beyond it, float32 cannot tell a point from the rim.


@dataclass(frozen=True, eq=False)
class MatchingExample:
    """One document's standardized `phrases` and `words`, [layers, n, width] each, and its [phrases, 2] `labels`.

    The second column of labels is the control's.
    """

    phrases: Tensor
    words: Tensor
    labels: Tensor


class Batch:
    """Some examples end to end. A membership is [documents, n], and says which rows belong to which document."""

    def __init__(self, examples: Sequence[MatchingExample]) -> None:
        self.phrases = torch.cat([example.phrases for example in examples], dim=1).float()
        self.words = torch.cat([example.words for example in examples], dim=1).float()
        self.labels = torch.cat([example.labels for example in examples])
        self.sizes = [len(example.labels) for example in examples]
        self.phrase_membership = _membership(self.sizes)
        self.word_membership = _membership([example.words.shape[1] for example in examples])
        self.mean_words = (self.word_membership / self.word_membership.sum(dim=1, keepdim=True)) @ self.words


def _membership(sizes: Sequence[int]) -> Tensor:
    return torch.eye(len(sizes)).repeat_interleave(torch.tensor(sizes), dim=1)


@dataclass(frozen=True)
class Trial:
    """One of a matcher's independent models. With `control`, it learns the shuffled labels."""

    seed: int
    learning_rate: float
    control: bool = False


class Matcher(nn.Module):
    """An independent model for each layer and each of `trials`, in one geometry and dimension.

    Train it with Adam at a rate of 1. Each trial's weights are kept divided by its learning rate. Adam's steps do not
    depend on the size of the gradient, so that gives each trial its own rate.
    """

    def __init__(self, geometry: str, dimension: int, trials: Sequence[Trial], *, layers: int, width: int) -> None:
        super().__init__()
        self._curvature, self._dimension = CURVATURES[geometry], dimension
        self.trials = len(trials)
        self._rates = torch.tensor([trial.learning_rate for trial in trials])[:, None]
        self._label_columns = [int(trial.control) for trial in trials]
        starts = []
        for trial in trials:
            start = torch.randn(layers, width, dimension, generator=torch.Generator().manual_seed(trial.seed))
            starts.append(start * _START_NORM / math.sqrt(width * dimension) / trial.learning_rate)
        self.phrase_projection = nn.Parameter(torch.cat(starts, dim=-1))
        self.word_projection = nn.Parameter(torch.cat(starts, dim=-1))  # W_h

    def forward(self, batch: Batch) -> Tensor:
        """[layers, phrases, trials]: minus the squared distance from each phrase to its document (Eq. 17)."""
        phrases = ball.expmap0(self._tangents(batch.phrases, self.phrase_projection), c=self._curvature)  # Eq. 14
        documents = self._documents(batch)
        beside = (batch.phrase_membership.T @ documents.flatten(2)).view_as(phrases)
        return -(ball.distance(phrases, beside, c=self._curvature) ** 2)

    def loss(self, batch: Batch) -> Tensor:
        """The cross-entropy of each document's gold phrases under a softmax of the scores, summed over all models."""
        scores, labels = self(batch), batch.labels[:, self._label_columns]
        total = torch.zeros(())
        for document_scores, gold in zip(scores.split(batch.sizes, dim=1), labels.split(batch.sizes), strict=True):
            total = total - (document_scores.log_softmax(dim=1) * gold / gold.sum(dim=0).clamp_min(1)).sum()
        return total

    def _tangents(self, vectors: Tensor, projection: Tensor) -> Tensor:
        """[layers, n, width] -> [layers, n, trials, dimension]"""
        return (vectors @ projection).view(*vectors.shape[:2], -1, self._dimension) * self._rates

    def _documents(self, batch: Batch) -> Tensor:
        """Eq. 15-16: [layers, documents, trials, dimension]."""
        if not self._curvature:  # The mean of the projections is the projection of the mean.
            return self._tangents(batch.mean_words, self.word_projection)
        return midpoints(self._tangents(batch.words, self.word_projection), batch.word_membership)


def midpoints(tangents: Tensor, membership: Tensor) -> Tensor:
    """Each document's Einstein midpoint of exp_0(`tangents`), at curvature 1: [layers, words or documents, trials, d].

    For a tangent v of norm r, Eq. 7's γ is cosh 2r, and γ x_K is v sinh(2r) / r. That spares mapping every word.
    """
    norms = tangents.norm(dim=-1, keepdim=True).clamp_min(1e-9)
    radii = 2 * norms.clamp_max(_LARGEST_NORM)
    terms = (tangents * (radii.sinh() / norms), radii.cosh())
    sums = [(membership @ term.flatten(2)).unflatten(2, term.shape[2:]) for term in terms]
    return ball.midpoint_of_sums(torch.cat(sums, dim=-1).double(), tangents.dtype)
