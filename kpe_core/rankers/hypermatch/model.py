"""The HyperMatch head: from an encoder's layer states to scores (Eq. 11-17)."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from kpe_core.geometry import ball
from kpe_core.rankers.hypermatch.architecture import Architecture
from kpe_core.rankers.hypermatch.cues import CUE_NAMES, TAG_ROWS
from kpe_core.rankers.hypermatch.pipelines import pipeline_of


@dataclass(frozen=True, eq=False)
class HeadOutput:
    """Occurrences [n, d_h] and their document [d_h] in the ball, with the two weighted terms of Eq. 17, [n] each."""

    phrases: Tensor
    document: Tensor
    relevance: Tensor
    linear: Tensor

    @property
    def score(self) -> Tensor:
        """S of Eq. 17."""
        return self.relevance + self.linear


class Head(nn.Module):
    """Everything of HyperMatch above the encoder. It works on one document at a time, so nothing is padded."""

    def __init__(self, architecture: Architecture, *, layers: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.architecture = architecture
        words, rank = architecture.word_width or width, architecture.rank
        self.query = nn.Parameter(torch.zeros(width))  # V_a
        self.mix = nn.Linear(width, words)  # W_a
        if architecture.last_layer_lead:
            self.layer_bias = nn.Parameter(torch.tensor([0.0] * (layers - 1) + [architecture.last_layer_lead]))
        if architecture.edges:
            self.edges = nn.Linear(words, 3 * rank)
        else:
            self.convolutions = nn.ModuleList(nn.Linear(n * words, rank) for n in range(1, architecture.longest + 1))
        self.to_tangent = nn.Linear(words, rank)  # W_h
        self.implicit = nn.Linear(rank, 1)  # f_c
        self.dropout = nn.Dropout(dropout)
        if architecture.cues:
            hidden = 96
            self.cue_values = nn.Linear(len(CUE_NAMES[architecture.pipeline]), hidden)
            if pipeline_of(architecture).tagged_ngrams:
                self.cue_tags = nn.Embedding(TAG_ROWS, hidden)
                nn.init.normal_(self.cue_tags.weight, std=0.1)
            self.cue_output = nn.Sequential(nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, rank))
        # Without it, tangent norms grow with √d_h and every point lands on the rim.
        self._scale = 2 / math.sqrt(rank) if architecture.scaled else 1.0
        self.layers, self.width = layers, width

    def mix_layers(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Eq. 11-12: states [words, layers, width] -> word vectors [words, word width], and α [words, layers]."""
        states = states.float()
        if self.architecture.scaled:
            states = nn.functional.layer_norm(states, (self.width,))
        if self.architecture.mixing:
            bias = self.layer_bias if self.architecture.last_layer_lead else 0
            appeal = nn.functional.linear(self.query[None], states.reshape(-1, self.width)).view(-1, self.layers)
            weights = (appeal / math.sqrt(self.width) + bias).softmax(dim=1)
        else:
            weights = torch.zeros_like(states[..., 0])
            weights[:, -1] = 1
        return self.mix(self.dropout((weights[:, None] @ states)[:, 0])), weights

    def phrase_points(self, words: Tensor, starts: Tensor, lengths: Tensor, *cues: Tensor) -> Tensor:
        """Eq. 13-14: the n-grams at `starts` in the ball, [n, d_h]. `cues` are the values and tags of their `Cues`."""
        vectors = (self._by_edges if self.architecture.edges else self._by_length)(words, starts, lengths)
        if self.architecture.cues:
            hidden = self.cue_values(cues[0])
            if pipeline_of(self.architecture).tagged_ngrams:
                hidden = hidden + self.cue_tags(cues[1]).sum(dim=1)
            vectors = vectors + self.cue_output(hidden)
        return self._into_ball(vectors.relu() if self.architecture.relu else vectors)

    def _by_length(self, words: Tensor, starts: Tensor, lengths: Tensor) -> Tensor:
        """Eq. 13: a convolution for each length, evaluated at the candidates only."""
        parts, places = [], []
        for n, convolution in enumerate(self.convolutions, start=1):
            places.append((lengths == n).nonzero()[:, 0])
            window = starts[places[-1]][:, None] + torch.arange(n, device=starts.device)
            parts.append(convolution(words.index_select(0, window.view(-1)).view(-1, n * words.shape[1])))
        return torch.cat(parts).index_select(0, torch.cat(places).argsort())

    def _by_edges(self, words: Tensor, starts: Tensor, lengths: Tensor) -> Tensor:
        """Eq. 13 with tied weights: A·first + B·last + C·mean, so that long phrases learn from short ones."""
        first, last, any_place = self.edges(words).split(self.architecture.rank, dim=1)
        lasts, through = starts + lengths - 1, any_place.cumsum(dim=0)
        total = through.index_select(0, lasts) - (through - any_place).index_select(0, starts)
        vectors: Tensor = first.index_select(0, starts) + last.index_select(0, lasts) + total / lengths[:, None]
        return vectors

    def word_points(self, words: Tensor) -> Tensor:
        """Eq. 15: the words in the ball, [words, d_h]."""
        return self._into_ball(self.to_tangent(words))

    def match(self, phrases: Tensor, document: Tensor) -> HeadOutput:
        """Eq. 17: S = -λ d(phrase, document)² / √d_h + (1 - λ) f_c(phrase), f_c being a Möbius linear layer."""
        c, lam = self.architecture.curvature, self.architecture.relevance
        with torch.autocast(phrases.device.type, enabled=False):
            relevance = -lam * ball.distance(phrases, document, c=c) ** 2 / math.sqrt(self.architecture.rank)
            moved = ball.mobius_matvec(self.implicit.weight, phrases, c=c)
            linear = ball.mobius_add(moved, ball.expmap0(self.implicit.bias, c=c), c=c)[:, 0]
        return HeadOutput(phrases, document, relevance, (1 - lam) * linear)

    def forward(self, states: Tensor, starts: Tensor, lengths: Tensor, *cues: Tensor) -> HeadOutput:
        """Score the n-grams of one document from its states [words, layers, width]."""
        words, _ = self.mix_layers(states)
        document = ball.einstein_midpoint(self.word_points(words), c=self.architecture.curvature)  # Eq. 16
        return self.match(self.phrase_points(words, starts, lengths, *cues), document)

    def _into_ball(self, vectors: Tensor) -> Tensor:
        return ball.expmap0(vectors.float() * self._scale, c=self.architecture.curvature)
