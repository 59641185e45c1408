"""The chance that a phrase and a label name the same concept. Related is not enough: "type 1" is near "type 2"."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from kpe_core.arrays import Floats, Indices
from kpe_core.text.keys import term_words

# A logistic regression on MeSH. `python benchmarks/vocabulary.py --fit` prints it.
WEIGHTS = {
    "constant": -5.79, "cosine": 4.15, "lead": 10.06, "letters": -0.77, "same_words": 0.64, "narrower": -0.67,
    "broader": -1.13, "other_mark": -1.25, "one_word": -1.68, "covered": 0.91, "other_words": 2.01,
    "near_spelling": 4.07,
}  # fmt: skip
_LEAST_COSINE = 0.75  # Below it lie "cats" and "dogs", or "lung cancer" and "cancer".
_MARK = re.compile(r"\d+|\b(?:[a-z]|i{2,3}|iv|vi{1,3}|ix|alpha|beta|gamma|delta|non|anti)\b")
_GLUE = {"of", "the", "and", "in", "for", "to"}


def possible(phrase: str, labels: Sequence[str], cosines: Floats) -> NDArray[np.bool_]:
    """Which labels are near enough to be judged, and have no other number than the phrase has."""
    own, *numbers = (set(re.findall(r"\d+", text)) for text in (phrase, *labels))
    agreeing = np.array([not own or other in (own, set()) for other in numbers], dtype=bool)
    return np.asarray(agreeing & (cosines >= _LEAST_COSINE))


def cues(phrase: str, labels: Sequence[str], concepts: Indices, cosines: Floats) -> Floats:
    """[labels, `WEIGHTS`], for a phrase's nearest labels."""
    words = [set(term_words(text.lower())) - _GLUE for text in (phrase, *labels)]
    own, *texts = (" ".join(sorted(each)) for each in words)
    rows = []
    for other, text, concept, cosine in zip(words[1:], texts, concepts, cosines, strict=True):
        known = set().union(*(each for each, its in zip(words[1:], concepts, strict=True) if its == concept))
        letters = SequenceMatcher(None, own, text).ratio()
        rows.append(
            [
                1.0,
                cosine,
                min(0.3, cosine - cosines[concepts != concept].max(initial=0.0)),
                letters,
                words[0] == other,
                words[0] > other,
                words[0] < other,
                set(_MARK.findall(own)) != set(_MARK.findall(text)),
                len(words[0]) == 1,
                len(words[0] & known) / max(1, len(words[0])),
                not words[0] & known,
                max(0.0, letters - 0.6),
            ]
        )
    return np.array(rows, dtype=np.float64).reshape(-1, len(WEIGHTS))


def chances(rows: Floats) -> Floats:
    """From `cues` to a probability for each label."""
    return np.asarray(expit(rows @ np.array(list(WEIGHTS.values()))))
