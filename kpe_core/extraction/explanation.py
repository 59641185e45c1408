"""Where a document's keyphrases stand in its text, and why each ranks where it does."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Keyphrase
from kpe_core.runtime.arrays import Floats

WHOLE_TEXT = 30_000  # Characters. Of a longer text, only the passages around the keyphrases are given.
_PASSAGES_A_PHRASE = 10
_CONTEXT = 120
_GAP = "\n[…]\n"


@dataclass(frozen=True)
class Stretch:
    """Some text, with the positions in the list of the keyphrases that cover all of it."""

    text: str
    phrases: tuple[int, ...]


@dataclass(frozen=True)
class Term:
    """A term of a phrase's score, and the `place` among all candidate phrases that it alone would give the phrase."""

    name: str
    value: float
    place: int


@dataclass(frozen=True, eq=False)
class LayerMix:
    """HyperMatch's weights on layers 1 and up (Eq. 11), averaged over a phrase's words and over the document's."""

    phrase: Floats
    document: Floats


def stretches(text: str, phrases: Sequence[Keyphrase]) -> list[Stretch]:
    """`text`, cut wherever an occurrence of one of `phrases` begins or ends."""
    whole = len(text) <= WHOLE_TEXT
    toggled: defaultdict[int, set[tuple[int, int]]] = defaultdict(set)
    for position, phrase in enumerate(phrases):
        for start, end in phrase.spans if whole else phrase.spans[:_PASSAGES_A_PHRASE]:
            toggled[start].add((position, start))
            toggled[end].add((position, start))
    cut = []
    covering: set[tuple[int, int]] = set()
    for start, end in pairwise(sorted({0, len(text), *toggled})):
        covering ^= toggled[start]
        if covering or whole or end - start <= 3 * _CONTEXT:
            part = text[start:end]
        else:
            before, after = text[start : start + _CONTEXT], text[end - _CONTEXT : end]
            part = before.rsplit(" ", 1)[0] + _GAP + after.split(" ", 1)[-1]
        cut.append(Stretch(part, tuple(sorted({position for position, _ in covering}))))
    return cut


def terms_of(ranking: Ranking, occurrence: int) -> list[Term]:
    """The terms of an occurrence's score. Another phrase is ahead on a term if any of its occurrences is."""
    phrases = ranking.candidates.phrases
    others = phrases != phrases[occurrence]
    return [
        Term(name, float(values[occurrence]), 1 + len(np.unique(phrases[others & (values > values[occurrence])])))
        for name, values in ranking.terms.items()
    ]


def layer_mix(ranking: Ranking, occurrence: int) -> LayerMix | None:
    """The layer weights behind an occurrence, for a method that mixes layers word by word."""
    weights = getattr(ranking, "layer_weights", None)  # Asking for BallRanking by name would import torch.
    if weights is None:
        return None
    weights = np.asarray(weights)
    words = weights[ranking.candidates.starts[occurrence] : ranking.candidates.ends[occurrence]]
    return LayerMix(words.mean(axis=0, dtype=np.float64), weights.mean(axis=0, dtype=np.float64))
