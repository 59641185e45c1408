"""What the baselines share: they score a phrase once, however often it occurs."""

import numpy as np

from kpe_core.arrays import Floats, Indices, first_places
from kpe_core.errors import KpeError
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import Candidates
from kpe_core.text.words import Words

# A method without an encoder has no window of its own; this many words are about what BERT's holds.
FIRST_WINDOW_WORDS = 450


def words_to_read(words: Words, first_window: bool) -> Words:
    """All the words, or about as many as an encoder's first window."""
    return words.first(FIRST_WINDOW_WORDS) if first_window else words


def check_size(phrases: int, limit: int, method: str) -> None:
    """Refuse a document with so many distinct `phrases` that `method` would take too long."""
    if phrases > limit:
        raise KpeError(
            f"The document has {phrases:,} distinct phrases; {method}'s limit is {limit:,}. "
            "Split the document, or choose tfidf or hypermatch."
        )


def first_occurrences(candidates: Candidates) -> Indices:
    """Each phrase's first occurrence, [phrases]."""
    return first_places(candidates.phrases)


def vocabulary_of(words: Words) -> tuple[tuple[str, ...], Indices]:
    """The distinct words, with inflections merged, and each word's number among them."""
    numbers: dict[str, int] = {}
    numbered = [numbers.setdefault(words.language.lemma(form), len(numbers)) for form in words.forms]
    return tuple(numbers), np.array(numbered, dtype=np.int64)


def by_phrase(candidates: Candidates, scores: Floats) -> Ranking:
    """The ranking in which every occurrence has its phrase's score."""
    return Ranking(candidates=candidates, scores=scores[candidates.phrases])


def by_sum_of_words(candidates: Candidates, scores: Floats) -> Ranking:
    """The ranking in which an occurrence scores the sum of its words' `scores`, [words]."""
    bounds = np.stack([candidates.starts, candidates.ends], axis=1).ravel()
    return Ranking(candidates=candidates, scores=np.add.reduceat(np.append(scores, 0.0), bounds)[::2])
