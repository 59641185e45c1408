"""What a theme is called: the keyphrases that are common in it and rare outside it, and whose words are so too."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from kpe_core.arrays import Floats, Indices
from kpe_core.collection.phrases import Phrases
from kpe_core.text.english.stems import match_key

_LISTED = 12
_LONG_ENOUGH = 22  # Characters, after which a name takes a third phrase only if that is a rival.
_RIVAL = 0.5  # Of the best phrase's merit.
_SAME_START = 6  # Letters, which make "microbiome" say no more than "microbiota".


class Distinction:
    """How well each of a collection's `phrases` tells some of its documents from the rest."""

    def __init__(self, phrases: Phrases) -> None:
        numbers: dict[str, int] = {}
        phrase_words = [
            [numbers.setdefault(word, len(numbers)) for word in _stems(phrase.text)] for phrase in phrases.all
        ]
        rows = np.repeat(np.arange(len(phrase_words)), [len(words) for words in phrase_words])
        columns = np.array([word for words in phrase_words for word in words], dtype=np.int64)
        self._phrases = phrases
        self._words = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(phrase_words), len(numbers)))
        self._word_weights = (phrases.weights @ self._words).minimum(1)
        self._totals, self._word_totals = phrases.weights.sum(axis=0), self._word_weights.sum(axis=0)

    def best(self, members: Indices, typicality: Floats) -> dict[int, float]:
        """A theme's phrases, best first, with their merit: their weight in it, times its share of all their weight.

        The same figure for their words multiplies that, so a theme of many different "labour" phrases is named by one
        of them, and not by the country that recurs most. Where few recur, those of its typical documents come first.
        """
        weights = self._phrases.weights[members]
        inside = weights.sum(axis=0)
        present = np.flatnonzero(inside)
        recurring = self._phrases.listed[members].sum(axis=0)[present] ** 0.5
        merit = (typicality.clip(0.05) @ weights)[present] * recurring * inside[present] / self._totals[present]
        words, word_merit = self._words[present], self._word_weights[members].sum(axis=0) ** 2 / self._word_totals
        merit *= words @ word_merit / words.sum(axis=1).clip(1) ** 0.5
        return {int(present[place]): float(merit[place]) for place in np.argsort(-merit, kind="stable")[:_LISTED]}


def name_of(merits: Mapping[str, float], above: Sequence[str]) -> list[str]:
    """The best two or three phrases that each say something new, also beside those that name the themes `above`.

    Only the runner-up may narrow the best phrase, as "dark tourism" does "tourism".
    """
    chosen: list[str] = []
    for rank, (text, merit) in enumerate(merits.items()):
        long = len(chosen) == 2 and len("".join(chosen)) > _LONG_ENOUGH
        if len(chosen) == 3 or (long and merit < _RIVAL * max(merits.values())):
            break
        words = _starts(text)
        narrows = rank > 1 and any(_starts(other) <= words for other in chosen)
        if not narrows and not any(words <= _starts(other) for other in (*chosen, *above)):
            chosen.append(text)
    return chosen or list(merits)[:1]


def _stems(text: str) -> list[str]:
    return list(dict.fromkeys(match_key(text).split()))


def _starts(text: str) -> set[str]:
    return {stem[:_SAME_START] for stem in _stems(text)}
