"""SAMRank (Kang and Shin 2023): a phrase scores the attention that its pieces receive, and pass on, in one head."""

import torch
from torch import Tensor

from kpe_core.encoders import hub
from kpe_core.encoders.encoder import Encoder
from kpe_core.encoders.pieces import Window
from kpe_core.rankers.attention.matches import Matches
from kpe_core.rankers.baselines.phrases import by_phrase
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import noun_phrases
from kpe_core.text.words import Words

# Layer and head, from 1, with the best F1@10 on Inspec's validation split. Another model gets the mean of its heads.
HEADS: dict[str, tuple[int, int]] = {hub.BERT: (5, 2)}


class SamRank:
    """Ranks noun phrases by `word_scores`."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the noun phrases."""
        words, windows = self.encoder.read(words, first_window)
        candidates, scores, head = noun_phrases(words), torch.zeros(len(words)), HEADS.get(self.encoder.name)
        for window in windows:
            own = word_scores(self.encoder.attend(window)[1], window, self.encoder.causal)
            scores[window.start : window.end] = own[head[0] - 1, head[1] - 1] if head else own.mean(dim=(0, 1))
        return by_phrase(candidates, Matches.of(candidates).standing_alone().by_windows(windows, scores.numpy()))


def word_scores(maps: Tensor, window: Window, causal: bool) -> Tensor:
    """[..., from, to] -> [..., words]: g + p, summed over each word's pieces.

    g(j) = Σ over i of A(i, j), or 0 for the sink: a decoder's first piece, and an encoder's last.
    p(i) = Σ over j of A(i, j) / g(j), leaving the sink out.
    """
    received = maps.sum(dim=-2)
    if causal or window.bounds[-1] < len(window.ids):
        received[..., 0 if causal else -1] = 0
    passed_on = (maps @ (received / (received**2 + 1e-10)).unsqueeze(-1)).squeeze(-1)
    return window.summed(received + passed_on)


def uniform(pieces: int, causal: bool) -> Tensor:
    """The map of a head that attends alike to all that it may see: a control for what phrases' lengths alone give."""
    seen = torch.ones(pieces, pieces).tril() if causal else torch.ones(pieces, pieces)
    return seen / seen.sum(dim=1, keepdim=True)
