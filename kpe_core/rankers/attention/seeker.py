"""Attention-Seeker (López et al. 2024): every head counts, each as far as it attends to the candidates."""

import numpy as np
import torch
from torch import Tensor

from kpe_core.arrays import Floats
from kpe_core.encoders.encoder import Encoder
from kpe_core.encoders.pieces import Window
from kpe_core.rankers.attention.matches import Matches
from kpe_core.rankers.baselines.phrases import by_phrase
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import noun_phrases
from kpe_core.text.words import Words


class Seeker:
    """A text of one window is read in two rounds. Of a longer one, the first window plays the abstract."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the noun phrases."""
        words, windows = self.encoder.read(words, first_window)
        candidates = noun_phrases(words)
        matches = Matches.of(candidates).standing_alone()
        totals = opening = np.zeros(matches.count)
        for window in windows:
            own, maps = matches.within(window), self.encoder.attend(window)[1].flatten(0, 1)
            marked = _on_pieces(own, window)
            pieces = (_weighed_heads if windows[1:] else _two_rounds)(maps, marked)
            by_word: Floats = window.summed(pieces).double().numpy()
            scores = own.scores(by_word)
            if window is windows[0]:
                opening, weight = scores, float(marked @ pieces**2) if windows[1:] else 1.0
            else:
                weight = float(opening @ (own.sums(by_word) / own.counts.clip(min=1)))
            totals = totals + weight * scores
        return by_phrase(candidates, totals / (totals.max(initial=0) or 1))


def _on_pieces(matches: Matches, window: Window) -> Tensor:
    """[pieces]: 1 on those of a match, and 0 elsewhere."""
    marked = torch.zeros(len(window.ids))
    covered = torch.from_numpy(matches.covered(window.end - window.start))
    marked[window.bounds[0] : window.bounds[-1]] = covered.repeat_interleave(torch.from_numpy(window.sizes))
    return marked


def _two_rounds(maps: Tensor, marked: Tensor) -> Tensor:
    """s = Σ over heads of mean(r) · rᵀA, where r = A·h on the marked rows. h is the marks, and then the marked s."""
    scores = marked
    for _ in range(2):
        rows = marked * (maps @ (scores * marked))
        scores = rows.mean(dim=1) @ (rows.unsqueeze(1) @ maps).squeeze(1)
    return scores


def _weighed_heads(maps: Tensor, marked: Tensor) -> Tensor:
    """The attention that each piece receives, where a head weighs w = mean(A·m), over the mean of w."""
    received = maps.sum(dim=1)
    weights = received @ marked / len(marked)
    return weights @ received / weights.mean().clamp_min(1e-12)
