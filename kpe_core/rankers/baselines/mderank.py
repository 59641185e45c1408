"""MDERank (Zhang et al. 2022): a phrase matters as much as masking it changes the document."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from kpe_core.encoders.encoder import Encoder
from kpe_core.encoders.pieces import Window
from kpe_core.errors import KpeError
from kpe_core.rankers.baselines.phrases import by_phrase
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import Candidates, noun_phrases
from kpe_core.text.words import Words

MOST_PASSES = 1_000


class MdeRank:
    """A noun phrase scores 1 - cos(document, document with all its occurrences masked).

    A document is the element-wise maximum of its pieces in the last layer. Only the windows that hold a phrase
    are encoded again, so the cost is one encoder pass for each phrase of each window.
    """

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._mask = _mask_id(encoder.folder)

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the noun phrases."""
        words, windows = self.encoder.read(words, first_window)
        candidates = noun_phrases(words)
        if not len(candidates):
            return by_phrase(candidates, np.zeros(0))
        places = _places(candidates, windows)
        if (passes := sum(map(len, places))) > MOST_PASSES:
            raise KpeError(
                f"MDERank would need {passes:,} encoder passes for this document; the limit is {MOST_PASSES:,}, "
                "about 4,000 words. Split the document, or choose another method."
            )
        whole = torch.stack([self._embed(window) for window in windows])
        scores = np.zeros(len(places))
        for phrase, own in enumerate(places):
            masked = whole.clone()
            for index, hidden in own.items():
                masked[index] = self._embed(self._masked(windows[index], hidden))
            scores[phrase] = 1 - float(torch.cosine_similarity(whole.amax(dim=0), masked.amax(dim=0), dim=0))
        return by_phrase(candidates, scores)

    def _embed(self, window: Window) -> Tensor:
        return self.encoder.run([window])[0][:, -1].amax(dim=0).double()

    def _masked(self, window: Window, hidden: list[int]) -> Window:
        ids = window.ids.copy()
        for word in hidden:
            ids[window.bounds[word] : window.bounds[word + 1]] = self._mask
        return replace(window, ids=ids)


def _places(candidates: Candidates, windows: list[Window]) -> list[dict[int, list[int]]]:
    """For each phrase, the windows that it occurs in and its words' places in them."""
    window_of = np.repeat(np.arange(len(windows)), [window.end - window.start for window in windows]).tolist()
    places: list[dict[int, list[int]]] = [defaultdict(list) for _ in candidates.keys]
    for phrase, start, end in zip(candidates.phrases, candidates.starts, candidates.ends, strict=True):
        for word in range(start, end):
            places[phrase][window_of[word]].append(word - windows[window_of[word]].start)
    return places


def _mask_id(folder: Path) -> int:
    file = folder / "tokenizer.json"
    vocabulary = Tokenizer.from_file(str(file)).get_vocab() if file.is_file() else {}
    for mask in ("[MASK]", "<mask>"):
        if mask in vocabulary:
            return int(vocabulary[mask])
    raise KpeError(f"MDERank needs a mask token, and {file} has none. Choose an encoder such as bert or minilm.")
