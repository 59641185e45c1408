"""HyperMatch as a method: a checkpoint and its encoder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from kpe_core.encoders.encoder import shared_encoder
from kpe_core.encoders.pieces import Window
from kpe_core.geometry import ball
from kpe_core.rankers.hypermatch.calibration import Calibration, evidence
from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
from kpe_core.rankers.hypermatch.cues import Cues, cues_of
from kpe_core.rankers.hypermatch.listing import with_listing_rules
from kpe_core.rankers.hypermatch.model import Head
from kpe_core.rankers.hypermatch.pipelines import as_read, candidates_of
from kpe_core.rankers.ranking import Ranking
from kpe_core.runtime.arrays import Floats, Indices
from kpe_core.runtime.errors import KpeError
from kpe_core.text.candidates import Candidates
from kpe_core.text.words import Words

DISTANCE_TERM = "distance term"
LINEAR_TERM = "linear term"
_OCCURRENCES_AT_ONCE = 8_192


@dataclass(frozen=True, eq=False, kw_only=True)
class BallRanking(Ranking):
    """A ranking with its geometry, in the ball of curvature -`curvature`.

    `document` is [d_h], `points` gives some occurrences as [n, d_h] in float64, `word_points` some words likewise,
    and `layer_weights` is Eq. 11's α, [words, layers], for layers 1 and up.
    """

    curvature: float
    document: Tensor
    points: Callable[[Indices], Tensor]
    word_points: Callable[[Indices], Tensor]
    layer_weights: Tensor


class HyperMatch:
    """Ranks n-grams by their scaled relevance to the document in the Poincaré ball."""

    def __init__(self, checkpoint: Checkpoint, *, device: str | None = None) -> None:
        base = checkpoint.base
        self.checkpoint = checkpoint
        self.encoder = shared_encoder(
            base.name, revision=base.revision, depth=base.depth, tuned=checkpoint.tuned, device=device, half=True
        )
        if (self.encoder.layers, self.encoder.width) != (base.layers, base.width):
            raise KpeError(f"{base.name} is not the encoder that this checkpoint was trained on. Restore that encoder.")

    def rank(self, words: Words, *, first_window: bool = False) -> BallRanking:
        """Score the candidates that the checkpoint's text pipeline finds."""
        architecture = self.checkpoint.head.architecture
        words, windows = self.encoder.read(as_read(words, architecture), first_window)
        candidates = candidates_of(words, architecture)
        cues = cues_of(candidates, self.checkpoint.prior, architecture.pipeline) if architecture.cues else None
        ranking, calibration = self.score(windows, candidates, cues), self.checkpoint.calibration
        return _calibrated(ranking, calibration, architecture.logit_scale) if calibration else ranking

    @torch.no_grad()
    def score(self, windows: Sequence[Window], candidates: Candidates, cues: Cues | None) -> BallRanking:
        """Layers are mixed window by window, so that only one vector a word is ever held."""
        head, words = self.checkpoint.head, candidates.words
        mixed, weights = torch.empty(len(words), head.mix.out_features), torch.empty(len(words), head.layers)
        for window, states in zip(windows, self.encoder.stream(windows, pooling="first"), strict=True):
            mixed[window.start : window.end], weights[window.start : window.end] = head.mix_layers(states.words[:, 1:])
        return rank_mixed(head, candidates, cues, mixed, weights)


def _calibrated(ranking: BallRanking, calibration: Calibration, scale: float) -> BallRanking:
    return replace(
        ranking, confidence=lambda occurrences: calibration.confidence(evidence(ranking, occurrences, scale))
    )


@torch.no_grad()
def rank_mixed(head: Head, candidates: Candidates, cues: Cues | None, words: Tensor, weights: Tensor) -> BallRanking:
    """Score `candidates` from the output of `Head.mix_layers`. Points are not kept, but made again on demand."""
    c = head.architecture.curvature
    starts, lengths = torch.from_numpy(candidates.starts), torch.from_numpy(candidates.lengths)
    document = head.document_point(words) if len(words) else torch.zeros(head.architecture.rank)

    @torch.no_grad()
    def embed(occurrences: Tensor) -> Tensor:
        own = cues.take(occurrences) if cues else None
        return head.phrase_points(words, starts[occurrences], lengths[occurrences], own)

    def points(occurrences: Indices) -> Tensor:
        return embed(torch.tensor(occurrences, dtype=torch.int64)).double()

    def directions(occurrences: Indices) -> Floats:
        return np.asarray(ball.logmap(document.double(), points(occurrences), c=c))

    terms = torch.empty(2, len(candidates), dtype=torch.float64)
    for some in torch.arange(len(candidates)).split(_OCCURRENCES_AT_ONCE):
        match = head.match(embed(some), document)
        terms[:, some] = torch.stack([match.relevance, match.linear]).double()
    ranking = BallRanking(
        candidates=candidates,
        scores=terms.sum(dim=0).numpy(),
        terms={DISTANCE_TERM: terms[0].numpy(), LINEAR_TERM: terms[1].numpy()},
        vectors=directions,
        curvature=c,
        document=document.double(),
        points=points,
        word_points=lambda indices: head.word_points(words[torch.tensor(indices)]).detach().double(),
        layer_weights=weights,
    )
    return with_listing_rules(ranking, head.architecture)
