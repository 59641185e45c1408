"""EmbedRank (Bennani-Smires et al. 2018), on a transformer's sentence embeddings."""

import numpy as np
import torch
from torch import Tensor

from kpe_core.encoders.encoder import Encoder
from kpe_core.rankers.baselines.phrases import first_occurrences
from kpe_core.rankers.ranking import Ranking
from kpe_core.runtime.errors import KpeError
from kpe_core.text.candidates import noun_phrases
from kpe_core.text.words import Words, split_words

MOST_PHRASES = 10_000


class EmbedRank:
    """A noun phrase scores the cosine between the document's embedding and its own, made out of context."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the noun phrases."""
        words, _ = self.encoder.read(words, first_window)
        candidates = noun_phrases(words)
        if len(candidates.keys) > MOST_PHRASES:
            raise KpeError(
                f"The document has {len(candidates.keys):,} distinct phrases; EmbedRank's limit is {MOST_PHRASES:,}. "
                "Split the document, or choose tfidf or hypermatch."
            )
        phrases = np.zeros((len(candidates.keys), self.encoder.width))
        for phrase, occurrence in enumerate(first_occurrences(candidates)):
            phrases[phrase] = self._embed(split_words(candidates.text(occurrence))).numpy()
        return Ranking(
            candidates=candidates,
            scores=(phrases @ self._embed(words).numpy())[candidates.phrases],
            vectors=lambda occurrences: phrases[candidates.phrases[occurrences]],
        )

    def _embed(self, words: Words) -> Tensor:
        """The direction of the mean of all pieces in the last layer."""
        total = torch.zeros(self.encoder.width)
        for window in self.encoder.windows(words):
            total += self.encoder.run([window])[0][:, -1].sum(dim=0)
        return torch.nn.functional.normalize(total, dim=0)
