"""HyperMatch as a method: a checkpoint and its encoder."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from kpe_core.arrays import Floats, Indices
from kpe_core.encoders.devices import pick_precision
from kpe_core.encoders.encoder import shared_encoder
from kpe_core.encoders.pieces import Window
from kpe_core.errors import KpeError
from kpe_core.rankers.hypermatch.architecture import Architecture
from kpe_core.rankers.hypermatch.calibration import calibrated
from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
from kpe_core.rankers.hypermatch.cues import Cues, cues_of
from kpe_core.rankers.hypermatch.head_functions import HeadFunctions, in_onnx, in_pytorch
from kpe_core.rankers.hypermatch.listing import with_listing_rules
from kpe_core.rankers.hypermatch.pipelines import as_read, candidates_of, pipeline_of
from kpe_core.rankers.hypermatch.second_stage import Rescorer
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import Candidates
from kpe_core.text.words import Words

if TYPE_CHECKING:
    from kpe_core.rankers.hypermatch.model import Head

DISTANCE_TERM = "distance term"
LINEAR_TERM = "linear term"
_OCCURRENCES_AT_ONCE = 2_048


@dataclass(frozen=True, eq=False, kw_only=True)
class BallRanking(Ranking):
    """A ranking with its geometry, in the ball of curvature -`curvature`.

    `document` is [d_h], and `points` gives some occurrences as [n, d_h]. `mixed` has Eq. 12's word vectors, and
    `layer_weights` Eq. 11's α, [words, layers], for layers 1 and up.
    """

    curvature: float
    document: Floats
    points: Callable[[Indices], Floats]
    mixed: NDArray[np.float32]
    layer_weights: NDArray[np.float32]


class HyperMatch:
    """Ranks n-grams by their scaled relevance to the document in the Poincaré ball.

    Without `onnx`, all of it runs in PyTorch.
    """

    def __init__(
        self, checkpoint: Checkpoint, *, device: str | None = None, precision: str | None = None, onnx: bool = True
    ) -> None:
        base, precision = checkpoint.base, pick_precision(precision)
        self.checkpoint = checkpoint
        self._head = in_onnx(checkpoint) if onnx else in_pytorch(checkpoint.head)
        self.encoder = shared_encoder(
            base.name,
            revision=base.revision,
            depth=base.depth,
            tuned=checkpoint.tuned,
            device=device,
            half=precision != "float32",
            onnx=onnx,
            precision="float32" if precision == "auto" and pipeline_of(checkpoint.architecture).float32 else precision,
        )
        if (self.encoder.layers, self.encoder.width) != (base.layers, base.width):
            raise KpeError(f"{base.name} is not the encoder that this checkpoint was trained on. Restore that encoder.")

    def rank(self, words: Words, *, first_window: bool = False) -> BallRanking:
        """Score the candidates that the checkpoint's text pipeline finds, in the default style."""
        architecture = self.checkpoint.architecture
        words, windows = self.encoder.read(as_read(words, architecture), first_window)
        candidates = candidates_of(words, architecture)
        cues = cues_of(candidates, self.checkpoint.prior, architecture.pipeline) if architecture.cues else None
        ranking = self.score(windows, candidates, cues)
        calibration, stage = self.checkpoint.calibration, self.checkpoint.second_stage
        if stage is None:
            return calibrated(ranking, calibration, architecture.logit_scale)
        return Rescorer(ranking, stage, architecture.logit_scale, calibration)("keywords")

    def score(self, windows: Sequence[Window], candidates: Candidates, cues: Cues | None) -> BallRanking:
        """Layers are mixed window by window, so that only one vector a word is ever held."""
        pairs = zip(windows, self.encoder.states(windows), strict=True)
        states = (pieces[window.bounds[:-1], 1:] for window, pieces in pairs)
        return _ranked(self._head, self.checkpoint.architecture, candidates, cues, states)


def rank_states(head: "Head", candidates: Candidates, cues: Cues | None, states: NDArray[Any]) -> BallRanking:
    """The ranking by a head in training, from all the words' `states`, [words, layers, width]."""
    return _ranked(in_pytorch(head), head.architecture, candidates, cues, [states])


def _mixed(head: HeadFunctions, size: int, states: Iterable[NDArray[Any]]) -> list[NDArray[Any]]:
    """The `size` words' vectors and layer weights, and their sums for the midpoint."""
    words = weights = sums = np.zeros((0, 0), np.float32)
    done = 0
    for vectors, shares, window_sums in map(head.mix, states):
        if not done:
            words, weights = (np.empty((size, part.shape[1]), np.float32) for part in (vectors, shares))
        words[done : done + len(vectors)], weights[done : done + len(vectors)] = vectors, shares
        sums = sums + window_sums if done else window_sums
        done += len(vectors)
    return [words, weights, sums]


def _ranked(
    head: HeadFunctions, shape: Architecture, candidates: Candidates, cues: Cues | None, states: Iterable[NDArray[Any]]
) -> BallRanking:
    """Points are not kept, but made again on demand."""
    words, weights, sums = _mixed(head, len(candidates.words), states)
    starts, lengths = candidates.starts, candidates.lengths
    given = cues or Cues(np.zeros((len(candidates), 0), np.float32), np.zeros((len(candidates), 0), np.int64))
    terms, document = np.empty((2, len(candidates))), np.zeros(shape.rank, np.float32)
    for first in range(0, len(candidates), _OCCURRENCES_AT_ONCE):
        some = slice(first, first + _OCCURRENCES_AT_ONCE)
        stretch = words[starts[first] : candidates.ends[some].max()]
        terms[0, some], terms[1, some], _, document = head.match(
            stretch, starts[some] - starts[first], lengths[some], sums, given.values[some], given.tags[some]
        )

    def points(some: Indices) -> Floats:
        if not len(some):
            return np.zeros((0, shape.rank))
        rows = np.concatenate([words[a:b] for a, b in zip(starts[some], candidates.ends[some], strict=True)])
        places = lengths[some].cumsum() - lengths[some]
        return head.match(rows, places, lengths[some], sums, given.values[some], given.tags[some])[2].astype(float)

    ranking = BallRanking(
        candidates=candidates,
        scores=terms.sum(axis=0),
        terms={DISTANCE_TERM: terms[0], LINEAR_TERM: terms[1]},
        vectors=lambda some: head.directions(document, points(some).astype(np.float32))[0].astype(float),
        curvature=shape.curvature,
        document=document.astype(float),
        points=points,
        mixed=words,
        layer_weights=weights,
    )
    return with_listing_rules(ranking, shape)
