import json

import numpy as np
import pytest
import torch

from kpe_core import Extractor, KpeError
from kpe_core.documents.corpora.named import load_named
from kpe_core.documents.document import Document
from kpe_core.encoders import hub
from kpe_core.encoders.encoder import shared_encoder
from kpe_core.rankers.jointgl import ranker
from kpe_core.rankers.jointgl.graph import PhraseGraph
from kpe_core.rankers.jointgl.ranker import JointGL, Rescaling, layer_weights, phrase_vectors, score_terms
from kpe_core.text.words import words_of


def random(*shape):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(0))


def by_the_definition(phrases, document, graph):
    n = len(phrases)
    edges = phrases @ phrases.T
    threshold = edges.min() + graph.beta * (edges.max() - edges.min())
    boundary = [min(i, graph.alpha * (n - i)) for i in range(n)]
    position = np.exp(1 / np.arange(1, n + 1))
    return [
        sum(
            max(edges[i, j] - threshold, 0) * (1 if boundary[i] < boundary[j] else graph.lam)
            for j in range(n)
            if j != i
        )
        / np.abs(phrases[i] - document).sum()
        * position[i]
        / position.sum()
        for i in range(n)
    ]


@pytest.mark.parametrize("graph", [PhraseGraph(), PhraseGraph(alpha=0.5, beta=0.3, lam=0.2)])
def test_each_of_a_batch_scores_as_the_definition_says(graph):
    phrases, documents = random(3, 11, 8) * torch.tensor([1, 5, 0.1])[:, None, None], random(3, 8) + 1
    for own, document, scores in zip(phrases, documents, score_terms(phrases, documents, graph).score, strict=True):
        assert scores.tolist() == pytest.approx(by_the_definition(own.numpy(), document.numpy(), graph), rel=1e-4)


def test_a_phrase_is_the_maximum_of_its_words_whether_rescaled_before_or_after():
    words, starts, ends = random(2, 9, 4), torch.tensor([0, 1, 5]), torch.tensor([1, 5, 7])
    phrases = phrase_vectors(words, starts, ends)
    assert torch.equal(phrases, torch.stack([words[:, a:b].amax(1) for a, b in zip(starts, ends, strict=True)], 1))
    rescaling = Rescaling(random(2, 4), random(2, 4).abs())
    assert torch.allclose(rescaling(phrases), phrase_vectors(rescaling(words), starts, ends))


def test_a_phrase_that_straddles_two_windows_is_the_maximum_of_its_words_in_both(tiny_encoder):
    encoder = shared_encoder(tiny_encoder)
    words = words_of(Document(text="neural network training cost of " * 401 + "the model"))
    ranking = JointGL(encoder).rank(words)
    starts, ends = ranking.candidates.starts, ranking.candidates.ends
    assert any(((starts < window.end) & (window.end < ends)).any() for window in encoder.windows(words))
    states = encoder.encode([words])[0].words[:, -1]
    expected = [states[start:end].amax(0).numpy() for start, end in zip(starts, ends, strict=True)]
    assert np.allclose(ranking.vectors(np.arange(len(starts))), expected, atol=1e-5)


def test_the_bounded_graph_estimates_the_full_one(monkeypatch):
    phrases = (random(600, 16) + 1) * torch.linspace(0.5, 2, 600)[:, None]
    full = score_terms(phrases, torch.zeros(16), PhraseGraph())
    monkeypatch.setattr(ranker, "FULL_GRAPH", 200)
    bounded = score_terms(phrases, torch.zeros(16), PhraseGraph())
    assert torch.equal(bounded.relevance, full.relevance)
    assert 0 < (bounded.salience - full.salience).abs().mean() < 0.1 * full.salience.mean()


@pytest.mark.parametrize("layers", [{4: 1}, {-1: 1}, {}, {1: 0}, {1: float("nan")}, {1: 1e30}])
def test_an_unusable_mix_is_refused(layers):
    with pytest.raises(KpeError, match="layer"):
        layer_weights(layers, 3)


@pytest.mark.parametrize("setting", [{"alpha": 0}, {"beta": 1}, {"beta": float("nan")}, {"lam": -0.1}])
def test_a_graph_setting_out_of_range_is_refused(setting):
    with pytest.raises(KpeError, match="Choose"):
        PhraseGraph(**setting)


def test_the_tuned_recipe_is_frozen_from_validation_and_finds_keyphrases():
    recipe = json.loads(ranker.TUNED_RECIPE.read_bytes())
    assert recipe["chosen_on"].startswith("inspec.validation")
    assert recipe["revision"] == hub.REVISIONS[recipe["encoder"]]
    document = load_named("demo")[0]
    found = Extractor("jointgl-tuned").extract(document.text, title=document.title)
    assert len({phrase.text.lower() for phrase in found} & {gold.lower() for gold in document.keyphrases}) >= 2
    mix = {int(layer): weight for layer, weight in recipe["layers"].items()}
    assert found != Extractor("jointgl", layers=mix).extract(document.text, title=document.title)
