"""EmbedRank (Bennani-Smires et al. 2018), on a transformer's sentence embeddings."""

import torch
from torch import Tensor

from kpe_core.arrays import Floats
from kpe_core.encoders.encoder import Encoder
from kpe_core.rankers.baselines.phrases import check_size, first_occurrences
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import Candidates, noun_phrases
from kpe_core.text.words import Words, split_words

MOST_PHRASES = 10_000
_PHRASES_AT_ONCE = 256


class EmbedRank:
    """A noun phrase scores the cosine between the document's embedding and its own, made out of context."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the noun phrases."""
        words, _ = self.encoder.read(words, first_window)
        candidates = noun_phrases(words)
        check_size(len(candidates.keys), MOST_PHRASES, "EmbedRank")
        phrases = out_of_context(self.encoder, candidates)
        return Ranking(
            candidates=candidates,
            scores=(phrases @ embedding(self.encoder, words).numpy())[candidates.phrases],
            vectors=lambda occurrences: phrases[candidates.phrases[occurrences]],
        )


def embedding(encoder: Encoder, words: Words) -> Tensor:
    """The direction of the mean of all pieces in the last layer."""
    total = torch.zeros(encoder.width)
    for window in encoder.windows(words):
        total += encoder.run([window])[0][:, -1].sum(dim=0)
    return torch.nn.functional.normalize(total, dim=0)


def out_of_context(encoder: Encoder, candidates: Candidates) -> Floats:
    """[phrases, width]: the `embedding` of each phrase by itself."""
    texts = map(candidates.text, first_occurrences(candidates))
    phrase_words = (split_words(text, candidates.words.language) for text in texts)
    parts = [(phrase, window) for phrase, words in enumerate(phrase_words) for window in encoder.windows(words)]
    totals = torch.zeros(len(candidates.keys), encoder.width)
    for first in range(0, len(parts), _PHRASES_AT_ONCE):
        phrases, windows = zip(*parts[first : first + _PHRASES_AT_ONCE], strict=True)
        for phrase, states in zip(phrases, encoder.run(windows), strict=True):
            totals[phrase] += states[:, -1].sum(dim=0)
    return torch.nn.functional.normalize(totals).double().numpy()
