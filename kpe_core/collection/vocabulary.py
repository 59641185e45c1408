"""A collection's commonest keyphrases as a tree, from broader to narrower."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from kpe_core.arrays import Floats, Indices
from kpe_core.collection.encoded import EncodedCollection
from kpe_core.collection.mentions import word_keys
from kpe_core.collection.phrases import Phrase
from kpe_core.geometry.trees import TreeLayout, tree_layout

USER, HEAD, MODEL = "user", "head term", "model"
_FEWEST, _MOST = 100, 600
_LEAST_CONFIDENCE = 0.3
_PREPOSITIONS = frozenset({"of", "in", "for", "on", "with", "without", "to", "by", "from", "at", "between", "against"})
_CONJUNCTIONS = frozenset({"and", "or"})


@dataclass(frozen=True, eq=False)
class PhraseTree:
    """For each of the commonest phrases, its `broader` one or -1, the confidence in that, and its source.

    A source is the user, the phrase's head term, WordNet, MeSH or the model of terms. The first two are certain.
    In the `tree`, the collection and its themes come first, and the phrases from `first` on. A phrase with no broader
    one hangs from its theme. `parents` are those in the tree.
    """

    broader: Indices
    confidences: Floats
    sources: list[str]
    first: int
    parents: list[int]
    tree: TreeLayout


class _Link(NamedTuple):
    child: int
    parent: int
    confidence: float
    source: str


def vocabulary_size(collection: EncodedCollection) -> int:
    """How many of the most often listed phrases the tree has."""
    return min(_MOST, max(_FEWEST, len(collection.documents) // 2))


def vocabulary_of(
    phrases: Sequence[Phrase],
    homes: Indices,
    themes: int,
    collection: EncodedCollection,
    chosen: Mapping[str, str | None],
) -> PhraseTree:
    """`homes` has each phrase's theme, from 0 to less than `themes`. `chosen` has the user's parents, by key."""
    numbers = {phrase.key: number for number, phrase in enumerate(phrases)}
    by_user = {numbers[child]: numbers.get(parent or "", -1) for child, parent in chosen.items() if child in numbers}
    usual = phrases[: vocabulary_size(collection)]
    placed = phrases[: max([len(usual), *(max(pair) + 1 for pair in by_user.items())])]
    links = [_Link(child, parent, 1.0, USER) for child, parent in reversed(by_user.items()) if parent >= 0]
    links += [link for link in _found_links(usual, homes, collection) if link.child not in by_user]
    broader, confidences, sources = np.full(len(placed), -1), np.zeros(len(placed)), [""] * len(placed)
    trees = DisjointSet(range(len(placed)))
    for child, parent, confidence, source in links:
        if broader[child] < 0 and trees.merge(child, parent):  # A link that would close a cycle is passed over.
            broader[child], confidences[child], sources[child] = parent, confidence, source
    first = 1 + themes
    parents = [-1, *[0] * themes, *np.where(broader < 0, 1 + homes[: len(placed)], first + broader).tolist()]
    weights = np.ones(len(parents))
    for node, phrase in enumerate(placed, first):
        weights[node] -= 1
        while node > 0:
            weights[node] += max(1, len(phrase.listed_by))
            node = parents[node]
    steps = np.where(np.arange(len(parents)) < first, 0.62, 0.55)
    tree = tree_layout(parents, weights=weights, room=0.11, step=steps)
    return PhraseTree(broader, confidences, sources, first, parents, tree)


def _found_links(phrases: Sequence[Phrase], homes: Indices, collection: EncodedCollection) -> Iterator[_Link]:
    """The surest first. Both the rule for heads and the model know only English."""
    english = {
        phrase.text: number
        for number, phrase in enumerate(phrases)
        if any(collection.listings[document].language == "en" for document in phrase.documents)
    }
    by_words = {"".join(word_keys(text)): number for text, number in reversed(english.items())}
    for text, number in english.items():
        if heads := [by_words[head] for head in _heads(text) if head in by_words]:
            yield _Link(number, heads[0], 1.0, HEAD)
    guesses = collection.encodings.broader
    if guesses is None:
        guesses = broader_terms(tuple(english))
    for text, (parent, confidence, source) in sorted(guesses.items(), key=lambda item: -item[1][1]):
        # The model's own edges from one theme to another are mostly wrong.
        if (
            text in english
            and parent in english
            and (source != MODEL or homes[english[text]] == homes[english[parent]])
        ):
            yield _Link(english[text], english[parent], confidence, source)


def _heads(text: str) -> list[str]:
    """The keys of what a phrase may be a kind of, longest first: the endings of its words before any preposition.

    A hyphenated word is not parted, since a "by-product" is no product; nor is a phrase that has "and" or a "non".
    """
    words = text.lower().split()
    if _CONJUNCTIONS.intersection(words) or text.lower().startswith(("non-", "non ", "anti-", "anti ")):
        return []
    end = next((place for place, word in enumerate(words) if place and word in _PREPOSITIONS), len(words))
    core = text.split()[:end]
    return ["".join(word_keys(" ".join(core[start:]))) for start in range(0 if end < len(words) else 1, end)]


@lru_cache(maxsize=8)  # Edits of themes change no phrase.
def broader_terms(texts: tuple[str, ...]) -> dict[str, tuple[str, float, str]]:
    """For some of the `texts`, the broader one that is looked up or guessed, its confidence, and its source."""
    from kpe_core.terms.hierarchy import MAX_TERM_CHARACTERS, hierarchy

    whole = {text[:MAX_TERM_CHARACTERS]: text for text in texts}
    if len(whole) < 2:
        return {}
    forest, terms = hierarchy(whole.keys(), min_confidence=_LEAST_CONFIDENCE), list(whole.values())
    edges = zip(terms, forest.parents.tolist(), forest.confidences.tolist(), forest.sources, strict=True)
    return {child: (terms[parent], confidence, source) for child, parent, confidence, source in edges if parent >= 0}
