"""A weighted sum of a few `Terms`. It learns nothing from labels, but validation labels chose its terms and weights."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from kpe_core.encoders.encoder import Encoder, shared_encoder
from kpe_core.rankers.baselines.embedrank import MOST_PHRASES
from kpe_core.rankers.baselines.phrases import by_phrase, check_size
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.unsupervised.terms import Terms
from kpe_core.text.candidates import noun_phrases
from kpe_core.text.words import Words

RECIPE = Path(__file__).with_name("recipe.json")


class Mix:
    """`weights` are by term, and `encoder` is loaded with attention."""

    def __init__(self, encoder: Encoder, weights: Mapping[str, float]) -> None:
        self.encoder, self.weights = encoder, weights

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the noun phrases."""
        words, windows = self.encoder.read(words, first_window)
        candidates = noun_phrases(words)
        check_size(len(candidates.keys), MOST_PHRASES, "the unsupervised recipe")
        if not len(candidates):
            return by_phrase(candidates, np.zeros(0))
        scores = Terms(self.encoder, windows, candidates, self.weights).standardized()[:, candidates.phrases]
        terms = {name: weight * own for (name, weight), own in zip(self.weights.items(), scores, strict=True)}
        return Ranking(candidates=candidates, scores=np.sum(list(terms.values()), axis=0), terms=terms)


def shipped(*, device: str | None = None) -> Mix:
    """The recipe that ``scripts/search_recipe.py`` chose."""
    recipe = json.loads(RECIPE.read_bytes())
    encoder = shared_encoder(recipe["encoder"], revision=recipe["revision"], device=device, attention=True)
    return Mix(encoder, recipe["weights"])
