"""The head, its losses and its cues against the paper's equations, written out again the slow way."""

import math

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from kpe_core.documents.document import Document
from kpe_core.geometry import ball
from kpe_core.rankers.hypermatch.architecture import Architecture
from kpe_core.rankers.hypermatch.cues import CUE_NAMES, cues_of
from kpe_core.rankers.hypermatch.model import Head
from kpe_core.rankers.hypermatch.pipelines import as_read, candidates_of
from kpe_core.rankers.hypermatch.prior import Prior, closing, within
from kpe_core.text.words import split_words
from kpe_core.training import losses
from kpe_core.training.counting import count_priors
from kpe_core.training.settings import PRESETS


@torch.no_grad()
def test_the_score_is_equations_11_to_17():
    torch.manual_seed(0)
    c, lam, rank = 0.7, 0.3, 6
    shape = Architecture(rank=rank, word_width=0, curvature=c, relevance=lam, scaled=False, cues=False)
    head = Head(shape, layers=3, width=8)
    head.query.normal_()
    states = torch.randn(7, 3, 8)
    starts, lengths = [0, 0, 1, 2, 6], [3, 1, 5, 2, 1]
    alpha = torch.einsum("d,wld->wl", head.query, states).div(math.sqrt(8)).softmax(dim=1)
    words = head.mix(torch.einsum("wl,wld->wd", alpha, states))
    klein = ball.to_klein(ball.expmap0(head.to_tangent(words), c=c), c=c)
    gamma = (1 - c * klein.square().sum(dim=1, keepdim=True)).rsqrt()
    document = ball.to_poincare((gamma * klein).sum(dim=0) / gamma.sum(), c=c)
    expected = []
    for start, n in zip(starts, lengths, strict=True):
        layer = head.convolutions[n - 1]
        filters = layer.weight.view(rank, n, 8).transpose(1, 2)
        phrase = ball.expmap0(torch.conv1d(words.T[None], filters, layer.bias)[0, :, start].relu(), c=c)
        distance = 2 / math.sqrt(c) * torch.atanh(math.sqrt(c) * ball.mobius_add(-phrase, document, c=c).norm())
        bias = ball.expmap0(head.implicit.bias, c=c)
        linear = ball.mobius_add(ball.mobius_matvec(head.implicit.weight, phrase, c=c), bias, c=c)
        expected.append(-lam * distance**2 / math.sqrt(rank) + (1 - lam) * linear[0])
    assert_close(head(states, torch.tensor(starts), torch.tensor(lengths)).score, torch.stack(expected))


@torch.no_grad()
def test_the_tied_convolution_is_of_the_first_word_the_last_and_the_mean():
    head = Head(Architecture(rank=6, word_width=0, edges=True, scaled=False, cues=False), layers=1, width=8)
    words, starts, lengths = torch.randn(7, 8), [0, 2, 6, 5], [3, 5, 1, 2]
    first, last, inner = head.edges(words).chunk(3, dim=1)
    expected = [first[a] + last[a + n - 1] + inner[a : a + n].mean(0) for a, n in zip(starts, lengths, strict=True)]
    points = head.phrase_points(words, torch.tensor(starts), torch.tensor(lengths))
    assert_close(points, ball.expmap0(torch.stack(expected).relu()))


def test_the_mixing_layer_can_start_on_the_last_layer():
    weights = Head(Architecture(last_layer_lead=4.0, cues=False), layers=6, width=8).mix_layers(torch.randn(4, 6, 8))[1]
    assert weights[:, -1].tolist() == pytest.approx([math.exp(4) / (math.exp(4) + 5)] * 4)


def test_without_mixing_only_the_last_layer_counts():
    head = Head(Architecture(mixing=False, cues=False), layers=3, width=8)
    states = torch.randn(4, 3, 8)
    assert_close(head.mix_layers(states)[0], head.mix_layers(torch.cat([states[:, :2] * -3, states[:, 2:]], 1))[0])


def test_the_losses_on_a_case_worked_by_hand():
    scores = losses.phrase_scores(torch.tensor([-1.0, -3.0, -0.5, -2.0]), torch.tensor([0, 1, 2, 1]), 3)
    positive = torch.tensor([True, False, False])
    assert scores.tolist() == [-1, -2, -0.5]
    assert losses.triplet_loss(scores, positive, 0.25) == pytest.approx((0 + 0.75) / 2)
    assert losses.softmax_loss(scores, positive) == pytest.approx(-scores.log_softmax(dim=0)[0])


def test_the_paper_preset_is_table_1():
    paper, shape = PRESETS["paper"], PRESETS["paper"].architecture
    assert (shape.rank, shape.longest, shape.curvature, shape.relevance, paper.margin) == (768, 5, 1, 0.5, 1)
    assert (paper.batch_size, paper.learning_rate, paper.encoder_learning_rate, paper.warmup) == (72, 5e-5, 5e-5, 0.1)
    assert (paper.loss, paper.tuning, paper.depth, paper.first_window) == ("triplet", "full", 0, True)
    assert not (shape.cues or shape.scaled or shape.word_width or paper.distance_loss)


def test_the_prior_counts_documents_and_leaves_out_those_held_out():
    corpus = [
        Document(text=f"Neural networks, neural nets and part {number}.", keyphrases=("neural network",) * (number < 3))
        for number in range(6)
    ]
    entries = ["neural network", "neural net", within("neural"), closing("neural"), closing("network"), "unseen"]
    assert count_priors(corpus, corpus[:1], Architecture()).whole.look_up(entries).tolist() == [
        [5, 2],
        [5, 0],
        [5, 2],
        [5, 0],
        [5, 2],
        [0, 0],
    ]


@pytest.mark.parametrize("text", ["", "the", "Graphs", "Support vector machines (SVM)", "Big graphs grow. " * 900])
@pytest.mark.parametrize("pipeline", [1, 2, 3])
def test_cues_are_finite_and_bounded_for_any_text(text, pipeline):
    shape = Architecture(pipeline=pipeline)
    candidates = candidates_of(as_read(split_words(text), shape), shape)
    values = cues_of(candidates, Prior(), pipeline).values
    assert values.shape == (len(candidates), len(CUE_NAMES[pipeline]))
    assert (np.abs(values) < 7).all()
