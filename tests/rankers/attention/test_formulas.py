"""The methods that read attention, and the other later ones, against their formulas written out as loops."""

import numpy as np
import pytest
import torch

from kpe_core import Extractor, KpeError
from kpe_core.encoders.encoder import shared_encoder
from kpe_core.rankers.attention import attentionrank, samrank, seeker
from kpe_core.rankers.attention.matches import Matches
from kpe_core.rankers.baselines import keygames
from kpe_core.rankers.baselines.sifrank import word_weights
from kpe_core.rankers.methods import load_ranker
from kpe_core.text.candidates import noun_phrases
from kpe_core.text.words import split_words

WORDS = split_words("The coral reefs hold fish. A coral grows on healthy coral reefs, and the coral feeds the fish.")


@pytest.fixture(scope="module")
def seen(tiny_encoder):
    encoder = shared_encoder(tiny_encoder, attention=True)
    [window] = encoder.windows(WORDS)
    return window, encoder.attend(window)[1]


def test_a_phrase_is_matched_inside_a_longer_one_but_a_single_word_is_not():
    candidates = noun_phrases(WORDS)
    matches, places = Matches.of(candidates).standing_alone(), np.arange(len(WORDS), dtype=float)
    scores = dict(zip(candidates.keys, matches.scores(places), strict=True))
    assert (scores["coral reef"], scores["healthy coral reef"]) == (1 + 2 + 11 + 12, 10 + 11 + 12)
    assert scores["fish"] == (4 + 19) / 2


def test_samrank_is_the_global_score_plus_the_proportional(seen):
    window, maps = seen
    own = maps[1, 0].double()
    received = own.sum(dim=0)
    received[-1] = 0
    shares = own * received
    pieces = received + (shares / (shares.sum(dim=0) + 1e-10)).sum(dim=1)
    expected = [float(pieces[start:end].sum()) for start, end in zip(window.bounds, window.bounds[1:], strict=False)]
    assert samrank.word_scores(maps, window, False)[1, 0].tolist() == pytest.approx(expected, rel=1e-4)


def test_the_seeker_s_two_rounds(seen):
    maps = seen[1].flatten(0, 1)
    marked = (torch.arange(maps.shape[1]) % 3 == 1).float()
    focus = marked
    for _ in range(2):
        scores = torch.zeros_like(marked)
        for own in maps * marked[:, None]:
            rows = own @ focus
            scores += rows.mean() * (rows @ own)
        focus = scores * marked
    torch.testing.assert_close(seeker._two_rounds(maps, marked), scores)


def test_attentionrank_s_cross_attention():
    sentence, phrases = (
        torch.randn(2, 5, 8, generator=torch.Generator().manual_seed(0)).div(2)[0],
        torch.eye(8).view(4, 2, 8),
    )
    for phrase, pooled in zip(phrases, attentionrank._crossed(sentence, phrases), strict=True):
        rows, columns = (sentence @ phrase.T).softmax(1), (sentence @ phrase.T).softmax(0)
        u, v = rows @ phrase, rows @ columns.T @ sentence
        x = (sentence + u + sentence * u + sentence * v) / 4
        torch.testing.assert_close(pooled, ((x @ x.T).softmax(1) @ x).mean(0))


def test_keygames_follows_the_replicator_dynamics_and_survives_one_player():
    s, c = np.array([[1, 0.6, 0.1], [0.6, 1, 0.3], [0.1, 0.3, 1]]), np.array([0.9, 0.5, 0.2])
    shares, total = np.full((3, 2), 0.5), np.zeros(3)
    for _ in range(50):
        payoffs = np.zeros((3, 2))
        for i, j in ((i, j) for i in range(3) for j in range(3) if i != j):
            as_key = [c[j] * s[i, j] + c[i] * (1 - c[j]), c[i] * c[j] + (1 - s[i, j]) * (1 - c[j])]
            as_not = [(1 - s[i, j]) * c[j] + (1 - c[i]) * (1 - c[j]), (1 - c[i]) * c[j] + s[i, j] * (1 - c[j])]
            payoffs[i] += np.array([as_key, as_not]) @ shares[j]
        shares = shares * payoffs / (shares * payoffs).sum(axis=1, keepdims=True)
        total += shares[:, 0]
    assert keygames.play(s, c) == pytest.approx(total)
    assert keygames.play(s[:1, :1], c[:1]).tolist() == [25]


def test_sifrank_weighs_rare_words_more_and_its_plus_prefers_early_phrases(tiny_encoder):
    the, coral = word_weights(WORDS)[:2]
    assert the < 0.1 < 0.9 < coral
    plain, plus = (load_ranker(name, encoder=tiny_encoder).rank(WORDS) for name in ("sifrank", "sifrank-plus"))
    tilt = (plus.scores / plain.scores)[np.unique(plain.candidates.phrases, return_index=True)[1]]
    assert (np.diff(tilt) < 0).all()
    assert tilt.mean() == pytest.approx(1)


def test_promptrank_needs_a_decoder(tiny_encoder):
    with pytest.raises(KpeError, match="no decoder"):
        Extractor("promptrank", encoder=tiny_encoder).extract(WORDS.text)
