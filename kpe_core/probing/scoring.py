"""The scorers' functions, each from a `View` to [mixes, occurrences], and many of them on one document's states."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from kpe_core.arrays import Floats
from kpe_core.probing.scorers import ATTENTION, GLOBAL, JOINTGL, LOCAL
from kpe_core.probing.states import Reading, States
from kpe_core.probing.view import Mixed, View
from kpe_core.rankers.baselines import sifrank as sif
from kpe_core.rankers.jointgl.graph import PhraseGraph
from kpe_core.rankers.jointgl.ranker import Rescaling

Score = Callable[[View], Tensor]
_NUMBERS_AT_ONCE = 200_000  # Mixes are scored in groups whose words fit a processor's cache.


def embedrank(view: View) -> Tensor:
    """The cosine between the mean of an occurrence's words and the mean of all words."""
    mixed = view.mixed
    document = mixed.weights @ mixed.states.moments.sums / max(1, mixed.states.moments.count)
    phrases = mixed.means(torch.ones(len(mixed.reading.rows)))
    return torch.cosine_similarity(view.rescaled(phrases), view.rescaled(document[:, None]), dim=-1)


def sifrank(view: View) -> Tensor:
    """As the method `sifrank` scores."""
    mixed, candidates = view.mixed, view.mixed.reading.candidates
    weights, topical = mixed.reading.rarity
    document = (weights * topical) @ mixed.words / (weights @ topical).clamp_min(1e-9)
    scores = sif.likeness(candidates, view.rescaled(mixed.means(weights)), view.rescaled(document[:, None])[:, 0])
    return scores[:, candidates.phrases]


def attention(view: View) -> Tensor:
    """As the method `samrank` scores, by the mean of a layer's heads. No transform touches it."""
    mixed = view.mixed
    assert mixed.states.attention is not None
    return torch.from_numpy(mixed.reading.attended((mixed.weights @ mixed.states.attention.mean(dim=1)).numpy()))


# The scorers that need no training.
FUNCTIONS: dict[str, Score] = {
    JOINTGL: lambda view: view.terms.score,
    GLOBAL: lambda view: view.terms.relevance,
    LOCAL: lambda view: view.terms.salience,
    "jointgl-position": lambda view: view.terms.position.expand_as(view.terms.relevance),
    "embedrank": embedrank,
    "sifrank": sifrank,
    ATTENTION: attention,
}


def scores_of(
    reading: Reading,
    states: States,
    weights: Tensor,
    rescalings: Sequence[Rescaling | None],
    graph: PhraseGraph,
    scorers: Sequence[Score] = (FUNCTIONS[JOINTGL], FUNCTIONS[GLOBAL], FUNCTIONS[LOCAL]),
) -> Floats:
    """[rescalings, scorers, mixes, occurrences] under `weights` [mixes, layers]; a rescaling is [mixes, width]."""
    scores = np.empty((len(rescalings), len(scorers), len(weights), len(reading.candidates)))
    step = max(1, _NUMBERS_AT_ONCE // max(1, states.words[0].numel()))
    for first in range(0, len(weights) if len(reading.candidates) else 0, step):
        some = slice(first, first + step)
        mixed = Mixed(reading, states, weights[some])
        for index, whole in enumerate(rescalings):
            view = View(mixed, whole and Rescaling(whole.shift[some], whole.scale[some]), graph)
            scores[index, :, some] = [score(view).numpy() for score in scorers]
    return scores
