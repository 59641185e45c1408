"""A linear probe on each layer or mix, and its control task.

It is a ridge regression, so that training is one pass of sums and has one answer. Vectors and labels are centred within
each document, since only their order there counts, and each dimension is standardized, so no transform is applied.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from kpe_core.probing.judge import Judge
from kpe_core.probing.passes import EncodedCorpus
from kpe_core.probing.run import FOLDS, Counts
from kpe_core.probing.states import States
from kpe_core.probing.view import Mixed

_PENALTY = 2.0  # Times the width.


@dataclass(frozen=True, eq=False)
class Probes:
    """`vectors` is [folds, mixes, width, 2], for the labels and for the control's. Document i takes fold i % folds."""

    weights: Tensor
    vectors: Tensor

    @classmethod
    def trained(cls, weights: Tensor, corpus: EncodedCorpus, *, cross_validated: bool) -> "Probes":
        """Under the mixes `weights`. If `cross_validated`, each fold's probe has seen only the other folds."""
        folds, width = min(FOLDS, len(corpus.documents)) if cross_validated else 1, corpus.encoder.width
        sums = torch.zeros(folds, len(weights), width, width + 2)  # Xᵀ·[X, y]
        sizes = torch.zeros(folds)
        for index, states in corpus.states("Training the probes"):
            if len(corpus.readings[index].candidates):
                labels = torch.from_numpy(
                    np.stack([judge.right[0] for judge in _judges(corpus, index)], axis=1)
                ).float()
                phrases = _phrases(corpus, index, states, weights)
                phrases = phrases - phrases.mean(dim=1, keepdim=True)
                sums[index % folds].baddbmm_(phrases.mT, torch.cat([phrases, labels.expand(len(weights), -1, -1)], 2))
                sizes[index % folds] += len(labels)
        vectors = torch.empty(folds, len(weights), width, 2)
        for fold in range(folds):
            seen = torch.arange(folds) != fold if cross_validated else torch.tensor([True])
            for mix in range(len(weights)):
                vectors[fold, mix] = _solved(sums[seen, mix].sum(dim=0).double(), float(sizes[seen].sum()))
        return cls(weights, vectors)

    def counts(self, corpus: EncodedCorpus) -> Counts:
        """[documents, 2, mixes, protocols, 2, cutoffs]: the probe's, and its control's."""
        counts = {}
        for index, states in corpus.states("Scoring the probes"):
            scores = _phrases(corpus, index, states, self.weights) @ self.vectors[index % len(self.vectors)]
            pairs = zip(_judges(corpus, index), scores.permute(2, 0, 1).double().numpy(), strict=True)
            counts[index] = np.stack([judge.count(ordering, lists_repeats=False) for judge, ordering in pairs])
        return np.stack([counts[index] for index in sorted(counts)])


def _phrases(corpus: EncodedCorpus, index: int, states: States, weights: Tensor) -> Tensor:
    return Mixed(corpus.readings[index], states, weights).phrases


def _judges(corpus: EncodedCorpus, index: int) -> tuple[Judge, Judge]:
    return corpus.judges[index], corpus.judges[index].shuffled()


def _solved(sums: Tensor, size: float) -> Tensor:
    products, targets = sums[:, :-2], sums[:, -2:]
    variances = (products.diagonal() / max(1.0, size)).clamp_min(1e-9)
    solution: Tensor = torch.linalg.solve(products + torch.diag(_PENALTY * len(products) * variances), targets)
    return solution.float()
