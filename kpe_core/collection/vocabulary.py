"""A collection's commonest keyphrases as a tree, from broader to narrower."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kpe_core.arrays import Floats, Indices
from kpe_core.collection.encoded import EncodedCollection
from kpe_core.collection.phrases import Phrase
from kpe_core.geometry.trees import TreeLayout, tree_layout

_FEWEST, _MOST = 100, 600
_LEAST_CONFIDENCE = 0.3


@dataclass(frozen=True, eq=False)
class PhraseTree:
    """For each of the commonest phrases, its `broader` one or -1, and the model's confidence in that.

    In the `tree`, the collection and its themes come first, and the phrases from `first` on. A phrase with no broader
    one hangs from its theme. `parents` are those in the tree.
    """

    broader: Indices
    confidences: Floats
    first: int
    parents: list[int]
    tree: TreeLayout


def vocabulary_of(phrases: Sequence[Phrase], homes: Indices, themes: int, collection: EncodedCollection) -> PhraseTree:
    """`homes` has each phrase's theme, from 0 to less than `themes`."""
    placed = phrases[: min(_MOST, max(_FEWEST, len(collection.documents) // 2))]
    texts = tuple(phrase.text for phrase in placed)
    guesses = broader_terms(texts) if collection.encodings.broader is None else collection.encodings.broader
    in_english = [any(collection.listings[n].language == "en" for n in phrase.documents) for phrase in placed]
    broader, confidences = np.full(len(placed), -1), np.zeros(len(placed))
    for number, text in enumerate(texts):
        if text in guesses and guesses[text][0] in texts:
            parent = texts.index(guesses[text][0])
            # The model knows only English words. An edge from one theme to another is mostly a wrong one.
            if homes[parent] == homes[number] and in_english[parent] and in_english[number]:
                broader[number], confidences[number] = parent, guesses[text][1]
    first = 1 + themes
    parents = [-1, *[0] * themes, *np.where(broader < 0, 1 + homes[: len(placed)], first + broader).tolist()]
    weights = np.ones(len(parents))
    for node, phrase in enumerate(placed, first):
        weights[node] -= 1
        while node > 0:
            weights[node] += len(phrase.documents)
            node = parents[node]
    steps = np.where(np.arange(len(parents)) < first, 0.62, 0.55)
    tree = tree_layout(parents, weights=weights, room=0.11, step=steps)
    return PhraseTree(broader, confidences, first, parents, tree)


@lru_cache(maxsize=8)  # Edits of themes change no phrase.
def broader_terms(texts: tuple[str, ...]) -> dict[str, tuple[str, float]]:
    """The broader one that the model of terms finds for some of the `texts`, and its confidence."""
    from kpe_core.terms.hierarchy import MAX_TERM_CHARACTERS, hierarchy

    whole = {text[:MAX_TERM_CHARACTERS]: text for text in texts}
    if len(whole) < 2:
        return {}
    forest, terms = hierarchy(whole.keys(), min_confidence=_LEAST_CONFIDENCE), list(whole.values())
    edges = zip(terms, forest.parents.tolist(), forest.confidences.tolist(), strict=True)
    return {child: (terms[parent], confidence) for child, parent, confidence in edges if parent >= 0}
