"""A collection's commonest keyphrases as a tree, from broader to narrower."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kpe_core.geometry.trees import TreeLayout, tree_layout
from kpe_core.maps.collection.phrases import Phrase, key_of
from kpe_core.maps.collection.survey import Survey
from kpe_core.runtime.arrays import Floats, Indices

_FEWEST, _MOST = 100, 600


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """For each of the commonest phrases, its `broader` one or -1, and the model's confidence in that.

    In the `tree`, the collection and its themes come first, and the phrases from `first` on. A phrase with no broader
    one hangs from its theme. `parents` are those in the tree.
    """

    broader: Indices
    confidences: Floats
    first: int
    parents: list[int]
    tree: TreeLayout


def vocabulary_of(phrases: Sequence[Phrase], homes: Indices, themes: int, survey: Survey) -> Vocabulary:
    """`homes` has each phrase's theme, from 0 to less than `themes`."""
    placed = phrases[: min(_MOST, max(_FEWEST, len(survey.documents) // 3))]
    texts = tuple(phrase.text for phrase in placed)
    if not (known := survey.broader.get(texts)):  # Edits of themes change nothing here.
        survey.broader.clear()
        known = survey.broader[texts] = _broader(texts)
    broader, confidences = known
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
    return Vocabulary(broader, confidences, first, parents, tree)


def _broader(texts: Sequence[str]) -> tuple[Indices, Floats]:
    """A phrase is narrower than the longest other one that it ends in."""
    numbers = {key_of(text): number for number, text in enumerate(texts)}
    endings = ((" ".join(words[start:]) for start in range(1, len(words))) for words in map(str.split, texts))
    broader = np.array([next((numbers[key] for key in map(key_of, own) if key in numbers), -1) for own in endings])
    lengths = np.array([len(text.split()) for text in texts])
    broader = np.where(lengths[broader] < lengths, broader, -1) if len(texts) else np.empty(0, np.int64)
    return broader, np.where(broader >= 0, 1.0, 0.0)
