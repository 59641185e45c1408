"""From a ranking to the list that a person sees. Nothing here runs an encoder."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from kpe_core.rankers.ranking import Ranking
from kpe_core.runtime.arrays import Floats, Indices
from kpe_core.runtime.errors import KpeError
from kpe_core.text.candidates import Candidates
from kpe_core.text.english.stems import variant_key
from kpe_core.text.words import split_words

_DIVERSITY_POOL = 60


@dataclass(frozen=True)
class Keyphrase:
    """A phrase as written, its score, the characters of all its occurrences, and the `terms` of its score."""

    text: str
    score: float
    spans: tuple[tuple[int, int], ...]
    terms: Mapping[str, float] = field(default_factory=dict, compare=False)


@dataclass(frozen=True, kw_only=True)
class Selection:
    """How many phrases to list, of how many words, how unlike each other (0 to 1), and without which phrases."""

    top: int = 10
    min_words: int = 1
    max_words: int | None = None
    diversity: float = 0.0
    exclude: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.top < 1:
            raise KpeError(f"Cannot list {self.top} phrases. Ask for at least 1.")
        if self.min_words < 1 or (self.max_words is not None and self.max_words < self.min_words):
            raise KpeError("The shortest phrase needs at least 1 word, and the longest at least as many as that.")
        if not 0 <= self.diversity <= 1:
            raise KpeError(f"The diversity is {self.diversity}. Choose it from 0 to 1.")


def choose(ranking: Ranking, selection: Selection) -> Indices:
    """The best occurrence of each phrase to list, in the order of the list."""
    eligible = _standing_alone(ranking.candidates, _allowed(ranking, selection))
    size = max(_DIVERSITY_POOL, selection.top) if selection.diversity else selection.top
    pool = np.array(list(islice(eligible, size)), dtype=np.int64)
    return _diversify(ranking, pool, selection) if selection.diversity and len(pool) > 1 else pool


def keyphrases(ranking: Ranking, occurrences: Indices) -> tuple[Keyphrase, ...]:
    """The phrases of `occurrences`, each with all its spans."""
    candidates = ranking.candidates
    phrases = []
    for best in occurrences.tolist():
        own = candidates.occurrences(candidates.phrases[best]).tolist()
        terms = {name: float(values[best]) for name, values in ranking.terms.items()}
        spans = tuple(map(candidates.span, own))
        phrases.append(Keyphrase(_usual_spelling(candidates, best, own), float(ranking.scores[best]), spans, terms))
    return tuple(phrases)


def _usual_spelling(candidates: Candidates, best: int, own: list[int]) -> str:
    """The spelling with the fewest capitals, which are often only a title's or a sentence's."""
    return min(map(candidates.text, [best, *own[:20]]), key=lambda text: sum(part.istitle() for part in text.split()))


def _allowed(ranking: Ranking, selection: Selection) -> Iterator[int]:
    """Each phrase's best occurrence, unless it is a fragment, has the wrong length or contains an excluded phrase."""
    candidates = ranking.candidates
    excluded = [f" {' '.join(map(variant_key, split_words(phrase).forms))} " for phrase in selection.exclude]
    best = ranking.best
    if ranking.fragments is not None:
        best = best[~ranking.fragments[candidates.phrases[best]]]
    for occurrence in map(int, best):
        key = f" {candidates.keys[candidates.phrases[occurrence]]} "
        if any(phrase in key for phrase in excluded):
            continue
        length = candidates.text(occurrence).count(" ") + 1
        if selection.min_words <= length <= (selection.max_words or length):
            yield occurrence


def _standing_alone(candidates: Candidates, occurrences: Iterable[int]) -> Iterator[int]:
    """Leave out a phrase that only ever occurs inside, or straddling an edge of, the phrases above it."""
    inner = np.zeros(len(candidates.words) + 1, dtype=bool)  # The gaps between the words of listed phrases.
    for best in occurrences:
        own = candidates.occurrences(candidates.phrases[best])
        starts, ends = candidates.starts[own], candidates.ends[own]
        if not (inner[starts] | inner[ends]).all():
            yield best
            for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
                inner[start + 1 : end] = True


def _diversify(ranking: Ranking, pool: Indices, selection: Selection) -> Indices:
    """Maximal marginal relevance (Carbonell and Goldstein 1998), with ranks standing in for the scores."""
    merit = (1 - selection.diversity) / np.sqrt(np.arange(1, len(pool) + 1))
    likeness = _likeness(ranking, pool)
    chosen = [0]
    nearest = likeness[0]
    while len(chosen) < min(selection.top, len(pool)):
        gain = merit - selection.diversity * nearest
        gain[chosen] = -np.inf
        chosen.append(int(gain.argmax()))
        nearest = np.maximum(nearest, likeness[chosen[-1]])
    return pool[chosen]


def _likeness(ranking: Ranking, pool: Indices) -> Floats:
    """[pool, pool]: the share of words in common, or half the cosine of the centred embeddings if that is more."""
    candidates = ranking.candidates
    words = [set(candidates.keys[phrase].split()) for phrase in candidates.phrases[pool]]
    likeness: Floats = np.array([[len(a & b) / min(len(a), len(b)) for b in words] for a in words])
    if ranking.vectors is not None:
        vectors = ranking.vectors(pool)
        vectors = vectors - vectors.mean(axis=0)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        likeness = np.maximum(likeness, 0.5 * vectors @ vectors.T)
    return likeness
