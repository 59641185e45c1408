"""The scores from which a recipe is mixed, each standardized over a document's phrases.

A term is one of `PLAIN`, ``embedrank``, ``jointgl L``, ``sifrank L`` or ``head L H``, for a layer L and a head H, which
counts from 1.
"""

from collections.abc import Collection, Sequence
from typing import cast

import numpy as np
import torch
from torch import Tensor

from kpe_core.arrays import Floats
from kpe_core.encoders.encoder import Encoder
from kpe_core.encoders.pieces import Window
from kpe_core.rankers.attention.matches import Matches
from kpe_core.rankers.attention.samrank import word_scores
from kpe_core.rankers.baselines import sifrank
from kpe_core.rankers.baselines.embedrank import out_of_context
from kpe_core.rankers.baselines.phrases import first_occurrences, vocabulary_of
from kpe_core.rankers.baselines.tfidf import TfIdf
from kpe_core.rankers.jointgl.graph import PhraseGraph
from kpe_core.rankers.jointgl.ranker import phrase_vectors, score_terms
from kpe_core.rankers.methods import load_ranker
from kpe_core.text.candidates import Candidates

PLAIN = ("tfidf", "position", "position if long", "multi-word", "short", "rare opening")  # These need no model.
_ABSTRACT = 200  # Words. Beyond this, it begins to matter where a phrase first stands.
_COMMON = 4  # The inverse document frequency below which a word, such as "new", says little.


def every_term(encoder: Encoder) -> list[str]:
    """All that an encoder offers."""
    layers = range(encoder.layers + 1)
    return [
        *PLAIN,
        "embedrank",
        *(f"{scorer} {layer}" for scorer in ("jointgl", "sifrank") for layer in layers),
        *(f"head {layer} {head}" for layer in layers[1:] for head in range(1, encoder.heads + 1)),
    ]


class Terms:
    """One pass over a document with candidates, which keeps the states of only the layers that the `wanted` read."""

    def __init__(
        self, encoder: Encoder, windows: Sequence[Window], candidates: Candidates, wanted: Collection[str]
    ) -> None:
        self._encoder, self._candidates, self._wanted = encoder, candidates, wanted
        self._layers = sorted({int(name.split()[1]) for name in wanted if name.startswith(("jointgl", "sifrank"))})
        self._words = torch.empty(len(self._layers), len(candidates.words), encoder.width)
        self._first, self._pieces = torch.zeros(len(self._layers), encoder.width), torch.zeros(encoder.width)
        heads = torch.empty(encoder.layers, encoder.heads, len(candidates.words))
        for window in windows:
            states, maps = encoder.attend(window)
            own, here = encoder.pooled(window, states[:, self._layers]), slice(window.start, window.end)
            self._words[:, here] = own.words.transpose(0, 1)
            self._first += own.document[0] / len(windows)
            self._pieces += states[:, -1].sum(dim=0)
            heads[..., here] = word_scores(maps, window, encoder.causal)
        self._heads = Matches.of(candidates).standing_alone().by_windows(windows, heads.numpy())

    def standardized(self) -> Floats:
        """[wanted, phrases]"""
        scores = np.stack(
            [self._plain(name) if name in PLAIN else self._scores(*name.split()) for name in self._wanted]
        )
        scores = (scores - scores.mean(axis=1, keepdims=True)) / scores.std(axis=1, keepdims=True).clip(1e-9)
        length = np.clip(np.log(len(self._candidates.words) / _ABSTRACT), 0, 2)
        return np.asarray(scores * [[length if name == "position if long" else 1] for name in self._wanted])

    def _plain(self, name: str) -> Floats:
        candidates, firsts = self._candidates, first_occurrences(self._candidates)
        tfidf = cast(TfIdf, load_ranker("tfidf"))
        match name:
            case "tfidf":
                return np.log1p(tfidf.word_sums(candidates)[firsts])
            case "multi-word":
                return (candidates.lengths[firsts] > 1).astype(np.float64)
            case "short":
                return (candidates.lengths[firsts] <= 3).astype(np.float64)
            case "rare opening":
                vocabulary, numbers = vocabulary_of(candidates.words)
                return tfidf.rarity(vocabulary)[numbers[candidates.starts[firsts]]].clip(max=_COMMON)
        return np.asarray(-np.log(firsts + 5.0))

    def _scores(self, kind: str, layer: str = "", head: str = "") -> Floats:
        """[phrases]. A product's or a sum's logarithm is taken, so that no one phrase sets the scale."""
        if kind == "embedrank":
            return np.asarray(out_of_context(self._encoder, self._candidates) @ self._pieces.numpy())
        if kind == "head":
            return np.asarray(np.log(self._heads[int(layer) - 1, int(head) - 1] + 0.1))
        place = self._layers.index(int(layer))
        return self._jointgl(place) if kind == "jointgl" else self._sifrank(self._words[place])

    def _jointgl(self, place: int) -> Floats:
        candidates = self._candidates
        phrases = phrase_vectors(self._words[place], *map(torch.from_numpy, (candidates.starts, candidates.ends)))
        best = np.zeros(len(candidates.keys))
        np.maximum.at(best, candidates.phrases, score_terms(phrases, self._first[place], PhraseGraph()).score.numpy())
        return np.asarray(np.log(best + best.max() / 100 + 1e-30))

    def _sifrank(self, words: Tensor) -> Floats:
        candidates = self._candidates
        weighted = torch.from_numpy(sifrank.word_weights(candidates.words)).float()[:, None] * words
        sums = torch.zeros(len(candidates) + 1, words.shape[1]).index_add_(
            0, torch.from_numpy(candidates.owners), weighted
        )
        document = weighted[torch.from_numpy(sifrank.topical(candidates.words))].sum(dim=0)
        return sifrank.likeness(candidates, sums[:-1], document).numpy()
