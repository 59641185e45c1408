"""One document's states under some mixes of layers and one transform, as a scorer sees them."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from kpe_core.probing.states import Reading, States
from kpe_core.rankers.jointgl.graph import PhraseGraph
from kpe_core.rankers.jointgl.ranker import JointGLTerms, Rescaling, phrase_vectors, score_terms


@dataclass(frozen=True, eq=False)
class Mixed:
    """The states under `weights` [mixes, layers]. What several scorers or transforms read is worked out once."""

    reading: Reading
    states: States
    weights: Tensor

    @cached_property
    def words(self) -> Tensor:
        """[mixes, the reading's rows, width], from only the layers that have a weight."""
        used = self.weights.any(dim=0).nonzero().flatten().tolist()
        layers, weights = self.states.words[used[0] : used[-1] + 1], self.weights[:, used[0] : used[-1] + 1]
        if len(layers) == len(weights) and torch.equal(weights, torch.eye(len(weights))):
            return layers
        return (weights @ layers.flatten(1)).view(len(weights), *layers.shape[1:])

    @cached_property
    def phrases(self) -> Tensor:
        """[mixes, occurrences, width]: the element-wise maximum of each one's words."""
        candidates = self.reading.candidates
        starts = torch.searchsorted(self.reading.rows, torch.from_numpy(candidates.starts))
        return phrase_vectors(self.words, starts, starts + torch.from_numpy(candidates.lengths))

    def means(self, weights: Tensor) -> Tensor:
        """[mixes, occurrences, width]: the mean of each one's words, under `weights` [rows]."""
        count, owners = len(self.reading.candidates), self.reading.owners
        sums = torch.zeros(len(self.weights), count + 1, self.words.shape[-1])
        totals = torch.zeros(count + 1).index_add_(0, owners, weights)
        return sums.index_add_(1, owners, self.words * weights[:, None])[:, :-1] / totals[:-1, None]


@dataclass(frozen=True, eq=False)
class View:
    """`rescaling` is the transform, [mixes, width], if there is one."""

    mixed: Mixed
    rescaling: Rescaling | None
    graph: PhraseGraph

    def rescaled(self, vectors: Tensor) -> Tensor:
        """[mixes, n, width], transformed. That gives the same after a maximum or a mean of words as before it."""
        return self.rescaling(vectors) if self.rescaling else vectors

    @property
    def document(self) -> Tensor:
        """[mixes, width], before the transform."""
        return self.mixed.weights @ self.mixed.states.document

    @cached_property
    def terms(self) -> JointGLTerms:
        """JointGL's three factors."""
        return score_terms(self.mixed.phrases, self.document, self.graph, self.rescaling)
