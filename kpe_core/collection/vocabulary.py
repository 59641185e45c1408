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
    known = _broader(texts)
    # The model knows only the words. An edge from one theme to another is mostly a wrong one.
    borne_out = (known[0] >= 0) & (homes[known[0]] == homes[: len(placed)])
    english = np.array([any(collection.listings[n].language == "en" for n in p.documents) for p in placed], dtype=bool)
    borne_out &= english & english[known[0]]  # Nor does it know any other language.
    broader, confidences = np.where(borne_out, known[0], -1), np.where(borne_out, known[1], 0.0)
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
def _broader(texts: Sequence[str]) -> tuple[Indices, Floats]:
    from kpe_core.terms.hierarchy import MAX_TERM_CHARACTERS, hierarchy

    texts = [text[:MAX_TERM_CHARACTERS] for text in texts]
    distinct = list(dict.fromkeys(texts))  # An abbreviation with two senses is two phrases with one text.
    if len(distinct) < 2:
        return np.full(len(texts), -1), np.zeros(len(texts))
    forest = hierarchy(distinct, min_confidence=_LEAST_CONFIDENCE)
    places = [distinct.index(text) for text in texts]
    numbers = np.array([*map(texts.index, distinct), -1])
    return numbers[forest.parents[places]], forest.confidences[places]
