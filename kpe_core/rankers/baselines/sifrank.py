"""SIFRank and SIFRank+ (Sun et al. 2020): phrase and document as sums of their words' states, rare words first."""

from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kpe_core.arrays import Floats
from kpe_core.encoders.encoder import Encoder
from kpe_core.rankers.baselines.phrases import by_phrase, first_occurrences, vocabulary_of
from kpe_core.rankers.baselines.tfidf import document_frequencies
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import Candidates, noun_phrases
from kpe_core.text.words import Words

_SMOOTHING = 2.7e-4
_POSITION_OFFSET = 3.4


class SifRank:
    """A noun phrase scores the mean over its occurrences of 0.5 + 0.5 · cos(occurrence, document)."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the noun phrases, in the last layer."""
        words, windows = self.encoder.read(words, first_window)
        candidates = noun_phrases(words)
        weights = torch.from_numpy(word_weights(words)).float()
        owners, counted = torch.from_numpy(candidates.owners), torch.from_numpy(topical(words)).float()
        phrases, document = torch.zeros(len(candidates) + 1, self.encoder.width), torch.zeros(self.encoder.width)
        for window, states in zip(windows, self.encoder.stream(windows), strict=True):
            here = slice(window.start, window.end)
            weighted = weights[here, None] * states.words[:, -1]
            phrases.index_add_(0, owners[here], weighted)
            document += counted[here] @ weighted
        return by_phrase(candidates, likeness(candidates, phrases[:-1], document).numpy() * self._tilt(candidates))

    def _tilt(self, candidates: Candidates) -> Floats:
        return np.ones(len(candidates.keys))


class SifRankPlus(SifRank):
    """SIFRank times a weight for position: the softmax of 1 / (first occurrence + 4.4), with a mean of 1."""

    def _tilt(self, candidates: Candidates) -> Floats:
        weights = np.exp(1 / (first_occurrences(candidates) + 1 + _POSITION_OFFSET))
        return np.asarray(weights * len(weights) / max(1, weights.sum()))


def word_weights(words: Words) -> Floats:
    """[words]: a / (a + p), where p is the word's share of the document frequencies that TF-IDF ships with."""
    vocabulary, numbers = vocabulary_of(words)
    shares = _shares()
    return np.array([_SMOOTHING / (_SMOOTHING + shares.get(word, 0)) for word in vocabulary])[numbers]


def topical(words: Words) -> NDArray[np.bool_]:
    """[words]: the nouns, adjectives and gerunds, of which the document's vector is made."""
    marked = [
        usable and (tag.startswith("NN") or tag in ("JJ", "VBG")) and not words.language.is_function_word(form)
        for form, tag, usable in zip(words.forms, words.tags, words.in_phrase, strict=True)
    ]
    return np.array(marked, dtype=bool)


def likeness(candidates: Candidates, occurrences: Tensor, document: Tensor) -> Tensor:
    """[..., occurrences, width] and [..., width] -> [..., phrases]"""
    each = 0.5 + 0.5 * torch.cosine_similarity(occurrences, document.unsqueeze(-2), dim=-1).double()
    phrases = torch.from_numpy(candidates.phrases)
    return each.new_zeros(*each.shape[:-1], len(candidates.keys)).index_add_(-1, phrases, each) / phrases.bincount()


@cache
def _shares() -> dict[str, float]:
    counts = document_frequencies()[1]
    total = sum(counts.values())
    return {word: count / total for word, count in counts.items()}
