"""JointGL (Liang et al. 2021), as its released code runs it, on any layer or mix of layers."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from kpe_core.encoder import Encoder
from kpe_core.errors import KpeError
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import Candidates, noun_phrases
from kpe_core.text.words import Words

# Above this many occurrences, each is joined to this many others, evenly spread, and its salience is scaled up.
FULL_GRAPH = 2_000


@dataclass(frozen=True, kw_only=True)
class Graph:
    """α tilts the boundary distance toward the start, β sets the edge threshold, λ weighs edges toward the boundary."""

    alpha: float = 1.2
    beta: float = 0.1
    lam: float = 0.9


@dataclass(frozen=True, eq=False)
class Terms:
    """The three factors of the score, one entry an occurrence."""

    relevance: Tensor
    salience: Tensor
    position: Tensor

    @property
    def score(self) -> Tensor:
        """Their product."""
        return self.relevance * self.salience * self.position


def phrase_vectors(words: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
    """[words, width] -> [occurrences, width]: the element-wise maximum over each occurrence's words."""
    vectors = words[starts]
    for offset in range(1, int((ends - starts).max()) if len(starts) else 0):
        longer = (starts + offset < ends).nonzero().flatten()
        vectors[longer] = torch.maximum(vectors[longer], words[starts[longer] + offset])
    return vectors


def score_terms(phrases: Tensor, document: Tensor, graph: Graph) -> Terms:
    """Score occurrences [n, width], in reading order, against the document [width]."""
    if not len(phrases):
        return Terms(*torch.empty(3, 0, dtype=torch.float64))
    manhattan = torch.cat([(rows - document).abs().sum(dim=1) for rows in phrases.split(FULL_GRAPH)])
    position = (1 / torch.arange(1, len(phrases) + 1, dtype=torch.float64)).softmax(dim=0)
    return Terms(1 / manhattan.double().clamp_min(1e-9), _salience(phrases, graph).double(), position)


def _salience(phrases: Tensor, graph: Graph) -> Tensor:
    """Σ over j ≠ i of max(e(i, j) - θ, 0), weighted 1 where i is nearer a boundary than j, and λ otherwise."""
    count = len(phrases)
    index = torch.arange(count)
    boundary = torch.minimum(index.double(), graph.alpha * (count - index.double()))
    others = index if count <= FULL_GRAPH else torch.linspace(0, count - 1, FULL_GRAPH, dtype=torch.float64).long()
    columns = phrases[others].T
    blocks = index.split(FULL_GRAPH)
    kept = [phrases @ columns] if len(blocks) == 1 else []  # A larger graph is computed twice rather than held.
    lowest = min(float(edges.min()) for edges in kept or (phrases[rows] @ columns for rows in blocks))
    highest = float(phrases.norm(dim=1).max()) ** 2  # No dot product exceeds the largest on the diagonal.
    threshold = lowest + graph.beta * (highest - lowest)
    sums = []
    for rows in blocks:
        edges = (kept[0] if kept else phrases[rows] @ columns).sub_(threshold).clamp_min_(0)
        weights = torch.where(boundary[rows, None] < boundary[others], 1.0, graph.lam)
        sums.append((edges * weights.masked_fill_(rows[:, None] == others, 0)).sum(dim=1))
    return torch.cat(sums) * (count / len(others))


def to_ranking(candidates: Candidates, phrases: Tensor, terms: Terms) -> Ranking:
    """The ranking that `terms` give."""
    return Ranking(
        candidates=candidates,
        scores=terms.score.numpy(),
        terms={
            "global relevance": terms.relevance.numpy(),
            "local salience": terms.salience.numpy(),
            "position weight": terms.position.numpy(),
        },
        vectors=lambda occurrences: phrases.numpy()[occurrences].astype(np.float64),
        lists_repeats=True,
    )


def layer_weights(layers: Mapping[int, float] | None, last: int) -> Tensor:
    """A weight for each of layers 0 to `last`; by default the last layer alone."""
    weights = torch.zeros(last + 1)
    for layer, weight in ({last: 1.0} if layers is None else layers).items():
        if not 0 <= layer <= last:
            raise KpeError(f"This encoder has no layer {layer}. Choose from 0 (the embeddings) to {last}.")
        weights[layer] = weight
    if not weights.any() or not weights.isfinite().all():
        raise KpeError("The layer mix is empty. Give at least one layer a finite weight other than 0.")
    return weights


class JointGL:
    """Ranks noun phrases by global relevance, local salience and position."""

    def __init__(
        self, encoder: Encoder, *, layers: Mapping[int, float] | None = None, graph: Graph | None = None
    ) -> None:
        self.encoder = encoder
        self._weights = layer_weights(layers, encoder.layers)
        self._graph = graph or Graph()

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Layers are mixed window by window, so that only one vector a word is ever held."""
        windows = self.encoder.windows(words, first_only=first_window)
        if first_window and windows:
            words = words.first(windows[0].end)
        candidates = noun_phrases(words)
        mixed = torch.empty(len(words), self.encoder.width)
        document = torch.zeros(self.encoder.width)
        for window, states in zip(windows, self.encoder.stream(windows), strict=True):
            mixed[window.start : window.end] = self._weights @ states.words
            document += self._weights @ states.cls[0] / len(windows)
        phrases = phrase_vectors(mixed, torch.from_numpy(candidates.starts), torch.from_numpy(candidates.ends))
        return to_ranking(candidates, phrases, score_terms(phrases, document, self._graph))
