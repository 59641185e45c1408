"""PromptRank (Kong et al. 2023): how likely T5 finds it that a text "mainly talks about" a phrase."""

import numpy as np

from kpe_core.encoders.text_to_text import POSITIONS, TextToText
from kpe_core.rankers.baselines.phrases import by_phrase, check_size, first_occurrences
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import noun_phrases
from kpe_core.text.words import Words

MOST_PHRASES = 3_000
_MOST_PIECES = 24
_LENGTH_POWER = 0.6
_SHORT_TEXTS = 1.2e8  # Over the cube of the length: in an abstract, position then hardly counts.


class PromptRank:
    """A noun phrase scores its log-probability over its length ^ 0.6, times a factor that grows with its position.

    The published method reads one window. Here a phrase is judged against the window in which it first occurs.
    """

    def __init__(self, encoder: TextToText) -> None:
        self.model = encoder
        # As in the released code, the start piece takes the place of "This", and "about" is scored with the phrase.
        self._opening = encoder.pieces("book mainly talks")

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the noun phrases."""
        windows = self.model.windows(words, first_only=first_window)
        words = words.first(windows[-1].end) if windows else words
        candidates = noun_phrases(words)
        check_size(len(candidates.keys), MOST_PHRASES, "PromptRank")
        firsts = first_occurrences(candidates)
        starts, scores = candidates.starts[firsts], np.zeros(len(firsts))
        for window in windows:
            here = np.flatnonzero((window.start <= starts) & (starts < window.end))
            sentences = (f"about {candidates.text(first).lower()} ." for first in firsts[here])
            if endings := [self.model.pieces(sentence)[:-1][:_MOST_PIECES] for sentence in sentences]:
                text = f'Book:"{words.phrase(window.start, window.end)}"'
                lengths = np.array(list(map(len, endings)))
                scores[here] = self.model.likelihoods(text, self._opening, endings).numpy() / lengths**_LENGTH_POWER
        length = min(POSITIONS, max(1, sum(words.in_phrase)))
        return by_phrase(candidates, scores * (starts / length + _SHORT_TEXTS / length**3))
