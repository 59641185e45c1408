"""KeyGames (Saxena et al. 2020): phrases play a game with two strategies, to be key and not to be."""

import numpy as np

from kpe_core.arrays import Floats
from kpe_core.encoders.encoder import Encoder
from kpe_core.rankers.baselines.embedrank import out_of_context
from kpe_core.rankers.baselines.phrases import by_phrase, check_size, first_occurrences
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import Candidates, noun_phrases
from kpe_core.text.words import Words

MOST_PHRASES = 3_000
_ROUNDS = 50


class KeyGames:
    """A noun phrase scores the sum of its share for "key" over the rounds.

    A single word plays only if it is a name. The published method drops the others; here they end the list.
    """

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the noun phrases."""
        words, _ = self.encoder.read(words, first_window)
        candidates = noun_phrases(words)
        check_size(len(candidates.keys), MOST_PHRASES, "KeyGames")
        if not len(candidates):
            return by_phrase(candidates, np.zeros(0))
        vectors = out_of_context(self.encoder, candidates)
        confidence, firsts = _confidence(candidates, vectors), first_occurrences(candidates)
        named = np.array([words.tags[start].startswith("NNP") for start in candidates.starts[firsts]])
        players = named | (candidates.lengths[firsts] > 1)
        scores = confidence - confidence.max() - 1
        scores[players] = play(vectors[players] @ vectors[players].T, confidence[players])
        return by_phrase(candidates, scores)


def _confidence(candidates: Candidates, vectors: Floats) -> Floats:
    """[phrases]: nearness to the phrases of the title or first sentence, plus early occurrences; each at most 1."""
    opening = next(end for _, end in candidates.words.sentences if end > candidates.starts[0])
    topics = vectors[np.unique(candidates.phrases[candidates.starts < opening])]
    nearness = vectors @ topics.sum(axis=0)
    earliness = np.bincount(candidates.phrases, 1 / np.arange(1, len(candidates) + 1))
    return np.asarray(nearness / max(nearness.max(), 1e-9) + earliness / earliness.max())


def play(cosines: Floats, confidence: Floats) -> Floats:
    """Replicator dynamics from even shares. A payoff can be negative, so a share is kept between 0 and 1."""
    own, other, others = confidence[:, None], confidence[None, :], 1 - np.eye(len(confidence))
    key_to_key = others * (other * cosines + own * (1 - other))
    key_to_not = others * (own * other + (1 - cosines) * (1 - other))
    not_to_key = others * ((1 - cosines) * other + (1 - own) * (1 - other))
    not_to_not = others * ((1 - own) * other + cosines * (1 - other))
    share, total = np.full(len(confidence), 0.5), np.zeros(len(confidence))
    for _ in range(_ROUNDS):
        as_key = share * (key_to_key @ share + key_to_not @ (1 - share))
        mean = as_key + (1 - share) * (not_to_key @ share + not_to_not @ (1 - share))
        share = np.divide(as_key, mean, out=share, where=abs(mean) > 1e-12).clip(0, 1)
        total += share
    return total
