"""Where the candidates' words recur, even inside a longer phrase or under other tags."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kpe_core.arrays import Floats, Indices
from kpe_core.encoders.pieces import Window
from kpe_core.rankers.baselines.phrases import first_occurrences, vocabulary_of
from kpe_core.text.candidates import Candidates


@dataclass(frozen=True, eq=False)
class Matches:
    """Match i is words ``starts[i]`` to ``ends[i]``, and spells ``phrases[i]``, one of `count` phrases."""

    starts: Indices
    ends: Indices
    phrases: Indices
    count: int

    @classmethod
    def of(cls, candidates: Candidates) -> "Matches":
        """Every run of words that is some candidate, inflections aside."""
        words, firsts = vocabulary_of(candidates.words)[1].tolist(), first_occurrences(candidates)
        ranges = zip(candidates.starts[firsts].tolist(), candidates.ends[firsts].tolist(), strict=True)
        numbers = {tuple(words[start:end]): phrase for phrase, (start, end) in enumerate(ranges)}
        lengths: dict[int, set[int]] = {}
        for spelling in numbers:
            lengths.setdefault(spelling[0], set()).add(len(spelling))
        found = [
            (start, start + length, phrase)
            for start, word in enumerate(words)
            for length in lengths.get(word, ())
            if start + length <= len(words)
            and (phrase := numbers.get(tuple(words[start : start + length]))) is not None
        ]
        starts, ends, phrases = np.array(found, dtype=np.int64).reshape(-1, 3).T
        return cls(starts, ends, phrases, len(firsts))

    def where(self, kept: NDArray[np.bool_]) -> "Matches":
        """Only some of the matches."""
        return Matches(self.starts[kept], self.ends[kept], self.phrases[kept], self.count)

    def within(self, window: Window) -> "Matches":
        """Those that lie in `window`, with words counted from its start."""
        own = self.where((window.start <= self.starts) & (self.ends <= window.end))
        return Matches(own.starts - window.start, own.ends - window.start, own.phrases, self.count)

    def covered(self, words: int) -> NDArray[np.bool_]:
        """[words]: those inside some match."""
        steps = np.bincount(self.starts, minlength=words + 1) - np.bincount(self.ends, minlength=words + 1)
        return steps.cumsum()[:words] > 0

    def standing_alone(self) -> "Matches":
        """Without the single words that lie inside a longer match."""
        longer = self.ends - self.starts > 1
        return self.where(longer | ~self.where(longer).covered(int(self.ends.max(initial=0)))[self.starts])

    @property
    def counts(self) -> Indices:
        """[phrases]: how many matches each has."""
        return np.bincount(self.phrases, minlength=self.count)

    def sums(self, scores: Floats, weights: Floats | float = 1.0) -> Floats:
        """[..., words] -> [..., phrases]: the sum over all words of all a phrase's matches, each with its weight."""
        before = np.concatenate([np.zeros((*scores.shape[:-1], 1)), scores.cumsum(axis=-1, dtype=np.float64)], axis=-1)
        totals = np.zeros((self.count, *scores.shape[:-1]))
        np.add.at(
            totals, self.phrases, np.moveaxis((before[..., self.ends] - before[..., self.starts]) * weights, -1, 0)
        )
        return np.moveaxis(totals, 0, -1)

    def scores(self, scores: Floats) -> Floats:
        """`sums`, but for a single word the mean over its matches, as SAMRank has it."""
        return self.sums(scores, np.where(self.ends - self.starts > 1, 1.0, 1 / self.counts[self.phrases]))

    def by_windows(self, windows: Sequence[Window], scores: Floats) -> Floats:
        """The sum of each window's `scores`."""
        totals = np.zeros((*scores.shape[:-1], self.count))
        for window in windows:
            totals += self.within(window).scores(scores[..., window.start : window.end])
        return totals
