"""Lesson 6: a HyperMatch head of two dimensions and its Euclidean twin, trained side by side and filmed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from kpe_core.arrays import first_places
from kpe_core.documents.document import Document
from kpe_core.encoders.encoder import Encoder
from kpe_core.evaluation.protocols import Gold, predictions_of
from kpe_core.geometry import ball
from kpe_core.progress import Progress, counted
from kpe_core.rankers.hypermatch.architecture import Architecture
from kpe_core.rankers.hypermatch.model import Head
from kpe_core.rankers.hypermatch.ranker import BallRanking, rank_states
from kpe_core.text.candidates import Candidates, ngrams
from kpe_core.text.words import words_of
from kpe_core.training.examples import gold_phrases
from kpe_core.training.losses import phrase_scores, triplet_loss

RANK = 2
EPOCHS = 20
_LONGEST = 3
_WORD_WIDTH = 16
_LEARNING_RATE = 4e-4
_BATCH = 3
_HELD_OUT_EVERY = 4
_FILMED_OF_EACH = 3


@dataclass(frozen=True, eq=False)
class Sample:
    """A labelled document, its states [words, layers, width], and the mask of its gold phrases."""

    document: Document
    candidates: Candidates
    states: Tensor
    positive: Tensor


def samples_of(documents: Sequence[Document], encoder: Encoder, progress: Progress) -> list[Sample]:
    """Encode the documents once; the encoder stays frozen. Those without both kinds of phrase are left out."""
    samples = []
    for document in counted(documents, progress, "Encoding"):
        candidates = ngrams(words_of(document), _LONGEST)
        positive = torch.from_numpy(gold_phrases(candidates, document))
        if positive.any() and not positive.all():
            states = encoder.encode([candidates.words], pooling="first")[0].words[:, 1:]
            samples.append(Sample(document, candidates, states.clone(), positive))
    return samples


def train_twins(
    samples: Sequence[Sample], *, margin: float, curvature: float, progress: Progress, epochs: int = EPOCHS
) -> dict[str, Any]:
    """Train both heads from the same weights on the same batches, and return the film as plain data.

    Every fourth sample is held out. `margin` is δ of Eq. 18. There is a frame before training and after each epoch.
    """
    held_out = list(samples[_HELD_OUT_EVERY - 1 :: _HELD_OUT_EVERY])
    training = [sample for sample in samples if sample not in held_out]
    filmed = [sample for part in (training, held_out) for sample in part[:: math.ceil(len(part) / _FILMED_OF_EACH)]]
    heads = [_new_head(c, samples[0].states) for c in (curvature, 0.0)]
    optimizers = [torch.optim.Adam(head.parameters(), _LEARNING_RATE) for head in heads]
    films = [[_frame(head, training, held_out, filmed, margin)] for head in heads]
    random = torch.Generator().manual_seed(0)
    for _ in counted(range(epochs), progress, "Epochs"):
        batches = torch.randperm(len(training), generator=random).split(_BATCH)
        for head, optimizer, film in zip(heads, optimizers, films, strict=True):
            for batch in batches:
                optimizer.zero_grad()
                torch.stack([_loss(head, training[index], margin) for index in batch]).mean().backward()
                optimizer.step()
            film.append(_frame(head, training, held_out, filmed, margin))
    return {
        "margin": margin,
        "curvature": curvature,
        "training": len(training),
        "heldOut": len(held_out),
        "documents": [_cast(sample, held_out=sample in held_out) for sample in filmed],
        "films": films,
    }


def _new_head(curvature: float, states: Tensor) -> Head:
    shape = Architecture(
        rank=RANK, word_width=_WORD_WIDTH, longest=_LONGEST, curvature=curvature, relevance=1, relu=False, cues=False
    )
    head = Head(shape, layers=states.shape[1], width=states.shape[2])
    random = torch.Generator().manual_seed(0)  # Not the global one, which other threads draw from.
    for layer in head.modules():
        if isinstance(layer, nn.Linear):
            for tensor in (layer.weight, layer.bias):
                nn.init.uniform_(tensor, -(layer.in_features**-0.5), layer.in_features**-0.5, generator=random)
    return head


def _loss(head: Head, sample: Sample, margin: float) -> Tensor:
    candidates = sample.candidates
    match = head(sample.states, torch.from_numpy(candidates.starts), torch.from_numpy(candidates.lengths))
    return _loss_of(match.score, sample, margin)


def _loss_of(scores: Tensor, sample: Sample, margin: float) -> Tensor:
    phrases = phrase_scores(scores, torch.from_numpy(sample.candidates.phrases), len(sample.positive))
    return triplet_loss(phrases, sample.positive, margin / math.sqrt(RANK))


@torch.no_grad()
def _frame(
    head: Head, training: list[Sample], held_out: list[Sample], filmed: list[Sample], margin: float
) -> dict[str, Any]:
    """The scores of all documents, and each filmed phrase as an arrow from its document, as long as their distance."""
    c = head.architecture.curvature
    rankings = {
        sample: rank_states(head, sample.candidates, None, sample.states.numpy()) for sample in [*training, *held_out]
    }
    points = [_phrase_points(rankings[sample]) for sample in filmed]
    centred = [
        ball.mobius_add(-torch.from_numpy(rankings[sample].document), phrases, c=c)
        for sample, phrases in zip(filmed, points, strict=True)
    ]
    losses = [_loss_of(torch.from_numpy(rankings[sample].scores), sample, margin) for sample in training]
    return {
        "loss": float(torch.stack(losses).mean()),
        "f1": [float(np.mean([_f1(sample, rankings[sample]) for sample in part])) for part in (training, held_out)],
        "onRim": float(ball.on_rim(torch.cat(points), c=c).double().mean()),
        "arrows": [(2 * ball.logmap0(phrases, c=c)).numpy().round(3).tolist() for phrases in centred],
    }


def _phrase_points(ranking: BallRanking) -> Tensor:
    """Each phrase at its best occurrence, in the order of the phrases' numbers."""
    return torch.from_numpy(ranking.points(ranking.best[np.argsort(ranking.candidates.phrases[ranking.best])]))


def _f1(sample: Sample, ranking: BallRanking) -> float:
    return float(Gold.of(sample.document, "present").score(predictions_of(ranking, "present"), (5,))[2, 0])


def _cast(sample: Sample, *, held_out: bool) -> dict[str, Any]:
    first = first_places(sample.candidates.phrases)
    return {
        "title": sample.document.title,
        "heldOut": held_out,
        "phrases": [sample.candidates.text(occurrence) for occurrence in first],
        "gold": sample.positive.tolist(),
    }
