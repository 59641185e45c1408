"""Where a document's keyphrases stand in its text, and why each ranks where it does."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kpe_core.arrays import Floats
from kpe_core.rankers.hypermatch.ranker import BallRanking
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Keyphrase
from kpe_core.text.cleaning.edits import Span

WHOLE_TEXT = 30_000  # Characters. Of a longer text, only the passages around the keyphrases are given.
_PASSAGES_A_PHRASE = 10
_CONTEXT = 120
_GAP = "\n[…]\n"


@dataclass(frozen=True)
class Stretch:
    """Some text, with the positions in the list of the keyphrases that cover all of it, and if it was left out."""

    text: str
    phrases: tuple[int, ...]
    left_out: bool = False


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


def stretches(text: str, phrases: Sequence[Keyphrase], left_out: Sequence[Span] = ()) -> list[Stretch]:
    """`text`, cut wherever an occurrence of one of `phrases`, or outside those a span of `left_out`, begins or ends."""
    whole = len(text) <= WHOLE_TEXT
    toggled: defaultdict[int, set[tuple[int, int]]] = defaultdict(set)
    for position, phrase in enumerate(phrases):
        for start, end in phrase.spans if whole else phrase.spans[:_PASSAGES_A_PHRASE]:
            toggled[start].add((position, start))
            toggled[end].add((position, start))
    bounds = [bound for span in left_out for bound in span]

    def plain(start: int, end: int) -> list[Stretch]:
        inner = bounds[bisect_right(bounds, start) : bisect_left(bounds, end)]
        return [Stretch(text[a:b], (), bisect_right(bounds, a) % 2 == 1) for a, b in pairwise([start, *inner, end])]

    cut: list[Stretch] = []
    covering: set[tuple[int, int]] = set()
    for start, end in pairwise(sorted({0, len(text), *toggled})):
        covering ^= toggled[start]
        if covering:
            cut.append(Stretch(text[start:end], tuple(sorted({position for position, _ in covering}))))
        elif whole or end - start <= 3 * _CONTEXT:
            cut += plain(start, end)
        else:
            before = plain(start, start + len(text[start : start + _CONTEXT].rsplit(" ", 1)[0]))
            after = plain(end - len(text[end - _CONTEXT : end].split(" ", 1)[-1]), end)
            if before[-1].left_out or after[0].left_out:
                cut += [*before, Stretch(_GAP, ()), *after]
            else:
                cut += [*before[:-1], Stretch(before[-1].text + _GAP + after[0].text, ()), *after[1:]]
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
    if not isinstance(ranking, BallRanking):
        return None
    weights = ranking.layer_weights
    words = weights[ranking.candidates.starts[occurrence] : ranking.candidates.ends[occurrence]]
    return LayerMix(words.mean(axis=0, dtype=np.float64), weights.mean(axis=0, dtype=np.float64))
