"""JointGL's terms for many mixes and transforms of one document's states."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from kpe_core.probing.settings import TERMS
from kpe_core.probing.states import Reading, States
from kpe_core.rankers.jointgl.graph import Graph
from kpe_core.rankers.jointgl.ranker import Rescaling, phrase_vectors, score_terms
from kpe_core.runtime.arrays import Floats

_NUMBERS_AT_ONCE = 200_000  # Mixes are scored in groups whose words fit a processor's cache.


def term_scores(
    reading: Reading, states: States, weights: Tensor, rescalings: Sequence[Rescaling | None], graph: Graph
) -> Floats:
    """[rescalings, terms, mixes, occurrences] under `weights` [mixes, layers]; a rescaling is [mixes, width]."""
    lengths = torch.from_numpy(reading.candidates.lengths)
    ends = lengths.cumsum(0)  # Candidates do not overlap, so their words follow one another in `states`.
    scores = np.empty((len(rescalings), len(TERMS), len(weights), len(lengths)))
    step = max(1, _NUMBERS_AT_ONCE // max(1, states.words[0].numel()))
    for first in range(0, len(weights), step):
        some = slice(first, first + step)
        phrases = phrase_vectors(_mixed(states.words, weights[some]), ends - lengths, ends)
        document = weights[some] @ states.document
        for index, whole in enumerate(rescalings):
            terms = score_terms(phrases, document, graph, whole and Rescaling(whole.shift[some], whole.scale[some]))
            scores[index, :, some] = torch.stack([terms.score, terms.relevance, terms.salience]).numpy()
    return scores


def _mixed(words: Tensor, weights: Tensor) -> Tensor:
    """[layers, words, width] -> [mixes, words, width], reading only the layers that have a weight."""
    used = weights.any(dim=0).nonzero().flatten().tolist()
    layers, weights = words[used[0] : used[-1] + 1], weights[:, used[0] : used[-1] + 1]
    if len(layers) == len(weights) and torch.equal(weights, torch.eye(len(weights))):
        return layers
    return (weights @ layers.flatten(1)).view(len(weights), *words.shape[1:])
