"""Themes and sub-themes as a tree of sets of documents: how it is found, and how it is changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kpe_core.arrays import Floats, Indices
from kpe_core.collection.clusters import clusters
from kpe_core.collection.encoded import EncodedCollection
from kpe_core.collection.meaning import unit
from kpe_core.errors import KpeError
from kpe_core.geometry.trees import alike_in_turn

_FEWEST_TO_DIVIDE = 28  # Documents of a theme.
_FEWEST_TO_DIVIDE_AGAIN = 100  # Documents of a sub-theme.
_MOST_PARTS = 6


@dataclass(frozen=True, eq=False)
class Branch:
    """`members` number a collection's documents, in order. Its `children` share them all. `name` is a person's own."""

    members: Indices
    children: tuple["Branch", ...] = ()
    name: str = ""

    @classmethod
    def over(cls, children: Sequence["Branch"], name: str = "") -> "Branch":
        """The branch that has just these children."""
        return cls(np.sort(np.concatenate([child.members for child in children])), tuple(children), name)

    def below(self) -> Iterator["Branch"]:
        """All branches under this one, each before its own children."""
        for child in self.children:
            yield child
            yield from child.below()


def grown(collection: EncodedCollection, count: int | None) -> Branch:
    """The whole collection, with `count` themes as its children, or else as many as part it best."""
    everything = np.arange(len(collection.documents))
    return Branch.over(
        [_divided(collection, part, _FEWEST_TO_DIVIDE) for part in _parts(collection, everything, count, False)]
    )


def _divided(collection: EncodedCollection, members: Indices, fewest: int) -> Branch:
    texts = len(np.unique(collection.originals[members]))
    if texts < fewest:
        return Branch(members)
    parts = _parts(collection, members, min(_MOST_PARTS, max(2, round((texts / 14) ** 0.5))), True)
    return Branch.over([_divided(collection, part, _FEWEST_TO_DIVIDE_AGAIN) for part in parts])


def _parts(collection: EncodedCollection, members: Indices, count: int | None, even: bool) -> list[Indices]:
    """Like parts are next to each other. Copies of a text count once, and stay together."""
    originals, copies = np.unique(collection.originals[members], return_inverse=True)
    labels = clusters(collection.vectors[originals], count, even=even)[copies]
    parts = [members[labels == label] for label in range(labels.max() + 1)]
    return [parts[place] for place in alike_in_turn(_centres(collection, parts))]


def _centres(collection: EncodedCollection, parts: Sequence[Indices]) -> Floats:
    return unit(np.array([collection.vectors[part].mean(axis=0) for part in parts]))


def replaced(root: Branch, changes: dict[Branch, Sequence[Branch]]) -> Branch:
    """The tree with some branches each replaced by any number of others. A branch with one child becomes that child."""

    def rebuilt(branch: Branch) -> Sequence[Branch]:
        if branch in changes or not branch.children:
            return changes.get(branch, [branch])
        children = [new for child in branch.children for new in rebuilt(child)]
        if len(children) > 1:
            return [Branch.over(children, branch.name)]
        return [replace(only, name=_both_names(branch.name, only.name)) for only in children]

    return Branch.over([new for child in root.children for new in rebuilt(child)])


def _both_names(outer: str, inner: str) -> str:
    return ": ".join(filter(None, (outer, inner)))


def merged(root: Branch, kept: Branch, other: Branch) -> Branch:
    """The tree in which `other` has joined `kept`. Sub-themes stay, and a second name stays as a sub-theme's."""
    if kept is other or other in kept.below() or kept in other.below():
        raise KpeError("One of these themes already holds the other. Choose two that share no document.")
    both_named = bool(kept.name and other.name)
    joining = [other] if both_named else other.children or [replace(other, name="")]
    both = Branch.over([*(kept.children or [replace(kept, name="")]), *joining])
    if not (both_named or kept.children or other.children) and len(both.members) < _FEWEST_TO_DIVIDE_AGAIN:
        both = Branch(both.members)
    return replaced(root, {kept: [replace(both, name=kept.name or other.name)], other: []})


def halved(root: Branch, branch: Branch, collection: EncodedCollection) -> Branch:
    """The tree with two themes in the place of `branch`. The larger keeps a name that a person gave."""
    if branch.children:
        labels = clusters(_centres(collection, [child.members for child in branch.children]), 2, even=True)
        groups = [
            [child for child, label in zip(branch.children, labels, strict=True) if label == half] for half in (0, 1)
        ]
        halves = [Branch.over(group) if len(group) > 1 else group[0] for group in groups]
    elif len(np.unique(collection.originals[branch.members])) > 1:
        halves = list(map(Branch, _parts(collection, branch.members, 2, True)))
    else:
        raise KpeError("A theme of one text cannot be split. Choose a larger one.")
    larger = max(halves, key=lambda half: len(half.members))
    named = [replace(half, name=_both_names(branch.name, half.name)) if half is larger else half for half in halves]
    return replaced(root, {branch: named})
