"""From a ranking to the list that a person sees. The text is not encoded again."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice

import numpy as np

from kpe_core.arrays import Floats, Indices
from kpe_core.errors import KpeError
from kpe_core.rankers.guidance import SEEDED, among, pulled
from kpe_core.rankers.ranking import STYLES, Ranking, Style
from kpe_core.rankers.repeats import Repeats
from kpe_core.terms.vocabulary.match import TermMatch
from kpe_core.text.keys import phrase_key
from kpe_core.text.scripts import has_unspaced
from kpe_core.text.spelling import Spelling

WEAK = 0.1  # Below this confidence, a list has turned weak.
NO_CONFIDENCE = "This method gives no confidence to cut at. Choose hypermatch, or list a number of phrases instead."
_DIVERSITY_POOL = 60
_MOST_DIVERSIFIED = 1_000  # Each phrase is compared with all others. In a longer list, the rest keep their order.


@dataclass(frozen=True)
class Keyphrase:
    """A phrase as written, its score, the characters of all its occurrences, and the `terms` of its score.

    `confidence` is the calibrated chance, from 0 to 1, that it is right in its style; None if the method has none.
    `vocabulary` is its term in a controlled vocabulary, if one was given and has such a term.
    """

    text: str
    score: float
    spans: tuple[tuple[int, int], ...]
    terms: Mapping[str, float] = field(default_factory=dict, compare=False)
    confidence: float | None = None
    vocabulary: TermMatch | None = None


@dataclass(frozen=True, kw_only=True)
class Selection:
    """How many phrases to list, of how many words, how unlike each other (0 to 1), without which, and how sure.

    With `candidates`, only those are listed, whatever the method's own rules. `seeds` pull the list to their subject.
    `style` is ``keywords``, which an author would choose, or ``terms``, which are whole and specific.
    """

    top: int = 10
    min_words: int = 1
    max_words: int | None = None
    diversity: float = 0.0
    exclude: tuple[str, ...] = ()
    min_confidence: float = 0.0
    candidates: tuple[str, ...] | None = None
    seeds: tuple[str, ...] = ()
    style: Style = "keywords"

    def __post_init__(self) -> None:
        if self.style not in STYLES:
            raise KpeError(f"There is no style {self.style!r}. Choose {' or '.join(STYLES)}.")
        if self.top < 1:
            raise KpeError(f"Cannot list {self.top} phrases. Ask for at least 1.")
        if self.min_words < 1 or (self.max_words is not None and self.max_words < self.min_words):
            raise KpeError("The shortest phrase needs at least 1 word, and the longest at least as many as that.")
        if not 0 <= self.diversity <= 1:
            raise KpeError(f"The diversity is {self.diversity}. Choose it from 0 to 1.")
        if not 0 <= self.min_confidence <= 1:
            raise KpeError(f"The minimum confidence is {self.min_confidence}. Choose it from 0 to 1, such as 0.2.")


def choose(ranking: Ranking, selection: Selection) -> Indices:
    """The best occurrence of each phrase to list, in the order of the list."""
    ranking = ranking.in_style(selection.style)
    eligible = _allowed(ranking, selection)
    if selection.seeds:
        eligible = chain(pulled(ranking, list(islice(eligible, SEEDED)), selection.seeds), eligible)
    if ranking.listing != "all" and selection.candidates is None:
        eligible = _standing_alone(ranking, eligible)
    size = max(_DIVERSITY_POOL, selection.top) if selection.diversity else selection.top
    pool = np.array(list(islice(eligible, min(size, len(ranking.scores)))), dtype=np.int64)
    if not selection.diversity or len(pool) < 2:
        return pool
    return np.concatenate([_diversify(ranking, pool[:_MOST_DIVERSIFIED], selection), pool[_MOST_DIVERSIFIED:]])


def keyphrases(ranking: Ranking, occurrences: Indices) -> tuple[Keyphrase, ...]:
    """The phrases of `occurrences`, each with all its spans."""
    candidates = ranking.candidates
    phrases = []
    confidences = ranking.confidence(occurrences).tolist() if ranking.confidence else [None] * len(occurrences)
    for best, text, confidence in zip(occurrences.tolist(), spellings(ranking, occurrences), confidences, strict=True):
        mentions = candidates.occurrences(candidates.phrases[best]).tolist()
        terms = {name: float(values[best]) for name, values in ranking.terms.items()}
        spans = tuple(map(candidates.span, mentions))
        phrases.append(Keyphrase(text, float(ranking.scores[best]), spans, terms, confidence))
    return tuple(phrases)


def spellings(ranking: Ranking, occurrences: Indices) -> list[str]:
    """How the phrases of `occurrences` are shown."""
    candidates = ranking.candidates
    usual = Spelling(candidates).usual
    return [usual(best, candidates.occurrences(candidates.phrases[best]).tolist()) for best in occurrences.tolist()]


def _allowed(ranking: Ranking, selection: Selection) -> Iterator[int]:
    """Each phrase's best occurrence, unless it is a fragment, too unsure, of the wrong length or excluded."""
    candidates = ranking.candidates
    key = partial(phrase_key, language=candidates.words.language)
    excluded = [f" {key(phrase)} " for phrase in selection.exclude]
    best = ranking.best
    if selection.candidates is not None:
        best = among(ranking, selection.candidates)[0]
    elif ranking.fragments is not None:
        best = best[~ranking.fragments[candidates.phrases[best]]]
    if selection.min_confidence:
        if ranking.confidence is None:
            raise KpeError(NO_CONFIDENCE)
        best = best[ranking.confidence(best) >= selection.min_confidence]
    for occurrence in map(int, best):
        if excluded and any(phrase in f" {key(candidates.text(occurrence))} " for phrase in excluded):
            continue
        text = candidates.text(occurrence)
        length = int(candidates.lengths[occurrence]) if has_unspaced(text) else text.count(" ") + 1
        if selection.min_words <= length <= (selection.max_words or length):
            yield occurrence


def _standing_alone(ranking: Ranking, occurrences: Iterable[int]) -> Iterator[int]:
    """Leave out a phrase that only ever occurs inside, or straddling an edge of, the phrases above it; and repeats."""
    candidates = ranking.candidates
    repeats = None
    if ranking.listing != "no parts":
        repeats = Repeats(candidates, specific=ranking.listing == "no variants")
    inner = np.zeros(len(candidates.words) + 1, dtype=bool)  # The gaps between the words of listed phrases.
    for best in occurrences:
        phrase = int(candidates.phrases[best])
        mentions = candidates.occurrences(phrase)
        starts, ends = candidates.starts[mentions], candidates.ends[mentions]
        if not (inner[starts] | inner[ends]).all() and not (repeats and repeats.said(phrase)):
            yield best
            if repeats:
                repeats.add(phrase)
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
