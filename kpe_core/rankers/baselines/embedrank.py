"""EmbedRank (Bennani-Smires et al. 2018), on a transformer's sentence embeddings."""

from collections.abc import Sequence

import torch
from torch import Tensor

from kpe_core.arrays import Floats
from kpe_core.encoders.encoder import Encoder
from kpe_core.encoders.sentences import SentenceRecipe, sentence_recipe
from kpe_core.rankers.baselines.phrases import check_size, first_occurrences
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import Candidates, noun_phrases
from kpe_core.text.words import Words, split_words

MOST_PHRASES = 10_000
_MEAN = SentenceRecipe()


class EmbedRank:
    """A noun phrase scores the cosine between the document's embedding and its own, made out of context."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._recipe = sentence_recipe(encoder.name, encoder.revision)

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the noun phrases."""
        words, _ = self.encoder.read(words, first_window)
        candidates = noun_phrases(words)
        check_size(len(candidates.keys), MOST_PHRASES, "EmbedRank")
        phrases = out_of_context(self.encoder, candidates, self._recipe)
        return Ranking(
            candidates=candidates,
            scores=(phrases @ _embeddings(self.encoder, [words], self._recipe)[0])[candidates.phrases],
            vectors=lambda occurrences: phrases[candidates.phrases[occurrences]],
        )


def out_of_context(encoder: Encoder, candidates: Candidates, recipe: SentenceRecipe = _MEAN) -> Floats:
    """[phrases, width]: the embedding of each phrase by itself."""
    texts = map(candidates.text, first_occurrences(candidates))
    return _embeddings(encoder, [split_words(text, candidates.words.language) for text in texts], recipe)


def _embeddings(encoder: Encoder, texts: Sequence[Words], recipe: SentenceRecipe) -> Floats:
    """[texts, width]: the direction of each text's pooled last layer. Its windows count by their length."""
    splitter = encoder.splitter.with_prefix(recipe.prefix)
    parts = [(number, window) for number, words in enumerate(texts) for window in splitter.windows(words)]
    totals = torch.zeros(len(texts), encoder.width)
    for (number, _), states in zip(parts, encoder.states([window for _, window in parts]), strict=True):
        totals[number] += _pooled(torch.from_numpy(states[:, -1]), recipe.pooling)
    return torch.nn.functional.normalize(totals).double().numpy()


def _pooled(pieces: Tensor, pooling: str) -> Tensor:
    """[pieces, width] -> the pooled state times the number of pieces."""
    if pooling == "mean":
        return pieces.sum(dim=0)
    return len(pieces) * {"cls": pieces[0], "lasttoken": pieces[-1], "max": pieces.amax(dim=0)}[pooling]
