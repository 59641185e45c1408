"""JointGL (Liang et al. 2021), as its released code runs it, on any layer or mix of layers."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from kpe_core.encoders.encoder import Encoder, shared_encoder
from kpe_core.errors import KpeError
from kpe_core.rankers.jointgl.graph import PhraseGraph
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import Candidates, noun_phrases
from kpe_core.text.words import Words

# Above this many occurrences, each is joined to this many others, evenly spread, and its salience is scaled up.
FULL_GRAPH = 2_000
TUNED_RECIPE = Path(__file__).with_name("tuned.json")


@dataclass(frozen=True, eq=False)
class JointGLTerms:
    """The three factors of the score, [..., occurrences]."""

    relevance: Tensor
    salience: Tensor
    position: Tensor

    @property
    def score(self) -> Tensor:
        """Their product."""
        return self.relevance * self.salience * self.position


@dataclass(frozen=True, eq=False)
class Rescaling:
    """(x - shift) · scale in each dimension; both are [..., width].

    No scale is negative, so rescaling the maximum of some words is the same as rescaling them before it.
    """

    shift: Tensor
    scale: Tensor

    def __call__(self, vectors: Tensor) -> Tensor:
        """[..., vectors, width] -> the same."""
        return torch.addcmul((-self.shift * self.scale).unsqueeze(-2), vectors, self.scale.unsqueeze(-2))


def phrase_vectors(words: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
    """[..., words, width] -> [..., occurrences, width]: the element-wise maximum over each occurrence's words."""
    vectors = words.index_select(-2, starts)
    for offset in range(1, int((ends - starts).max()) if len(starts) else 0):
        longer = (starts + offset < ends).nonzero().flatten()
        grown = words.index_select(-2, starts[longer] + offset).clamp_min_(vectors.index_select(-2, longer))
        vectors.index_copy_(-2, longer, grown)
    return vectors


def score_terms(
    phrases: Tensor, document: Tensor, graph: PhraseGraph, rescaling: Rescaling | None = None
) -> JointGLTerms:
    """Score occurrences [..., n, width], in reading order, against the document [..., width]."""
    count = phrases.shape[-2]
    if not count:
        return JointGLTerms(*torch.empty(3, *phrases.shape[:-1], dtype=torch.float64))
    document = document.unsqueeze(-2)
    if rescaling:
        phrases, document = rescaling(phrases), rescaling(document)
    manhattan = _by_blocks(phrases, lambda rows: (phrases[..., rows, :] - document).abs_().sum(dim=-1))
    position = (1 / torch.arange(1, count + 1, dtype=torch.float64)).softmax(dim=0)
    return JointGLTerms(1 / manhattan.double().clamp_min(1e-9), _salience(phrases, graph).double(), position)


def _salience(phrases: Tensor, graph: PhraseGraph) -> Tensor:
    """Σ over j ≠ i of max(e(i, j) - θ, 0), weighted 1 where i is nearer a boundary than j, and λ otherwise."""
    count = phrases.shape[-2]
    index = torch.arange(count)
    boundary = torch.minimum(index.double(), graph.alpha * (count - index.double()))
    if count <= FULL_GRAPH:
        others, kept = index, phrases @ phrases.mT
        lowest, highest = kept.amin((-2, -1)), kept.amax((-2, -1))
    else:  # A larger graph is computed twice rather than held.
        others, kept = torch.linspace(0, count - 1, FULL_GRAPH, dtype=torch.float64).long(), None
        columns = phrases[..., others, :].mT
        lowest = _by_blocks(phrases, lambda rows: (phrases[..., rows, :] @ columns).amin(-1)).amin(-1)
        highest = phrases.norm(dim=-1).amax(-1) ** 2  # No dot product exceeds the largest on the diagonal.
    threshold = (lowest + graph.beta * (highest - lowest))[..., None, None]

    def summed(rows: slice) -> Tensor:
        edges = (phrases[..., rows, :] @ columns if kept is None else kept).sub_(threshold).clamp_min_(0)
        weights = torch.where(boundary[rows, None] < boundary[others], 1.0, graph.lam)
        return edges.mul_(weights.masked_fill_(index[rows, None] == others, 0)).sum(dim=-1)

    return _by_blocks(phrases, summed) * (count / len(others))


def _by_blocks(phrases: Tensor, compute: Callable[[slice], Tensor]) -> Tensor:
    """A number an occurrence, computed a block at a time.

    The result is allocated first: small results kept between large temporaries fragment the heap by gigabytes.
    """
    result = phrases.new_empty(phrases.shape[:-1])
    for first in range(0, result.shape[-1], FULL_GRAPH):
        rows = slice(first, first + FULL_GRAPH)
        result[..., rows] = compute(rows)
    return result


def to_ranking(candidates: Candidates, phrases: Tensor, terms: JointGLTerms) -> Ranking:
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
        weights[layer] = weight if abs(weight) <= 1e6 else torch.nan  # Larger ones overflow the dot products.
    if not weights.any() or not weights.isfinite().all():
        raise KpeError("The layer mix is unusable. Give some layer a weight other than 0, and none above a million.")
    return weights


class JointGL:
    """Ranks noun phrases by global relevance, local salience and position."""

    def __init__(
        self,
        encoder: Encoder,
        *,
        layers: Mapping[int, float] | None = None,
        graph: PhraseGraph | None = None,
        rescaling: Rescaling | None = None,
    ) -> None:
        self.encoder = encoder
        self.weights = layer_weights(layers, encoder.layers)
        self.graph = graph or PhraseGraph()
        self.rescaling = rescaling

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Layers are mixed window by window, so that only one vector an occurrence is ever held."""
        words, windows = self.encoder.read(words, first_window)
        candidates = noun_phrases(words)
        starts, ends = torch.from_numpy(candidates.starts), torch.from_numpy(candidates.ends)
        phrases = torch.full((len(candidates), self.encoder.width), -torch.inf)
        document = torch.zeros(self.encoder.width)
        for window, states in zip(windows, self.encoder.stream(windows), strict=True):
            # Noun phrases are in order and do not overlap. One at either edge may go on in another window.
            here = slice(torch.searchsorted(ends, window.start, right=True), torch.searchsorted(starts, window.end))
            first, last = ((edge[here].clamp(window.start, window.end) - window.start) for edge in (starts, ends))
            phrases[here] = phrases[here].maximum(phrase_vectors(self.weights @ states.words, first, last))
            document += self.weights @ states.document[0] / len(windows)
        return to_ranking(candidates, phrases, score_terms(phrases, document, self.graph, self.rescaling))


def tuned_jointgl(*, device: str | None = None) -> JointGL:
    """JointGL with the recipe chosen on Inspec's validation split, and that split's frozen statistics."""
    recipe = json.loads(TUNED_RECIPE.read_bytes())
    return JointGL(
        shared_encoder(recipe["encoder"], revision=recipe["revision"], device=device),
        layers={int(layer): weight for layer, weight in recipe["layers"].items()},
        graph=PhraseGraph(**recipe["graph"]),
        rescaling=Rescaling(torch.tensor(recipe["shift"]), torch.tensor(recipe["scale"])),
    )
